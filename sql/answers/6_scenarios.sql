-- Every run of a scenario, against the baseline that shares its inputs and random draws.
CREATE VIEW scenario_runs AS
SELECT
    run.scenario,  -- The scenario's name.
    run.scenario_description,  -- What it supposes.
    run.as_of,  -- The as-of date of the scenario and its baseline.
    s.party,  -- Party code.
    s.seats_mean,  -- Mean number of seats in the scenario.
    s.seats_mean - b.seats_mean AS seats_change,  -- Its difference from the baseline.
    s.vote_share_mean - b.vote_share_mean AS vote_share_change,  -- The difference in the national vote.
    s.p_majority,  -- Probability of a majority in the scenario.
    s.p_majority - b.p_majority AS p_majority_change,  -- Its difference from the baseline.
    run.forecast_id,  -- This run; see history.forecast.
    run.baseline_id  -- Its baseline.
FROM history.forecast AS run
JOIN history.seat_forecast AS s ON s.forecast_id = run.forecast_id
JOIN history.seat_forecast AS b ON b.forecast_id = run.baseline_id AND b.party = s.party
WHERE run.forecast_id <> run.baseline_id
ORDER BY run.scenario, run.requested_at, s.seats_mean DESC, s.party;

-- The latest run of each scenario whose baseline is the headline.
CREATE VIEW scenario_effects AS
WITH latest AS (
    SELECT forecast_id FROM history.forecast
    WHERE forecast_id <> baseline_id AND baseline_id = (SELECT forecast_id FROM main.forecast)
    QUALIFY row_number() OVER (PARTITION BY scenario ORDER BY requested_at DESC) = 1
)
SELECT
    scenario,  -- The scenario's name.
    scenario_description,  -- What it supposes.
    as_of,  -- The as-of date of the scenario and the headline.
    party,  -- Party code.
    seats_mean,  -- Mean number of seats in the scenario.
    seats_change,  -- Its difference from the headline.
    vote_share_change,  -- The difference in the national vote.
    p_majority,  -- Probability of a majority in the scenario.
    p_majority_change  -- Its difference from the headline.
FROM scenario_runs SEMI JOIN latest USING (forecast_id)
ORDER BY scenario, seats_mean DESC, party;
