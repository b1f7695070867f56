-- The rows of one kind of item that differ between two snapshots. `earlier` and `later` have tag, id, name and fields.
SELECT
    $snapshot::BIGINT AS snapshot,
    $item::VARCHAR AS item,
    CASE WHEN earlier.id IS NULL THEN 'added' WHEN later.id IS NULL THEN 'removed' ELSE 'changed' END AS change,
    nullif(tag, '') AS tag,
    id,
    coalesce(later.name, earlier.name) AS name,
    to_json(earlier.fields)::VARCHAR AS was,
    to_json(later.fields)::VARCHAR AS became
FROM earlier FULL JOIN later USING (tag, id)
WHERE earlier.fields IS DISTINCT FROM later.fields
ORDER BY tag, id
