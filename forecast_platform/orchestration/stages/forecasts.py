"""From the models to simulated elections, and their scores."""

import datetime as dt
from pathlib import Path

import pandas as pd

from forecast_platform.choice.specification import Specification
from forecast_platform.domain.calendar import Calendar, Election
from forecast_platform.domain.case import BASELINE, Case
from forecast_platform.domain.errors import InputError
from forecast_platform.domain.tables import TABLES, Frames
from forecast_platform.orchestration.stage import stage
from forecast_platform.orchestration.stages import known, models, readers
from forecast_platform.orchestration.stages.models import GEOGRAPHY, LOGIT, POLLS
from forecast_platform.simulation.scenarios import Scenario
from forecast_platform.sources.known.results import final_result

MODELS = {models.vote_model: LOGIT, models.vote_update: LOGIT, models.turnout_model: LOGIT}
OUTLOOK = "riding_outlook riding_responses riding_loadings"
SIMULATION_CODE = "simulation choice ridings"
SCORED = ("riding_forecast", "seat_forecast")


@stage(
    "ridings",
    "riding_parameters",
    "ridings",
    {known.known_results: "results byelections", known.earlier_polls: POLLS, **GEOGRAPHY},
)
def riding_parameters(opening_calendar: Calendar, opening_election: Election, **tables: pd.DataFrame) -> Frames:
    """Loyalty, candidates' effects and the sizes of riding errors, learned from earlier elections."""
    from forecast_platform.ridings.learning import learn_from_results

    return learn_from_results(**tables, calendar=opening_calendar, election=opening_election)


@stage(
    "ridings",
    "riding_anchors inputs",
    "ridings",
    {
        known.known_results: "ridings results byelections members",
        known.candidates: "candidates ballot",
        known.known_polls: POLLS,
        riding_parameters: "riding_parameters",
        **GEOGRAPHY,
    },
)
def riding_anchors(
    ballot: pd.DataFrame, calendar: Calendar, election: Election, without: frozenset[str], **tables: pd.DataFrame
) -> Frames:
    """Each riding's last result, adjusted for by-elections and for who is running."""
    from forecast_platform.ridings.anchors import anchor_ridings

    complete = bool(ballot.complete.all())
    return anchor_ridings(**tables, calendar=calendar, election=election, without=without, complete=complete)


@stage(
    "simulation",
    "electorate_cells person_types",
    "simulation choice",
    {models.population: "population", known.known_results: "ridings"},
)
def electorate(specification: Specification, **tables: pd.DataFrame) -> Frames:
    """The population's adult citizens, grouped into cells of people whom the models cannot tell apart."""
    from forecast_platform.simulation.electorate import group_electorate

    return group_electorate(**tables, specification=specification)


@stage(
    "simulation",
    "demographic_swing turnout_cells turnout_fit national_turnout inputs",
    SIMULATION_CODE,
    {
        electorate: "person_types electorate_cells",
        known.known_results: "ridings",
        known.known_turnout: "official_turnout",
        riding_anchors: "riding_anchors",
        **MODELS,
    },
)
def anchored_model(
    specification: Specification, election: Election, turnout: float | None, **tables: pd.DataFrame
) -> Frames:
    """The models fitted to each riding's last result and to official turnout, and the demographic swing since."""
    from forecast_platform.simulation.anchor import anchor_model

    return anchor_model(**tables, specification=specification, election=election, turnout_level=turnout)


@stage(
    "ridings",
    f"{OUTLOOK} inputs",
    "ridings",
    {
        known.known_results: "ridings",
        known.known_polls: POLLS,
        models.pooled_vote: "pool_draws",
        riding_parameters: "riding_parameters",
        riding_anchors: "riding_anchors",
        anchored_model: "demographic_swing",
        **GEOGRAPHY,
    },
)
def riding_outlook(
    calendar: Calendar,
    election: Election,
    as_of: dt.date,
    election_day: dt.date | None,
    without: frozenset[str],
    **tables: pd.DataFrame,
) -> Frames:
    """Expected riding shares, once the anchors have swung to the pooled regional vote."""
    from forecast_platform.ridings import outlook

    return outlook.riding_outlook(
        **tables, calendar=calendar, election=election, as_of=as_of, without=without, election_day=election_day
    )


@stage(
    "simulation",
    "riding_constants proxy_cells",
    SIMULATION_CODE,
    {
        electorate: "person_types",
        anchored_model: "turnout_cells",
        known.known_results: "ridings",
        riding_outlook: "riding_outlook",
        **MODELS,
    },
)
def calibrated_model(specification: Specification, election: Election, **tables: pd.DataFrame) -> Frames:
    """The riding constants with which the population votes as the outlook expects."""
    from forecast_platform.simulation.calibrate import calibrate_model

    return calibrate_model(**tables, specification=specification, election=election)


@stage(
    "simulation",
    "seat_forecast riding_forecast region_forecast tipping_points group_forecast seat_draws riding_draws",
    SIMULATION_CODE,
    {
        electorate: "person_types",
        anchored_model: "turnout_cells national_turnout",
        calibrated_model: "riding_constants proxy_cells",
        known.known_results: "ridings",
        riding_anchors: "riding_anchors",
        riding_outlook: OUTLOOK,
        riding_parameters: "riding_parameters",
        models.pooled_vote: "pool_draws",
        **MODELS,
    },
)
def simulated_elections(
    folder: Path,
    specification: Specification,
    election: Election,
    scenario: Scenario,
    draws: int,
    seed: int,
    without: frozenset[str],
    **tables: pd.DataFrame,
) -> Frames:
    """Thousands of elections, with correlated national, regional, demographic and riding uncertainty."""
    from forecast_platform.simulation.run import simulate

    return simulate(
        **tables,
        specification=specification,
        election=election,
        scenario=scenario,
        draws=draws,
        seed=seed,
        without=without,
        riding_draws_file=folder / "riding_draws.parquet",
        seat_draws_file=folder / "seat_draws.parquet",
    )


@stage(
    "evaluation",
    "backtest_scores backtest_calibration",
    "evaluation ridings",
    {
        simulated_elections: " ".join(SCORED),
        readers.results: "results",
        known.known_results: "ridings",
        riding_anchors: "riding_anchors",
        riding_parameters: "riding_parameters",
        models.pooled_vote: "pool_draws",
    },
)
def backtest_scores(
    results: pd.DataFrame, data: Path, case: Case, election: Election, today: dt.date, **tables: pd.DataFrame
) -> Frames:
    """A past election's forecast scored against its result, beside swing baselines given the same pooled polls.

    A scenario, a forecast for another day than the vote's, or an election still to come, has no scores.
    """
    from forecast_platform.evaluation.baselines import score_baselines
    from forecast_platform.evaluation.scores import score_forecast

    actual = final_result(results, election.id)
    supposed = case.scenario != BASELINE or case.election_day not in (None, election.vote_date)
    if supposed or election.vote_date is None or (actual.empty and election.vote_date >= today):
        return {name: TABLES[name].empty() for name in ("backtest_scores", "backtest_calibration")}
    if actual.empty:
        raise InputError(data / "results" / election.id, "missing; a backtest needs the election's result")
    days_out = (election.vote_date - case.as_of).days
    ridings, seats = (tables.pop(name) for name in SCORED)
    scores = score_forecast(ridings, seats, actual, election.id, days_out, case.variant or "microsimulation")
    if case.variant:
        return scores
    baselines = score_baselines(**tables, actual_results=actual, election=election.id, days_out=days_out)
    return {name: pd.concat([scores[name], baselines[name]]) for name in scores}
