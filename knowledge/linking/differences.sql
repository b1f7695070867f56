-- Joining digests keeps a million descriptions out of the join.
WITH
    was AS (SELECT id, md5_number(row(*COLUMNS(* EXCLUDE (id, builtin, file)))::VARCHAR) AS digest FROM earlier),
    now AS (SELECT id, md5_number(row(*COLUMNS(* EXCLUDE (id, builtin, file)))::VARCHAR) AS digest FROM later)
SELECT id, CASE WHEN was.digest IS NULL THEN 'added' WHEN now.digest IS NULL THEN 'removed' ELSE 'changed' END AS change
FROM was FULL JOIN now USING (id)
WHERE was.digest IS DISTINCT FROM now.digest
ORDER BY id
