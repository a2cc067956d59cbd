"""Readers: everything in the data folder and the home, whatever its date."""

import datetime as dt
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.home import Home
from forecast_platform.domain.tables import TABLES, Frames
from forecast_platform.orchestration.run import Run
from forecast_platform.orchestration.stage import stage
from forecast_platform.sources.boundaries import boundary_files, read_boundaries
from forecast_platform.sources.census.profile import read_profile
from forecast_platform.sources.known.releases import release_files
from forecast_platform.sources.notes import Note, reading_notes
from forecast_platform.sources.polls.collect import collect_polls, poll_files
from forecast_platform.sources.polls.crosstabs import collect_crosstabs, crosstab_files
from forecast_platform.sources.results.collect import collect_results, result_files
from forecast_platform.sources.surveys.codebook import codebook_file
from forecast_platform.sources.surveys.read import read_survey
from forecast_platform.sources.turnout import read_turnout, turnout_files

GROUP = "sources"


def _stacked(parts: Iterable[Frames], *tables: str) -> Frames:
    read = list(parts)
    return {name: pd.concat([part[name] for part in read] or [TABLES[name].empty()]) for name in tables}


@stage(
    GROUP,
    "polls poll_shares poll_rejects poll_pages reading_notes private_inputs",
    "sources",
    files=lambda run: poll_files(run.data, run.home),
)
def polls(
    data: Path,
    home: Home,
    whole_calendar: Calendar,
    drop_firms: tuple[str, ...],
    firm_aliases: dict[str, str],
    with_private: bool,
    today: dt.date,
) -> Frames:
    """Wikipedia's pages and all poll files in one table, with the user's edits applied and each poll counted once."""
    return collect_polls(data, home, whole_calendar, drop_firms, firm_aliases, with_private, today)


@stage(
    GROUP,
    "crosstabs crosstab_rejects reading_notes private_inputs",
    "sources",
    files=lambda run: crosstab_files(run.data, run.home),
)
def crosstabs(
    data: Path,
    home: Home,
    whole_calendar: Calendar,
    drop_firms: tuple[str, ...],
    firm_aliases: dict[str, str],
    with_private: bool,
    today: dt.date,
) -> Frames:
    """Published vote shares by region and demographic group."""
    return collect_crosstabs(data, home, whole_calendar, drop_firms, firm_aliases, with_private, today)


@stage(
    GROUP,
    "results result_ridings byelections house_changes reading_notes",
    "sources",
    files=lambda run: result_files(run.data, run.home, run.whole_calendar),
)
def results(data: Path, home: Home, whole_calendar: Calendar, today: dt.date) -> Frames:
    """Elections Canada's results and transpositions, with by-elections, floor crossings and vacancies."""
    return collect_results(data, home, whole_calendar, today)


def _survey_files(run: Run) -> list[Path]:
    studies = release_files(run.data, run.whole_calendar.surveys)
    return [*studies.values(), *(codebook_file(path, key) for key, path in studies.items())]


@stage(GROUP, "respondents", "sources", files=_survey_files)
def surveys(data: Path, whole_calendar: Calendar) -> Frames:
    """The Canadian Election Studies, each read through its codebook."""
    studies = release_files(data, whole_calendar.surveys)
    return _stacked((read_survey(path, key) for key, path in studies.items()), "respondents")


@stage(
    GROUP,
    "census_controls riding_profiles",
    "sources",
    files=lambda run: release_files(run.data, run.whole_calendar.profiles).values(),
)
def census_profiles(data: Path, whole_calendar: Calendar) -> Frames:
    """Statistics Canada's riding profiles: the control totals, and who lives in each riding."""
    profiles = whole_calendar.profiles
    read = (read_profile(path, key, profiles[key].map) for key, path in release_files(data, profiles).items())
    return _stacked(read, "census_controls", "riding_profiles")


@stage(GROUP, "official_turnout", "sources", files=lambda run: turnout_files(run.data))
def turnout_by_age(data: Path) -> Frames:
    """Elections Canada's estimates of turnout by age, gender and province."""
    return read_turnout(data)


@stage(GROUP, "boundaries", "sources", files=lambda run: boundary_files(run.data))
def boundaries(data: Path) -> Frames:
    """Riding outlines, areas and central points."""
    return read_boundaries(data)


@stage(GROUP, "reading_notes", "sources/notes.py")
def unread_files(unread: list[Note]) -> Frames:
    """The files in the home and the data folder that nothing reads, each with where it should go."""
    return {"reading_notes": reading_notes(unread)}


READERS = (polls, crosstabs, results, surveys, census_profiles, turnout_by_age, boundaries, unread_files)
