-- Text without markup, on one line. CN-DBpedia links with <a> and separates values with |||.
CREATE MACRO plain(text) AS
CASE
    WHEN regexp_matches(text, '[<|&\n\t\x1b]') THEN
        (text).regexp_replace('</?[a-zA-Z]+( [^<>]*=[^<>]*)? ?/?>|\x1b\[[\d;]*m', '', 'g').replace('|||', '、')
            .replace('&nbsp;', ' ').replace('&lt;', '<').replace('&gt;', '>').replace('&quot;', '"').replace('&amp;', '&')
            .regexp_replace('\s+', ' ', 'g').trim()
    ELSE text
END;

-- The items of some cells, each of which may list several.
CREATE MACRO items(cells, separator) AS
[trim(item) FOR item IN regexp_split_to_array(coalesce(array_to_string(cells, '|'), ''), separator) IF trim(item) <> '']
