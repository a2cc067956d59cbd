"""Every result in a data folder and a home. Where both have the same thing, the home's is used."""

import datetime as dt
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.errors import InputError
from forecast_platform.domain.home import Home
from forecast_platform.domain.tables import TABLES, Frames
from forecast_platform.sources.results.election_night import ELECTION_NIGHT_FILE, read_election_night
from forecast_platform.sources.results.house import read_byelections, read_house_changes
from forecast_platform.sources.results.official import CANDIDATES_FILE, RIDINGS_FILE, read_official
from forecast_platform.sources.results.transposition import read_transposition

_PAIR = (RIDINGS_FILE, CANDIDATES_FILE)
_DATED_RECORDS = {"byelections": read_byelections, "house_changes": read_house_changes}


def result_files(data: Path, home: Home, calendar: Calendar) -> list[Path]:
    """Every file that `collect_results` may read."""
    patterns = [f"results/{key}/{name}" for key in calendar.elections for name in (*_PAIR, ELECTION_NIGHT_FILE)]
    patterns += [release.file for release in calendar.transpositions.values()]
    records = [path for table in _DATED_RECORDS for path in _record_files(table, data, home)]
    return [path for pattern in patterns for path in _found(pattern, data, home)] + records


def collect_results(data: Path, home: Home, calendar: Calendar) -> Frames:
    """Read every stage of every election that is there, with the by-elections and the changes in the House."""
    counts = list(_counts(data, home, calendar))
    frames = {table: _stack(table, [each[table] for each in counts]) for table in ("results", "result_ridings")}
    maps = {name: set(ridings) for name, ridings in frames["result_ridings"].groupby("map").riding}

    def ridings_on(day: dt.date) -> set[int] | None:
        held = [each for each in calendar.elections.values() if each.vote_date and each.vote_date <= day]
        return maps.get(held[-1].map) if held else None

    for table, read in _DATED_RECORDS.items():
        files = [read(path, calendar, ridings_on) for path in _record_files(table, data, home)]
        seats = {seat: rows for file in files for seat, rows in file.groupby(["date", "riding"])}
        frames[table] = _stack(table, [seats[seat] for seat in sorted(seats)])
    return frames


def _counts(data: Path, home: Home, calendar: Calendar) -> Iterator[Frames]:
    for key, election in calendar.elections.items():
        ridings, candidates = (_found(f"results/{key}/{name}", data, home) for name in _PAIR)
        for path in ridings + candidates:
            for name in _PAIR:
                if not path.with_name(name).exists():
                    raise InputError(path.with_name(name), f"is missing, and {path.name} is no use without it")
        if ridings:
            yield read_official(ridings[-1].parent, election, calendar)
        if night := _found(f"results/{key}/{ELECTION_NIGHT_FILE}", data, home):
            yield read_election_night(night[-1], election, calendar)
    for release in calendar.transpositions.values():
        if found := _found(release.file, data, home):
            yield read_transposition(found[-1], release, calendar)


def _found(pattern: str, data: Path, home: Home) -> list[Path]:
    return [path for folder in (data, home.root) for path in sorted(folder.glob(pattern))]


def _record_files(table: str, data: Path, home: Home) -> list[Path]:
    return [path for path in (data / "results" / f"{table}.csv", home.root / f"{table}.csv") if path.exists()]


def _stack(table: str, frames: list[pd.DataFrame]) -> pd.DataFrame:
    return TABLES[table].conform(pd.concat(frames)) if frames else TABLES[table].empty()
