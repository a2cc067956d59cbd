"""Polls that a user shared from the home's own files, and has since deleted or made private.

The files are read as they are now, so a deletion counts at once, with no run in between, and putting the poll back
undoes it.
"""

import datetime as dt
from collections.abc import Collection, Iterable
from typing import NamedTuple

import pandas as pd

from forecast_platform.domain.errors import ForecastError, InputError
from forecast_platform.domain.home import Home
from forecast_platform.domain.homes import data_source
from forecast_platform.domain.settings import load_settings
from forecast_platform.sources.polls.file_list import FileList
from forecast_platform.sources.polls.files import read_poll_file
from forecast_platform.sources.polls.firms import Firms
from forecast_platform.sources.polls.tables import Rules

OWN = "home/"
CORRECTED = " (corrected)"


class PollName(NamedTuple):
    """A poll, by the date that its source states."""

    firm: str
    date: dt.date
    region: str
    source: str


def poll_names(polls: pd.DataFrame) -> list[PollName]:
    """The rows of `polls` or `forecast_polls`."""
    dates = pd.to_datetime(polls["mid_date"]).fillna(pd.to_datetime(polls["end_date"])).dt.date
    return sorted(map(PollName, polls["firm"], dates, polls["region"], polls["source"]))


def in_files(home: Home) -> tuple[list[PollName], set[str]]:
    """The public polls that the home's files hold now, and the files that cannot be read."""
    settings, calendar = load_settings(home.settings)
    firms, rules = Firms(settings.firm_aliases), Rules.of(calendar, (data_source(home).folder, home.root))
    polls, unreadable = [], set()
    for file in FileList(home.polls, home.polls).files:
        try:
            polls += read_poll_file(file, rules, with_private=False).polls
        except InputError:
            unreadable.add(file.source)
    return [PollName(firms.name(poll.firm), poll.stated_date, poll.region, poll.source) for poll in polls], unreadable


def deleted(home: Home, shared: Collection[PollName], elsewhere: Iterable[PollName]) -> set[PollName]:
    """Those of the polls once `shared` that neither the home's files nor another source still give as public.

    While a file or the settings cannot be read, a poll counts as deleted only if its file is gone.
    """
    if not shared:
        return set()

    def file(poll: PollName) -> str:
        return poll.source.removesuffix(CORRECTED)

    try:
        firms = Firms(load_settings(home.settings)[0].firm_aliases)
        present, unreadable = in_files(home)
    except ForecastError:
        return {poll for poll in shared if not (home.root / file(poll).removeprefix(OWN)).exists()}
    dated = {(firms.name(poll.firm), poll.date, poll.region) for poll in (*present, *elsewhere)}
    undated = {(firms.name(poll.firm), poll.region, poll.source) for poll in present}

    def remains(poll: PollName) -> bool:
        firm = firms.name(poll.firm)
        redated = poll.source.endswith(CORRECTED) and (firm, poll.region, file(poll)) in undated
        return (firm, poll.date, poll.region) in dated or redated or file(poll) in unreadable

    return {poll for poll in shared if not remains(poll)}
