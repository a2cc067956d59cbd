-- A name as lower-case words, without accents or punctuation, and with every spelling of Saint as "st".
CREATE MACRO folded(words) AS
    trim(regexp_replace(
        regexp_replace(
            regexp_replace(replace(strip_accents(lower(words)), 'œ', 'oe'), '[''’]', '', 'g'),
            '[^a-z0-9]+', ' ', 'g'),
        '\b(sainte?|ste)\b', 'st', 'g'));

-- The code of a party, given its code or short name in any case. An unknown party is an error, not an empty answer.
CREATE MACRO party_code(typed) AS (
    SELECT coalesce(
        min(known.party) FILTER (folded(typed) IN (folded(known.party), folded(known.name), folded(known.name) || 's')),
        error('no party ' || typed || '; use ' || string_agg(known.party, ', ' ORDER BY known.position)))
    FROM parties AS known);

-- Words for the favourite's chance of winning a riding: safe from 0.95, likely from 0.8, leaning from 0.6, else toss-up.
CREATE MACRO rating_of(chance) AS
    CASE WHEN chance >= 0.95 THEN 'safe' WHEN chance >= 0.8 THEN 'likely' WHEN chance >= 0.6 THEN 'leaning'
        ELSE 'toss-up' END;
