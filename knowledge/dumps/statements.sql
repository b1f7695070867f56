-- Turn the rows of any layout into statements about a name. Triples of one subject share record 0;
-- each row of a table is a record of its own.
WITH cleaned AS (
    SELECT
        * REPLACE (plain(name) AS name),
        CASE WHEN predicate IS NULL AND coalesce(description, facts, parent, canonical, uses, points) IS NOT NULL THEN line ELSE 0 END AS record
    FROM batch
),
stated AS (
    SELECT name, record, line, 0 AS place, predicate, NULL AS role, value FROM cleaned WHERE predicate IS NOT NULL
    UNION ALL  -- wikiextractor repeats the title as the first line of the text
    SELECT name, record, line, 0, NULL, 'summary',
        CASE WHEN starts_with(description, name || chr(10)) THEN description[length(name) + 1:] ELSE description END
    FROM cleaned WHERE description IS NOT NULL
    UNION ALL
    SELECT name, record, line, 0, NULL, 'sense', sense FROM cleaned WHERE sense IS NOT NULL
    UNION ALL  -- CCKS gives a list of types
    SELECT name, record, line, 0, NULL, 'kind', trim(kind, '[]"') FROM cleaned WHERE kind IS NOT NULL
    UNION ALL  -- these columns say what the predicates of the same meaning do
    SELECT name, record, line, 0, predicate, NULL, value
    FROM (
        UNPIVOT (SELECT name, record, line, parent AS 上位词, canonical AS 标准名, uses AS 用途, points AS 卖点 FROM cleaned)
        ON 上位词, 标准名, 用途, 卖点 INTO NAME predicate VALUE value
    )
    UNION ALL
    SELECT name, record, line, 0, NULL, 'aliases', unnest(aliases) FROM cleaned
    UNION ALL
    SELECT name, record, line, place, fact.predicate, NULL, fact.object
    FROM (
        SELECT name, record, line, unnest(listed) AS fact, generate_subscripts(listed, 1) AS place
        FROM (
            SELECT *, try(from_json(facts, '[{"predicate": "VARCHAR", "object": "VARCHAR"}]')) AS listed
            FROM cleaned WHERE facts IS NOT NULL
        )
    )
    UNION ALL  -- a row that says nothing still names an entity
    SELECT name, record, line, 0, NULL, 'name', NULL FROM cleaned WHERE value IS NULL
),
split AS (
    SELECT *, CASE WHEN name[-1] IN ('）', ']', ')') THEN regexp_extract(name, $name_and_sense, ['name', 'a', 'b', 'c']) END AS part
    FROM stated
)
SELECT
    coalesce(nullif(part.name, ''), name) AS name,
    nullif(concat(part.a, part.b, part.c), '') AS sense,
    record,
    line * 10000 + least(place, 9999) AS position,
    plain(split.predicate) AS predicate,
    coalesce(split.role, roles.role, 'fact') AS role,
    nullif(left(plain(value), $longest), '') AS value,
    (hash(coalesce(nullif(part.name, ''), name)) % $buckets)::INTEGER AS bucket
FROM split LEFT JOIN roles ON lower(split.predicate) = roles.predicate
WHERE name <> ''
ORDER BY bucket
