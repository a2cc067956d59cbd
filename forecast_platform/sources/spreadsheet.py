"""The one reader of small tables that people type or save: delimited text and workbooks.

The caller names the headings that it needs. The header is the first row that has them, which also settles the
separator and the worksheet, and skips any title above.
"""

import datetime as dt
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from bs4.dammit import UnicodeDammit

from forecast_platform.domain.errors import InputError
from forecast_platform.domain.names import fold
from forecast_platform.sources.cells import date_orders, parse_date, tidy
from forecast_platform.sources.delimited import SEPARATORS, read_records
from forecast_platform.sources.workbook import is_workbook, read_worksheets

MAX_FILE_BYTES = 20_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 250
MAX_TITLE_ROWS = 50
FORMULA_STARTS = ("=", "+", "-", "@")

Lines: TypeAlias = Iterator[tuple[int, list[Any]]]
Required: TypeAlias = Sequence[str | tuple[str, ...]]


class NoHeaderError(InputError):
    """No row has the required headings."""


class Row(NamedTuple):
    """A row under the header. `number` is the one that an editor or a spreadsheet shows."""

    number: int
    cells: dict[str, str]
    overflow: tuple[str, ...] = ()
    """Cells to the right of the last heading: the mark of an unquoted separator."""
    label: str = ""
    """The cell to the left of the first heading, where the table's corner is blank."""

    def get(self, column: str) -> str:
        """The cell, or "" if the sheet has no such column."""
        return self.cells.get(column, "")

    def check_width(self) -> None:
        if self.overflow:
            raise ValueError("more cells than headings: put quotes around a cell that holds the separator")

    @property
    def text(self) -> str:
        return " | ".join([*self.cells.values(), *self.overflow])


@dataclass(frozen=True)
class Sheet:
    """A table. `headings` maps each column's name, in the file's order, to its heading as it was written."""

    path: Path
    headings: dict[str, str]
    rows: list[Row]
    title: list[list[str]]
    """The rows above the header."""

    @cached_property
    def _date_orders(self) -> dict[str, tuple[str, ...]]:
        return {}

    def date(self, row: Row, column: str) -> dt.date | None:
        """A date cell, with day and month in the order that the rest of its column shows."""
        if column not in self._date_orders:
            self._date_orders[column] = date_orders(each.get(column) for each in self.rows)
        return parse_date(row.get(column), self._date_orders[column])

    @contextmanager
    def reading(self, row: Row) -> Iterator[None]:
        """Turn a ValueError about this row into an InputError that names the file and the row."""
        try:
            row.check_width()
            yield
        except ValueError as error:
            raise InputError(self.path, str(error), row.number) from error


def column_name(heading: str) -> str:
    """`End Date`, `end-date` and `endDate` are all `end_date`."""
    return fold(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", heading)).replace(" ", "_")


def as_text(cell: str) -> str:
    """Mark a cell that a spreadsheet would run as a formula. Reading the file removes the mark."""
    return f"'{cell}" if cell.lstrip("'").startswith(FORMULA_STARTS) else cell


def saved_files(folder: Path) -> list[Path]:
    """The files in and under a folder, without the lock files and backups that editors and desktops leave."""
    stray = re.compile(r"[.~#].*|.*(~|\.(bak|tmp|swp|orig|part|crdownload))|thumbs\.db|desktop\.ini|readme.*|__macosx")
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(stray.fullmatch(part.lower()) for part in path.relative_to(folder).parts)
    )


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """A file's content, refused without reading it all if it is over the limit."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from error
    if len(content) > limit:
        raise InputError(path, f"is over the limit of {limit // 1_000_000} MB")
    return content


def decode(content: bytes) -> str:
    """Text in the encoding of its byte-order mark, else UTF-8, else Windows-1252."""
    return (
        UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
        if content
        else ""
    )


def _tidy(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    text = tidy(str(cell))
    return text[1:] if text.startswith("'") and text.lstrip("'").startswith(FORMULA_STARTS) else text


def _filled(path: Path, lines: Lines) -> Lines:
    """The rows that hold something and are not rules, tidied."""
    for number, raw in lines:
        if number > MAX_ROWS:
            raise InputError(path, f"is over the limit of {MAX_ROWS:,} rows")
        cells = [_tidy(cell) if cell != "" else "" for cell in raw] if raw.count("") < len(raw) else []
        if any(cell.strip("-=_:`") for cell in cells):
            yield number, cells


def _sheet(path: Path, number: int, top: list[list[str]], lines: Lines, name: Callable[[str], str]) -> Sheet:
    *title, header = top
    if any(header[MAX_COLUMNS:]):
        raise InputError(path, f"is over the limit of {MAX_COLUMNS} columns", number)
    columns: dict[str, int] = {}
    for index, heading in enumerate(header):
        column = name(heading)
        if column in columns and column == column_name(heading) != column_name(header[columns[column]]):
            # A column's own name outranks an alias: beside `end_date`, `Date` is just another column.
            aliased = columns.pop(column)
            columns[column_name(header[aliased])] = aliased
        elif column in columns and column == column_name(header[columns[column]]):
            column = column_name(heading)
        if column in columns:
            raise InputError(path, f"columns {header[columns[column]]!r} and {heading!r} are the same", number)
        if column:
            columns[column] = index
    columns = dict(sorted(columns.items(), key=lambda item: item[1]))
    first, width = min(columns.values()), max(columns.values()) + 1
    rows = []
    for number, cells in lines:
        if cells != header and not cells[0].startswith("# "):
            cells += [""] * (width - len(cells))
            overflow = tuple(filter(None, cells[len(header) :]))
            named = {column: cells[index] for column, index in columns.items()}
            rows.append(Row(number, named, overflow, cells[first - 1] if first else ""))
    return Sheet(path, {column: header[index] for column, index in columns.items()}, rows, title)


def read_sheets(path: Path, required: Required, aliases: Mapping[str, Iterable[str]] | None = None) -> list[Sheet]:
    """Read the table in a text file, or in each worksheet that has the required columns.

    A column's name is the key of `aliases` that its heading matches (`Votes (n)` matches `votes`), or else
    `column_name(heading)`. A tuple in
    `required` asks for any one of its names.
    """
    exact = {alias: key for key, others in (aliases or {}).items() for alias in (key, *others)}
    known = {column_name(alias): key for alias, key in exact.items()}
    wanted: list[Collection[str]] = [(need,) if isinstance(need, str) else need for need in required]

    def name(heading: str) -> str:
        without_note = column_name(heading.partition("(")[0])
        return exact.get(heading) or known.get(column_name(heading)) or known.get(without_note) or column_name(heading)

    content = read_bytes(path)
    workbook = is_workbook(content)
    if workbook:
        candidates: list[Lines] = [enumerate(grid, 1) for grid in read_worksheets(path, content)]
    else:
        lines_of_text = list(islice(io.StringIO(decode(content), newline=None), MAX_ROWS + 1))
        candidates = [read_records(path, lines_of_text, separator) for separator in SEPARATORS]
    sheets, fewest_missing, empty = [], wanted, True
    for candidate in candidates:
        lines = _filled(path, candidate)
        top = []
        for number, cells in islice(lines, MAX_TITLE_ROWS):
            empty = False
            top.append(cells)
            names = {name(cell[:200]) for cell in cells[:MAX_COLUMNS]}
            missing = [need for need in wanted if names.isdisjoint(need)]
            if not missing:
                sheets.append(_sheet(path, number, top, lines, name))
                break
            fewest_missing = min(fewest_missing, missing, key=len)
        if sheets and not workbook:
            break
    if not sheets:
        lacking = "; ".join(" or ".join(need) for need in fewest_missing)
        raise NoHeaderError(path, "is empty" if empty else f"has no column headed {lacking}")
    return sheets


def read_sheet(path: Path, required: Required, aliases: Mapping[str, Iterable[str]] | None = None) -> Sheet:
    """Read a file that holds one table; see `read_sheets`."""
    sheets = read_sheets(path, required, aliases)
    if len(sheets) > 1:
        raise InputError(path, f"has {len(sheets)} worksheets with these columns; keep one")
    return sheets[0]
