-- Gather statements into entities. Every statement about a name is in the same bucket.
WITH records AS (
    SELECT
        name,
        coalesce(sense, arg_min(value, position) FILTER (role = 'sense')) AS sense,
        min(position) AS position,
        arg_min(value, position) FILTER (role = 'summary') AS summary,
        arg_min(value, position) FILTER (role = 'kind') AS stated_kind,
        arg_min(predicate || '：' || left(value, 60), position, 12) FILTER (role = 'fact' AND value IS NOT NULL) AS facts,
        arg_min(predicate || '=', position, 12) FILTER (role = 'fact') AS predicates,
        arg_min(value, position, 8) FILTER (role = 'tag' AND value IS NOT NULL) AS tags,
        list(value) FILTER (role = 'aliases' AND value IS NOT NULL) AS aliases
    FROM statements
    GROUP BY name, statements.sense, record
),
described AS (
    SELECT
        name,
        sense,
        coalesce(summary, left(array_to_string(facts, '；'), $longest), array_to_string(tags, '、')) AS description,
        min(position) AS position,
        arg_min(stated_kind, position) AS stated_kind,
        arg_min(array_to_string(list_concat(tags, predicates), ' '), position) AS hints,
        flatten(list(aliases)) AS aliases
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
    ])) AS aliases
FROM numbered
ORDER BY position, id
