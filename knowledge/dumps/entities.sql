-- Gather statements into entities. Every statement about a name is in the same bucket.
WITH marked AS (SELECT *, role IN ('fact', 'parent', 'canonical', 'uses', 'points') AS is_fact FROM statements),
records AS (
    SELECT
        name,
        coalesce(sense, arg_min(value, position) FILTER (role = 'sense')) AS sense,
        min(position) AS position,
        arg_min(value, position) FILTER (role = 'summary') AS summary,
        arg_min(value, position) FILTER (role = 'kind') AS stated_kind,
        arg_min(predicate || '：' || left(value, 60), position, 12) FILTER (is_fact AND value IS NOT NULL) AS facts,
        arg_min(predicate || '=', position, 12) FILTER (is_fact) AS predicates,
        arg_min(value, position, 8) FILTER (role = 'tag' AND value IS NOT NULL) AS tags,
        list(value) FILTER (role = 'aliases' AND value IS NOT NULL) AS aliases,
        arg_min(value, position) FILTER (role = 'parent') AS parent,
        arg_min(value, position) FILTER (role = 'canonical') AS canonical,
        arg_min(value, position, 12) FILTER (role = 'uses' AND value IS NOT NULL) AS uses,
        arg_min(value, position, 12) FILTER (role = 'points' AND value IS NOT NULL) AS points
    FROM marked
    GROUP BY name, marked.sense, record
),
described AS (
    SELECT
        name,
        sense,
        coalesce(summary, left(array_to_string(facts, '；'), $longest), array_to_string(tags, '、')) AS description,
        min(position) AS position,
        arg_min(stated_kind, position) AS stated_kind,
        arg_min(array_to_string(list_concat(tags, predicates), ' '), position) AS hints,
        flatten(list(aliases)) AS aliases,
        arg_min(parent, position) AS parent,
        arg_min(canonical, position) AS canonical,
        flatten(list(uses ORDER BY position)) AS uses,
        flatten(list(points ORDER BY position)) AS points
    FROM records
    GROUP BY ALL
),
-- Rows of one file that describe a name differently are different senses of it: 苹果, 苹果#2.
numbered AS (
    SELECT *, row_number() OVER (PARTITION BY name, sense ORDER BY description IS NULL, position) AS number
    FROM described
)
SELECT
    concat(name, '（' || sense || '）', CASE WHEN number > 1 THEN '#' || number END) AS id,
    name,
    sense,
    stated_kind,
    hints,
    description,
    list_sort(list_distinct([
        trim(alias)
        FOR alias IN regexp_split_to_array(coalesce(array_to_string(aliases, '|'), ''), '[|、，,；;]')
        IF trim(alias) NOT IN ('', name)
    ])) AS aliases,
    -- A table's 类别 that is written in Chinese, such as 零食, is more often a parent than one of our kinds.
    coalesce(parent, CASE WHEN regexp_full_match(stated_kind, '\p{Han}+') THEN stated_kind END) AS parent,
    canonical,
    items(uses, '[|、，,；; ]') AS uses,
    items(points, '[|；;。]') AS points
FROM numbered
ORDER BY position, id
