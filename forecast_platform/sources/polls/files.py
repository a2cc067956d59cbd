"""Poll files: the rows of a spreadsheet as polls."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from forecast_platform.domain.errors import InputError
from forecast_platform.domain.regions import NATIONAL
from forecast_platform.sources.folders import saved_files
from forecast_platform.sources.polls.across import turn
from forecast_platform.sources.polls.dates import column_orders, last_day
from forecast_platform.sources.polls.parties import Parties
from forecast_platform.sources.polls.poll import Poll, Reading, Reject
from forecast_platform.sources.polls.rows import parse_region, read_poll
from forecast_platform.sources.polls.shares import check_total, parse_share, read_shares
from forecast_platform.sources.polls.vocabulary import COLUMNS, REGION_LABELS, region_named
from forecast_platform.sources.spreadsheet import NoHeaderError, Required, Row, Sheet, read_sheets

DATE = ("end_date", "mid_date")
PUBLIC_FOLDER = "public"
_REGIONS_ACROSS = [("ON", "QC"), ("CA", "ATL", "MBSK", "AB", "BC")]


class SourceFile(NamedTuple):
    """A file, its name in the tables, and whether its rows are private unless they say otherwise."""

    path: Path
    source: str
    private: bool


def source_files(shared: Path, own: Path) -> list[SourceFile]:
    """The data folder's files, then the user's own, which are private outside their `public` subfolder."""
    owned = [
        SourceFile(path, f"home/{own.name}/{name.as_posix()}", name.parts[0] != PUBLIC_FOLDER)
        for path in saved_files(own)
        for name in [path.relative_to(own)]
    ]
    return [
        SourceFile(path, path.relative_to(shared.parent).as_posix(), False)
        for path in (saved_files(shared) if shared.resolve() != own.resolve() else [])
    ] + owned


def read_either_way(
    path: Path, down: Required, across: Required, group: str, groups: Mapping[str, Sequence[str]]
) -> list[Sheet]:
    """A file's tables with a row per group, whether the groups were written `down` a column or `across` the top."""
    try:
        return read_sheets(path, down, COLUMNS)
    except NoHeaderError as error:
        try:
            return [turn(sheet, group) for sheet in read_sheets(path, across, {**COLUMNS, **groups})]
        except NoHeaderError:
            raise error from None


def party_columns(sheet: Sheet, parties: Parties) -> dict[str, str]:
    """The party of each column that has one."""
    headings = {column: [heading] for column, heading in sheet.headings.items() if column not in COLUMNS}
    try:
        return parties.columns(headings, lambda column: [row.get(column) for row in sheet.rows])
    except ValueError as error:
        raise InputError(sheet.path, str(error)) from error


def _scale(sheet: Sheet, columns: Mapping[str, str]) -> float:
    """100 if no share is over 1, which is how a workbook stores cells that it shows as per cent."""
    for row in sheet.rows:
        for cell in map(row.get, columns):
            with suppress(ValueError):
                if (parse_share(cell) or 0) > 1 or "%" in cell:
                    return 1.0
    return 100.0


def sheet_polls(
    sheet: Sheet, source: str, parties: Parties, region: Callable[[Row], str], whole: bool
) -> Iterator[tuple[Row, Poll | Reject]]:
    """Each row as a poll or a reject. `whole` rows must account for most of the vote."""
    columns = party_columns(sheet, parties)
    scale = _scale(sheet, columns)
    orders = column_orders({row.get(column) for row in sheet.rows for column in (*DATE, "published")})
    date = partial(last_day, orders=orders)
    for row in sheet.rows:
        try:
            row.check_width()
            cells = [(party, row.get(column)) for column, party in columns.items()]
            undecided, area = row.get("undecided") if parties.canadian else "", region(row)
            shares = read_shares(cells, undecided, scale, parties.running(area) if parties.canadian else None)
            poll = read_poll(row.cells, area, shares, date)
            check_total(shares, whole)
            poll.source, poll.row, poll.row_text = source, row.number, row.text
            yield row, poll
        except ValueError as error:
            yield row, Reject(source, row.number, row.text, str(error))


def read_poll_file(path: Path, source: str, parties: Parties) -> Reading:
    """Read a poll file. With named parties it may be of any country, and needs no `region`."""

    def region(row: Row) -> str:
        text = row.get("riding") or row.get("region")
        return parse_region(text) if parties.canadian else region_named(text) or text or NATIONAL

    required: Required = ["firm", DATE, ("region", "riding")] if parties.canadian else ["firm", DATE]
    reading = Reading()
    for sheet in read_either_way(path, required, _REGIONS_ACROSS, "region", REGION_LABELS):
        for _, result in sheet_polls(sheet, source, parties, region, whole=parties.canadian):
            if isinstance(result, Poll):
                reading.polls.append(result)
            else:
                reading.rejects.append(result)
    return reading
