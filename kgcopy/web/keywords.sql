-- Each keyword's share of its tag over all sources, a source counting by how many copies it drew on.
WITH masses AS (
    SELECT tag, keyword, weight * sum(copies) OVER (PARTITION BY tag, source) AS mass FROM tag2tag
)
SELECT tag, keyword, sum(mass) / sum(sum(mass)) OVER (PARTITION BY tag) AS weight
FROM masses
GROUP BY tag, keyword
