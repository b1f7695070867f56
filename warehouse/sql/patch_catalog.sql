-- Bring the saved file's catalog up to date. `outdated` has the ids that are gone or changed, `fresh` those that are new
-- or changed, and `moved` the new file and line of rows that are otherwise the same.
BEGIN;

DELETE FROM saved.products WHERE id IN (FROM outdated);
DELETE FROM saved.links WHERE product_id IN (FROM outdated);

UPDATE saved.products SET file = moved.file, line = moved.line FROM moved WHERE products.id = moved.id;

INSERT INTO saved.products FROM products WHERE id IN (FROM fresh);
INSERT INTO saved.links FROM links WHERE product_id IN (FROM fresh);

COMMIT;
