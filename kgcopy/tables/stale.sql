-- A build's sample counts only while the catalog still has the product under that title.
SELECT id, title, category, run_id, copy_id, writer, settings
FROM (
    SELECT * FROM copies JOIN runs USING (run_id)
    WHERE kind IN ('generated', 'write')
    QUALIFY row_number() OVER (PARTITION BY id, title ORDER BY started DESC, run_id, copy_id) = 1
)
LEFT JOIN (SELECT id, title, category, true AS is_listed FROM products) USING (id, title)
WHERE stale AND (kind = 'write' OR is_listed)
ORDER BY id, title
