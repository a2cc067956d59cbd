"""The user's file of who is, and is not, running in the coming election."""

from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.errors import InputError
from forecast_platform.domain.names import fold
from forecast_platform.domain.parties import OTHER
from forecast_platform.domain.regions import region_of
from forecast_platform.domain.tables import TABLES
from forecast_platform.sources.cells import is_blank, parse_flag
from forecast_platform.sources.results.affiliations import Affiliations
from forecast_platform.sources.results.house import ALIASES
from forecast_platform.sources.results.ridings import riding_number
from forecast_platform.sources.spreadsheet import read_sheet

_COLUMNS = ("riding", "party", "candidate", "incumbent", "running")


def read_candidates(path: Path, calendar: Calendar, ridings: Collection[int] | None = None) -> pd.DataFrame:
    """Read `riding` and `party`, with `candidate`, `incumbent` and `running` where they are given."""
    sheet = read_sheet(path, _COLUMNS[:2], ALIASES)
    for absent in (column for column in _COLUMNS if column not in sheet.headings):
        for near in get_close_matches(absent, sheet.headings.keys() - set(_COLUMNS), n=1, cutoff=0.75):
            raise InputError(path, f"heading {sheet.headings[near]!r} looks like {absent!r}: correct or rename it")
    affiliations = Affiliations(calendar)
    records = {}
    for row in sheet.rows:
        with sheet.reading(row):
            riding = riding_number(row.get("riding"), ridings)
            party, independent = affiliations.typed(row.get("party"))
            name = None if is_blank(row.get("candidate")) else row.get("candidate")
            running = parse_flag(row.get("running")) is not False
            regions = calendar.parties[party].regions
            if running and regions and region_of(riding) not in regions:
                raise ValueError(f"{party} runs only in {', '.join(regions)}, and riding {riding} is elsewhere")
            key = riding, party, fold(name or "") if party == OTHER else ""
            if key in records:
                raise ValueError(f"riding {riding} already has a row for {name if key[2] else party}")
            records[key] = riding, party, name, parse_flag(row.get("incumbent")), running, independent
    return TABLES["candidates"].conform(pd.DataFrame(list(records.values()), columns=[*_COLUMNS, "independent"]))
