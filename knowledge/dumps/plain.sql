-- Text without markup, on one line. CN-DBpedia links with <a> and separates values with |||.
CREATE MACRO plain(text) AS
CASE
    WHEN regexp_matches(text, '[<|\n\t]')
        THEN trim(regexp_replace(replace(regexp_replace(text, '</?[a-zA-Z]+( [^<>]*=[^<>]*)? ?/?>', '', 'g'), '|||', '、'), '\s+', ' ', 'g'))
    ELSE text
END
