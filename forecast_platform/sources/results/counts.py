"""What the readers of vote counts have in common."""

from pathlib import Path

import pandas as pd

from forecast_platform.domain.errors import InputError
from forecast_platform.domain.tables import Frames, conform
from forecast_platform.sources.cells import parse_count
from forecast_platform.sources.results.ridings import check_map
from forecast_platform.sources.spreadsheet import Row, Sheet

MAX_COUNT = 1_000_000


def count(sheet: Sheet, row: Row, column: str, blank: int | None = None) -> int:
    """A number of votes or electors in one riding. An empty cell is an error unless `blank` stands for it."""
    number = parse_count(row.get(column))
    number = blank if number is None else number
    if number is None:
        raise ValueError(f"{sheet.headings[column]!r} is empty")
    if number > MAX_COUNT:
        raise ValueError(f"{sheet.headings[column]!r} is over the limit of {MAX_COUNT:,}")
    return number


def check_ridings(path: Path, ridings: pd.DataFrame, map: str) -> None:
    """Every riding of the map must be there once, with a name and votes."""
    check_map(path, set(ridings.get("riding", ())), map)
    if len(repeated := ridings[ridings.riding.duplicated()]):
        raise InputError(path, f"riding {repeated.riding.iloc[0]} is listed twice", int(repeated.row.iloc[0]))
    if len(unnamed := ridings[ridings.riding_name == ""]):
        raise InputError(path, f"riding {unnamed.riding.iloc[0]} has no name", int(unnamed.row.iloc[0]))
    if len(empty := ridings[ridings.valid_votes <= 0]):
        raise InputError(path, f"riding {empty.riding.iloc[0]} has no votes", int(empty.row.iloc[0]))


def check_totals(path: Path, candidates: pd.DataFrame, ridings: pd.DataFrame, source: str) -> None:
    """The candidates' votes must add up to each riding's valid votes, as `source` gives them."""
    counted = candidates.groupby("riding").votes.sum() if len(candidates) else pd.Series(dtype=int)
    counted, expected = counted.align(ridings.set_index("riding").valid_votes, fill_value=0)
    if len(wrong := counted.index[counted != expected]):
        riding = wrong[0]
        cause = f"riding {riding} has {counted[riding]:,.0f} votes, but {source} gives {expected[riding]:,.0f}"
        raise InputError(path, f"{cause}: the file is cut short or altered")


def result_frames(candidates: pd.DataFrame, ridings: pd.DataFrame, election: str, stage: str, map: str) -> Frames:
    """Mark the winners and label both tables. Of two candidates level on votes, the earlier row wins."""
    candidates = candidates.sort_values(["riding", "votes"], ascending=[True, False], kind="stable")
    labels = {"election": election, "stage": stage, "map": map}
    names = {name: ridings[name].str.replace("--", "—").str.strip() for name in ("riding_name", "riding_name_fr")}
    return conform(
        results=candidates.assign(elected=~candidates.riding.duplicated(), **labels),
        result_ridings=ridings.assign(**labels, **names).sort_values("riding"),
    )
