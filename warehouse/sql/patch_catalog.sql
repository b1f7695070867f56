-- Bring the saved file's catalog up to date. `outdated` has the ids that are gone or described anew, and `fresh` those
-- that are new or described anew.
BEGIN;

DELETE FROM saved.products WHERE id IN (FROM outdated);
DELETE FROM saved.links WHERE product_id IN (FROM outdated);

INSERT INTO saved.products FROM products WHERE id IN (FROM fresh);
INSERT INTO saved.links FROM links WHERE product_id IN (FROM fresh);

COMMIT;
