-- A product's offer, from those of its variants. It is priced as the best-selling one that can be bought.
WITH judged AS (
    SELECT *, coalesce(listed, true) AS is_listed, is_listed AND coalesce(in_stock, stock > 0, true) AS can_be_bought
    FROM variants
)
SELECT
    id,
    arg_min(price, (NOT can_be_bought, -coalesce(sales, 0), price)) AS price,
    -- A large figure that every variant repeats is the product's own.
    CASE WHEN min(sales) = max(sales) AND min(sales) >= 100 THEN min(sales) ELSE sum(sales) END::BIGINT AS sales,
    CASE WHEN count(stock) = count(*) THEN sum(CASE WHEN is_listed THEN stock ELSE 0 END) END::BIGINT AS stock,
    bool_or(is_listed) AS listed,
    bool_or(can_be_bought)::TINYINT AS in_stock
FROM judged
GROUP BY id
