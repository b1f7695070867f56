-- Views over the tables. They stay views in the analysts' file, so they use only what DuckDB 1.0 has.

CREATE VIEW tag_trends AS
SELECT tag, step, periods[step] AS period, counts[step] AS copies, totals[step] AS all_copies,
    counts[step] / nullif(totals[step], 0) AS share, rising
FROM (SELECT *, generate_subscripts(periods, 1) AS step FROM tags);

CREATE VIEW category_trends AS
WITH
    sides AS (
        SELECT since, id AS pair_id, coalesce(category, product_type, '') AS category,
            coalesce(date >= try_cast(since AS DATE), batch >= try_cast(replace(since, 'batch ', '') AS BIGINT)) AS is_recent
        FROM pairs, (SELECT DISTINCT since FROM tags WHERE since IS NOT NULL)
    ),
    sizes AS (
        SELECT since, category, count(*) FILTER (NOT is_recent) AS earlier, count(*) FILTER (is_recent) AS recent
        FROM sides GROUP BY since, category
    ),
    uses AS (
        SELECT tag, since, category, rising,
            count(DISTINCT pair_id) FILTER (NOT is_recent) AS copies_before,
            count(DISTINCT pair_id) FILTER (is_recent) AS copies_since
        FROM tags JOIN tag_mentions USING (tag) JOIN sides USING (since, pair_id)
        GROUP BY tag, since, category, rising
    )
SELECT tag, nullif(category, '') AS category, since, copies_before, copies_since,
    copies_before / nullif(earlier, 0) AS share_before, copies_since / nullif(recent, 0) AS share_since,
    CASE WHEN earlier > 0 AND recent > 0
        THEN (copies_since + 0.5) / (recent * (copies_before + 0.5) / (earlier + 0.5) + 0.5) END AS lift,
    rising
FROM uses JOIN sizes USING (since, category)
WHERE copies_before + copies_since > 0;

CREATE VIEW unreached_products AS
SELECT id, title, category, product_type, sales,
    id IN (SELECT id FROM (SELECT id, unnest(words) AS keyword FROM products) SEMI JOIN tag2tag USING (keyword)) AS has_keyword
FROM products ANTI JOIN product_tags USING (id)
WHERE on_sale AND EXISTS (FROM product_tags);  -- until that is filled, nothing is known to be unreached

CREATE VIEW storefront_products AS
SELECT id, title, price, sales, category, brand, product_type, url, image, tags
FROM products JOIN (
    SELECT id, list(tag ORDER BY score DESC, tag) AS tags FROM product_tags WHERE status = 'approved' GROUP BY id
) USING (id);

CREATE VIEW unknown_words AS
WITH
    title_words AS (SELECT id, title, unnest(words) AS word, generate_subscripts(words, 1) - 1 AS place FROM products),
    linked AS (SELECT DISTINCT product_id AS id, unnest(range(start, "end")) AS place FROM links)
SELECT word, count(DISTINCT title_words.id) AS products, min(title) AS example
FROM title_words LEFT JOIN linked ON title_words.id = linked.id AND title_words.place = linked.place
WHERE regexp_matches(word, '^\pL.')
GROUP BY word
HAVING count(linked.id) = 0;

CREATE VIEW word_attention AS
SELECT run_id, copy_id, step, word, place, title_word, weights[place + 1] AS weight
FROM attention JOIN (
    SELECT run_id, copy_id, unnest(title_words) AS title_word, unnest(range(len(title_words))) AS place FROM copies
) USING (run_id, copy_id);

CREATE VIEW product_facts AS
SELECT id AS product_id, 'stated' AS status, fact.attribute, fact.value, fact.field, fact.start
FROM (SELECT id, unnest(facts) AS fact FROM products)
UNION ALL
SELECT id, CASE WHEN denial.is_warning THEN 'warned' ELSE 'denied' END, NULL, denial.value, denial.field, denial.start
FROM (SELECT id, unnest(denied) AS denial FROM products);
