-- What analysts see. Each `stored.STAGE_TABLE` is one Parquet file of the snapshot, with its rows numbered.

CREATE VIEW products AS
SELECT id, title, price, sales, category, brand, shop, url, product_type, words, attributes, details, file, line
FROM stored.catalog_products JOIN stored.titles_titles USING (file_row_number);

CREATE VIEW pairs AS
SELECT id, title, copy, source, category, aspect, "user", kind, date, batch, short_title, attributes, details,
    product_type, title_words, copy_words, file, line
FROM stored.corpus_pairs;

CREATE VIEW entities AS
SELECT id, name, sense, kind, description, aliases, builtin, file FROM stored.knowledge_entities;

CREATE VIEW links AS
SELECT product.id AS product_id, mention, entity_id, kind, score, start, "end"
FROM stored.titles_links AS link JOIN stored.catalog_products AS product ON link."row" = product.file_row_number;

CREATE VIEW new_words AS
SELECT word, count, cohesion, entropy, score, segment FROM stored.lexicon_new_words;

CREATE VIEW runs AS
SELECT run_id, kind, writer, settings, started, copies FROM stored.run;

CREATE VIEW copies AS
SELECT run_id, copy_id, id, title, copy, reason, score, title_words, words FROM stored.copies;

CREATE VIEW attention AS
SELECT run_id, copy_id, step, words[step + 1] AS word,
    attention[step * len(title_words) + 1 : (step + 1) * len(title_words)] AS weights
FROM (SELECT *, unnest(range(len(words))) AS step FROM stored.copies);

CREATE VIEW tags AS
SELECT file_row_number + 1 AS rank, * EXCLUDE (file_row_number) FROM stored.tags_tags;

CREATE VIEW tag2tag AS
SELECT tag, keyword, source, weight, copies FROM stored.tag2tag_tag2tag;

CREATE VIEW shelves AS
SELECT tag, rank, id, title, score, because FROM stored.shelves_shelves;

CREATE VIEW rejects AS
SELECT * EXCLUDE (file_row_number) FROM (
    FROM stored.catalog_rejects
    UNION ALL FROM stored.pairs_rejects
    UNION ALL FROM stored.cleaned_rejects
    UNION ALL FROM stored.knowledge_rejects
);
