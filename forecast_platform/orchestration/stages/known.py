"""The as-of cut. Models read these stages and never a reader's dated tables, so nothing later can reach them."""

import datetime as dt
from pathlib import Path

import pandas as pd

from forecast_platform.domain.calendar import Calendar, Election
from forecast_platform.domain.home import Home
from forecast_platform.domain.tables import Frames
from forecast_platform.orchestration.stage import stage
from forecast_platform.orchestration.stages import readers
from forecast_platform.sources.census.microdata import read_microdata
from forecast_platform.sources.known import people, polls, results
from forecast_platform.sources.known.candidates import candidate_files, known_candidates
from forecast_platform.sources.known.releases import Input, inputs_table
from forecast_platform.sources.results.members import sitting_members, ties

GROUP = "as_of"


@stage(GROUP, "polls poll_shares", "sources/known", {readers.polls: "polls poll_shares"})
def known_polls(
    calendar: Calendar, election: Election, as_of: dt.date, wikipedia_only: bool, **tables: pd.DataFrame
) -> Frames:
    """The polls whose fieldwork had ended by the as-of date."""
    return polls.known_polls(**tables, calendar=calendar, election=election, as_of=as_of, wikipedia_only=wikipedia_only)


@stage(GROUP, "polls poll_shares", "sources/known", {known_polls: "polls poll_shares"})
def earlier_polls(opening_election: Election, **tables: pd.DataFrame) -> Frames:
    """The polls of completed cycles, from which the polls' errors are learned."""
    return polls.earlier_polls(**tables, election=opening_election)


@stage(GROUP, "crosstabs", "sources/known", {readers.crosstabs: "crosstabs"})
def known_crosstabs(
    crosstabs: pd.DataFrame, calendar: Calendar, election: Election, as_of: dt.date, wikipedia_only: bool
) -> Frames:
    """This cycle's crosstabs, up to the as-of date."""
    return polls.known_crosstabs(crosstabs, calendar, election, as_of, wikipedia_only)


@stage(GROUP, "freshness inputs", "sources/known", {known_polls: "polls", known_crosstabs: "crosstabs"})
def freshness(election: Election, as_of: dt.date, stale_after_days: int, **tables: pd.DataFrame) -> Frames:
    """The age of the newest national poll, each region's newest poll and the crosstabs."""
    return polls.poll_freshness(**tables, election=election, as_of=as_of, stale_after_days=stale_after_days)


@stage(
    GROUP,
    "results ridings byelections house_changes members inputs",
    "sources",
    {readers.results: "results result_ridings byelections house_changes"},
)
def known_results(data: Path, calendar: Calendar, election: Election, as_of: dt.date, **tables: pd.DataFrame) -> Frames:
    """Earlier elections' results, this election's ridings, and who holds each seat on the as-of date."""
    known = results.known_results(**tables, data=data, calendar=calendar, election=election, as_of=as_of)
    members = sitting_members(known["results"], known["byelections"], known["house_changes"], calendar, election)
    return known | {"members": members, "inputs": pd.concat([known["inputs"], inputs_table(ties(members))])}


@stage(
    GROUP,
    "candidates ballot inputs reading_notes private_inputs",
    "sources",
    {readers.results: "results", known_results: "ridings"},
    files=lambda run: candidate_files(run.home, run.case.election),
)
def candidates(
    home: Home,
    calendar: Calendar,
    election: Election,
    as_of: dt.date,
    today: dt.date,
    with_private: bool,
    **tables: pd.DataFrame,
) -> Frames:
    """Who is running: a past election's ballot once nominations had closed, or the user's candidates file."""
    return known_candidates(tables["results"], tables["ridings"], home, calendar, election, as_of, today, with_private)


@stage(GROUP, "respondents inputs", "sources/known", {readers.surveys: "respondents"})
def known_surveys(respondents: pd.DataFrame, data: Path, calendar: Calendar, as_of: dt.date) -> Frames:
    """The election studies released by the as-of date; failing that the earliest, flagged as later."""
    return people.known_surveys(respondents, data, calendar, as_of)


@stage(
    GROUP,
    "census_controls riding_profiles inputs",
    "sources/known",
    {readers.census_profiles: "census_controls riding_profiles"},
)
def known_census(data: Path, calendar: Calendar, election: Election, as_of: dt.date, **tables: pd.DataFrame) -> Frames:
    """The newest census profile of this election's ridings; failing that the earliest, flagged as later."""
    return people.known_census(**tables, data=data, calendar=calendar, election=election, as_of=as_of)


@stage(GROUP, "official_turnout inputs", "sources/known", {readers.turnout_by_age: "official_turnout"})
def known_turnout(official_turnout: pd.DataFrame, calendar: Calendar, election: Election, as_of: dt.date) -> Frames:
    """Official turnout by age, for the elections whose estimates were out."""
    return people.known_turnout(official_turnout, calendar, election, as_of)


@stage(GROUP, "microdata inputs", "sources", files=lambda run: [run.microdata_release[0]])
def microdata(microdata_release: tuple[Path, Input]) -> Frames:
    """The newest census microdata released by the as-of date; failing that the earliest, flagged as later."""
    file, described = microdata_release
    read = read_microdata(file)
    return read | {"inputs": inputs_table([described])}
