-- Each pair's user category: the group that gave it the largest share of all that group's reading.
-- A click counts by its dwell time, within limits: a bounce is no reading, and a forgotten tab is no more than a read.
with by_id as (
    select pairs.row, clicks.* from clicks join pairs using (id)
), others as (
    select * from clicks anti join pairs using (id)
), matched as (
    from by_id
    union all by name
    select pairs.row, others.* from others join pairs using (copy)
    union all by name
    select pairs.row, others.* from others join pairs using (title) where others.copy is null
), readings as (
    select row, "user", sum(clicks * least(coalesce(dwell, (select median(dwell) from clicks), $bounce), $read)) as seconds
    from matched
    where clicks > 0 and coalesce(dwell, $bounce) >= $bounce
    group by all
), shares as (
    select *, seconds / sum(seconds) over (partition by "user") as share from readings
)
select row, first("user" order by share desc, "user") as "user" from shares group by row
