"""Dated records of what has happened to a seat since a general election."""

import datetime as dt
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.names import fold
from forecast_platform.domain.parties import OTHER
from forecast_platform.sources.results.affiliations import Affiliations
from forecast_platform.sources.results.counts import count
from forecast_platform.sources.results.ridings import riding_number
from forecast_platform.sources.spreadsheet import Row, Sheet, read_sheet

ALIASES = {
    "riding": ("riding number", "district", "circonscription", "numéro de circonscription"),
    "candidate": ("name", "candidate name", "candidat", "candidat(e)", "nom"),
    "party": ("affiliation", "new party", "parti", "nouveau parti"),
}
_CHANGES = {"crossing": "crossing", "floor crossing": "crossing", "vacancy": "vacancy", "vacant": "vacancy"}

RidingsOn: TypeAlias = Callable[[dt.date], Collection[int] | None]
"""The ridings of the map in force on a day, or None if its results are not at hand."""


def read_byelections(path: Path, calendar: Calendar, ridings_on: RidingsOn) -> pd.DataFrame:
    """Read one row for each candidate."""
    sheet = read_sheet(path, ("date", "riding", "candidate", "party", "votes"), ALIASES)
    affiliations = Affiliations(calendar)
    records, listed = [], set()
    for row in sheet.rows:
        with sheet.reading(row):
            seat, affiliation = _seat(sheet, row, ridings_on), affiliations.typed(row.get("party"))
            name, votes = row.get("candidate"), count(sheet, row, "votes")
            if not name:
                raise ValueError("the candidate is not named")
            # Protest ballots have had namesakes, so only their votes tell two independents apart.
            entry = (*seat, affiliation.party, (name, votes) if affiliation.party == OTHER else None)
            if entry in listed:
                raise ValueError(f"{row.get('party')} is listed twice in this by-election")
            listed.add(entry)
            records.append((*seat, name, *affiliation, votes))
    return pd.DataFrame(records, columns=["date", "riding", "candidate", "party", "independent", "votes"])


def read_house_changes(path: Path, calendar: Calendar, ridings_on: RidingsOn) -> pd.DataFrame:
    """Read one row for each floor crossing or vacancy."""
    sheet = read_sheet(path, ("date", "riding", "change"), ALIASES)
    affiliations = Affiliations(calendar)
    records: dict[tuple[dt.date, int], tuple[object, ...]] = {}
    for row in sheet.rows:
        with sheet.reading(row):
            seat, change = _seat(sheet, row, ridings_on), _CHANGES.get(fold(row.get("change")))
            if change is None:
                raise ValueError(f"change {row.get('change')!r} is neither crossing nor vacancy")
            record = (*seat, change, affiliations.typed(row.get("party")).party if change == "crossing" else None)
            if records.setdefault(seat, record) != record:
                raise ValueError(f"riding {seat[1]} already has another change on {seat[0]}")
    return pd.DataFrame(list(records.values()), columns=["date", "riding", "change", "party"])


def _seat(sheet: Sheet, row: Row, ridings_on: RidingsOn) -> tuple[dt.date, int]:
    day = sheet.date(row, "date")
    if day is None or not 1867 <= day.year <= pd.Timestamp.max.year - 1:
        raise ValueError(f"{row.get('date')!r} is not a possible date")
    return day, riding_number(row.get("riding"), ridings_on(day))
