-- What must not be shared, worked out from the full database, which is attached as `whole`.

-- A poll that was private once stays out, unless the headline has it as public.
CREATE TEMP TABLE secret_polls AS
SELECT poll_id FROM whole.main.polls WHERE private
UNION SELECT poll_id FROM whole.history.forecast_polls WHERE private
EXCEPT SELECT poll_id FROM whole.main.polls WHERE NOT private;

CREATE TEMP TABLE provenance AS
SELECT firm, source, private, election = (SELECT election FROM whole.main.forecast) AS current FROM whole.main.polls
UNION SELECT firm, source, private, NULL FROM whole.main.crosstabs
UNION SELECT firm, source, private, NULL FROM whole.history.forecast_polls WHERE private;

-- A firm's house effect gives away its polls if, in this cycle or altogether, they are all private.
CREATE TEMP TABLE secret_firms AS
SELECT firm FROM provenance GROUP BY firm HAVING bool_and(private) OR bool_and(private) FILTER (current);

CREATE TEMP TABLE secret_sources AS
SELECT source FROM provenance GROUP BY source HAVING bool_and(private);

-- Free text that names a firm or a file with any private row may quote its figures.
CREATE TEMP TABLE secret_words AS
SELECT '(?i)(^|\W)(' || string_agg(DISTINCT regexp_escape(word), '|') || ')(\W|$)' AS pattern
FROM (SELECT unnest([firm, parse_filename(source)]) AS word FROM provenance WHERE private);
