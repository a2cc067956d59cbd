"""The poll pool, the two syntheses, and the vote and turnout models."""

import datetime as dt

import pandas as pd

from forecast_platform.choice.specification import Specification
from forecast_platform.domain.calendar import Calendar, Election
from forecast_platform.domain.tables import Frames
from forecast_platform.orchestration.stage import stage
from forecast_platform.orchestration.stages import known, readers

POLLS = "polls poll_shares"
LOGIT = "model_coefficients model_covariance"
GEOGRAPHY = {known.known_census: "riding_profiles", readers.boundaries: "boundaries"}
SURVEYS = {known.known_surveys: "respondents", known.known_results: "results", **GEOGRAPHY}


@stage("pooling", "pool_scales", "pooling stan", {known.earlier_polls: POLLS, known.known_results: "results"})
def pool_scales(opening_calendar: Calendar, opening_election: Election, **tables: pd.DataFrame) -> Frames:
    """How fast opinion moves and how far polls err, fitted in Stan on the earlier cycles."""
    from forecast_platform.pooling.scales import fit_scales

    return fit_scales(**tables, calendar=opening_calendar, election=opening_election)


@stage(
    "pooling",
    "vote_intention poll_average house_effects pollster_ratings pool_diagnostics pool_draws inputs",
    "pooling",
    {known.known_polls: POLLS, known.known_results: "results", pool_scales: "pool_scales"},
)
def pooled_vote(
    calendar: Calendar,
    election: Election,
    as_of: dt.date,
    election_day: dt.date | None,
    correct_industry_error: bool,
    seed: int,
    **tables: pd.DataFrame,
) -> Frames:
    """National and regional vote intention for all parties, with house effects and joint draws."""
    from forecast_platform.pooling.pool import pool_polls

    return pool_polls(
        **tables,
        calendar=calendar,
        election=election,
        as_of=as_of,
        target_date=election_day or as_of,
        correct_industry_error=correct_industry_error,
        seed=seed,
    )


@stage(
    "synthesis",
    "synthetic_poll synthetic_poll_fit inputs",
    "synthesis",
    {known.known_surveys: "respondents", known.known_crosstabs: "crosstabs", pooled_vote: "vote_intention"},
)
def synthetic_poll(
    vote_intention: pd.DataFrame, election: Election, as_of: dt.date, synthesis_seed: int, **tables: pd.DataFrame
) -> Frames:
    """Election-study respondents chosen to match recent crosstabs, or else the pooled regional shares."""
    from forecast_platform.synthesis.poll import synthesise_poll

    latest = vote_intention[vote_intention.date == pd.Timestamp(as_of)].rename(columns={"mean": "share"})
    shares = latest[["region", "party", "share"]]
    return synthesise_poll(**tables, regional_shares=shares, parties=election.parties, as_of=as_of, seed=synthesis_seed)


@stage(
    "synthesis",
    "population population_fit population_quality inputs",
    "synthesis sources/census",
    {known.known_census: "census_controls", known.microdata: "microdata", readers.boundaries: "boundaries"},
)
def population(population_fraction: float, synthesis_seed: int, **tables: pd.DataFrame) -> Frames:
    """A fraction of each riding's people, drawn from the microdata to match the riding's profile."""
    from forecast_platform.synthesis.population import synthesise_population

    return synthesise_population(**tables, fraction=population_fraction, seed=synthesis_seed)


@stage("models", f"{LOGIT} inputs", "choice", SURVEYS)
def vote_model(
    specification: Specification,
    opening_calendar: Calendar,
    opening_election: Election,
    estimator: str,
    **tables: pd.DataFrame,
) -> Frames:
    """The multinomial logit of vote choice, estimated on the election studies."""
    from forecast_platform.choice.vote import fit_vote_model

    return fit_vote_model(
        **tables, specification=specification, calendar=opening_calendar, election=opening_election, estimator=estimator
    )


@stage("models", f"{LOGIT} inputs", "choice", {known.known_surveys: "respondents"})
def turnout_model(respondents: pd.DataFrame, specification: Specification) -> Frames:
    """The binary logit of turnout, estimated on the election studies."""
    from forecast_platform.choice.turnout import fit_turnout_model

    return fit_turnout_model(respondents, specification)


@stage(
    "models",
    f"{LOGIT} inputs",
    "choice",
    {vote_model: LOGIT, synthetic_poll: "synthetic_poll synthetic_poll_fit", **SURVEYS},
)
def vote_update(specification: Specification, calendar: Calendar, election: Election, **tables: pd.DataFrame) -> Frames:
    """The vote model's coefficients, brought up to date by the synthetic poll."""
    from forecast_platform.choice.update import update_vote_model

    return update_vote_model(**tables, specification=specification, calendar=calendar, election=election)


@stage("models", "estimator_gap", "choice", {synthetic_poll: "synthetic_poll", **SURVEYS})
def estimator_comparison(
    specification: Specification, calendar: Calendar, election: Election, **tables: pd.DataFrame
) -> Frames:
    """Newton's method beside Biogeme, on the synthetic poll. Biogeme is slow, so no refresh waits for this."""
    from forecast_platform.choice.biogeme import compare_estimators

    gap = compare_estimators(**tables, specification=specification, calendar=calendar, election=election)
    return {"estimator_gap": pd.DataFrame({"largest_gap": [gap]})}
