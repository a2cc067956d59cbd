-- The latest run of each scenario for the headline's election and date, beside the baseline that shares its random draws.
CREATE VIEW scenario_effects AS
WITH latest AS (
    SELECT * FROM history.forecast
    WHERE forecast_id <> baseline_id AND election = (SELECT election FROM main.forecast)
        AND as_of = (SELECT as_of FROM main.forecast)
    QUALIFY row_number() OVER (PARTITION BY scenario ORDER BY requested_at DESC) = 1
)
SELECT
    latest.scenario,  -- The scenario's name.
    latest.scenario_description,  -- What it supposes.
    latest.as_of,  -- The as-of date of the scenario and its baseline.
    s.party,  -- Party code.
    s.seats_mean,  -- Mean number of seats in the scenario.
    s.seats_mean - b.seats_mean AS seats_change,  -- Its difference from the baseline.
    s.vote_share_mean - b.vote_share_mean AS vote_share_change,  -- The difference in the national vote.
    s.p_majority,  -- Probability of a majority in the scenario.
    s.p_majority - b.p_majority AS p_majority_change  -- Its difference from the baseline.
FROM latest
JOIN history.seat_forecast AS s ON s.forecast_id = latest.forecast_id
LEFT JOIN history.seat_forecast AS b ON b.forecast_id = latest.baseline_id AND b.party = s.party
ORDER BY latest.scenario, s.seats_mean DESC;
