-- The tables. `stored.STAGE.TABLE` stands for that Parquet file of the snapshot, and `stored.runs.TABLE` for the file
-- of every logged run. `other_columns` stands for the user's own. comments.toml describes each column.

-- This follows from the decisions, so whoever connects fills it.
CREATE TABLE corrected_types (
    id VARCHAR, product_type VARCHAR, canonical_type VARCHAR, broader_kind VARCHAR, is_goods BOOLEAN
);

CREATE VIEW products AS
SELECT product.id, title, price, sales, stock, on_sale, category, product.brand, shop, url, image,
    coalesce(corrected.product_type, linked.product_type) AS product_type,
    coalesce(corrected.canonical_type, canonical) AS canonical_type,
    CASE WHEN corrected.id IS NULL THEN confidence ELSE 1 END AS type_confidence,
    coalesce(corrected.broader_kind, linked.broader_kind) AS broader_kind,
    coalesce(corrected.is_goods, linked.is_goods) AS is_goods,
    linked.brand AS brand_as_read, facts, denied, words, attributes, details, file, line stored.catalog.other_columns
FROM stored.catalog.products AS product
JOIN stored.titles.places AS place ON place.file_row_number = product.file_row_number
JOIN stored.titles.titles AS linked ON linked.file_index = place.part AND linked.file_row_number = place."row"
LEFT JOIN corrected_types AS corrected ON corrected.id = product.id;

CREATE VIEW pairs AS
SELECT id, title, copy, source, category, aspect, "user", kind, date, batch, short_title, attributes, details,
    product_type, title_words, copy_words, file, line
FROM stored.corpus.pairs;

CREATE VIEW entities AS
SELECT id, name, sense, kind, description, aliases, parent, canonical, uses, points, builtin, file
FROM stored.knowledge.entities;

CREATE VIEW links AS
SELECT product.id AS product_id, mention, entity_id, kind, score, start, "end"
FROM stored.catalog.products AS product
JOIN stored.titles.places AS place ON place.file_row_number = product.file_row_number
JOIN stored.titles.links AS link ON link.file_index = place.part AND link."row" = place."row";

CREATE VIEW new_words AS
SELECT word, count, cohesion, entropy, score, segment FROM (
    SELECT *, 1 AS side FROM stored.mined.new_words UNION ALL SELECT *, 2 FROM stored.wanted.new_words
)
QUALIFY row_number() OVER (PARTITION BY word ORDER BY side) = 1
ORDER BY score DESC, word;

-- What buyers wrote stays out of SQL, from which it could be exported.
CREATE VIEW demand AS
SELECT kind, CASE WHEN kind = 'search' THEN text END AS phrase, product_id, count, date, batch, file, line
FROM stored.demand.demand;

CREATE VIEW runs AS
SELECT run_id, kind, writer, settings, started, copies FROM stored.runs.run;

-- DuckDB calls knowledge_now, which links titles again, only for a query that uses `stale`. It makes a call for each
-- file, so the titles of short runs are gathered first.
CREATE VIEW copies AS
WITH gathered AS (
    SELECT title, knowledge_now(title) AS digest
    FROM (
        SELECT title FROM stored.runs.copies AS logged JOIN stored.runs.run AS run USING (run_id)
        WHERE run.copies < 200 AND kind <> 'expert' GROUP BY title
    )
)
SELECT run_id, copy_id, id, title, logged.copy, reason, score, title_words, words,
    CASE WHEN kind IN ('generated', 'write') AND knowledge IS NOT NULL
        THEN NOT contains(coalesce(digest, knowledge_now(title)), knowledge) ELSE false END AS stale
FROM stored.runs.copies AS logged JOIN runs USING (run_id) LEFT JOIN gathered USING (title);

CREATE VIEW attention AS
SELECT run_id, copy_id, step, words[step + 1] AS word,
    attention[step * len(title_words) + 1 : (step + 1) * len(title_words)] AS weights
FROM (SELECT *, unnest(range(len(words))) AS step FROM stored.runs.copies WHERE len(attention) > 0);

CREATE VIEW tags AS
SELECT file_row_number + 1 AS rank, tag, kind, score, copies, examples, keywords, theme, synonym_of,
    products, gap, demand, season, seasonal, upcoming,
    trend_of, rising, new, since, lift, p_value, q_value, periods, counts, totals
FROM stored.tags.tags;

CREATE VIEW tag_mentions AS
SELECT tag, pair.id AS pair_id, start, "end"
FROM stored.mined.mentions AS mention JOIN stored.corpus.pairs AS pair ON mention."row" = pair.file_row_number;

CREATE VIEW tag2tag AS
SELECT tag, keyword, source, weight, copies FROM stored.tag2tag.tag2tag;

CREATE VIEW shelves AS
SELECT tag, rank, id, title, score, because FROM stored.shelves.shelves;

-- Lists are made on request, outside any snapshot, so whoever connects fills this.
CREATE TABLE rankings (
    list VARCHAR, list_rank BIGINT, product_type VARCHAR, keywords VARCHAR[], size BIGINT,
    rank BIGINT, id VARCHAR, title VARCHAR, score DOUBLE
);

-- These follow from the decisions too, and are filled likewise.
CREATE TABLE curated_shelves (
    tag VARCHAR, approved BOOLEAN, campaigns VARCHAR[], rank BIGINT, id VARCHAR, title VARCHAR, price DOUBLE,
    url VARCHAR, image VARCHAR, score DOUBLE, because VARCHAR[], status VARCHAR
);
CREATE TABLE product_tags (id VARCHAR, tag VARCHAR, score FLOAT, status VARCHAR);

CREATE VIEW rejects AS
SELECT input, file, line, reason, text FROM (
    FROM stored.catalog.rejects
    UNION ALL FROM stored.pairs.rejects
    UNION ALL FROM stored.cleaned.rejects
    UNION ALL FROM stored.knowledge.rejects
    UNION ALL FROM stored.demand.rejects
);
