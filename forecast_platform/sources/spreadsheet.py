"""The one reader of small tables that people type or save: delimited text and workbooks.

The caller names the headings that it needs. The header is the first row that has them, which also settles the
separator and the worksheet, and skips any title above. `Sheet.notes` accounts for whatever is not in the rows.
"""

import datetime as dt
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from bs4.dammit import UnicodeDammit

from forecast_platform.domain.errors import InputError
from forecast_platform.domain.names import fold
from forecast_platform.sources.blocks import Block, Line, split_blocks
from forecast_platform.sources.cells import date_orders, parse_date, tidy
from forecast_platform.sources.delimited import SEPARATORS, read_records
from forecast_platform.sources.notes import Note
from forecast_platform.sources.workbook import Worksheet, is_workbook, read_worksheets

MAX_FILE_BYTES = 20_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 250
MAX_TABLES = 1000
FORMULA_STARTS = ("=", "+", "-", "@")
_UNKNOWN = "its heading is not one that is read"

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
    hidden: bool = False
    """Whether the row or its sheet is hidden, filtered out or collapsed, or it fills a hidden column that was named."""
    loose: tuple[str, ...] = ()
    """The filled cells whose heading is blank."""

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
    place: str = ""
    """Which table this is, in a file that has several."""
    named: frozenset[str] = frozenset()
    """The columns that the caller asked for."""
    hidden_columns: frozenset[str] = frozenset()
    hidden_title: bool = False
    remarks: frozenset[str] = frozenset()
    """The words around the table: its worksheet's name, titles and comments, and the lines of a cover sheet."""
    asides: list[Note] = field(default_factory=list)
    """What became of the sheets, columns and rows that are in no table. These notes have no source yet."""
    near_misses: list[Note] = field(default_factory=list)
    """Those asides that were surely meant to be read: a stacked table, or a sheet that lacks one heading."""
    label_column: str = ""
    """What the asides call the column of `Row.label`."""

    def notes(self, source: str, read_as: Mapping[str, str] | None = None) -> list[Note]:
        """How each column was read, and each sheet, column or row that was not.

        `read_as` says what each used column was taken for. By default those that the caller named are used.
        """
        used = {column: column for column in self.named} if read_as is None else read_as
        columns = [
            Note(source, "column", within(self.place, heading), used.get(column), None if column in used else _UNKNOWN)
            for column, heading in self.headings.items()
        ]
        return columns + [note._replace(source=source) for note in self.asides]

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


def within(place: str, name: object) -> str:
    """A column's or row's name in a note, with its table where the file has several."""
    return f"{name} ({place})" if place else str(name)


def as_text(cell: str) -> str:
    """Mark a cell that a spreadsheet would run as a formula. Reading the file removes the mark."""
    return f"'{cell}" if cell.lstrip("'").startswith(FORMULA_STARTS) else cell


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


@lru_cache(maxsize=8192, typed=True)
def _tidy(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    text = tidy(str(cell))
    return text[1:] if text.startswith("'") and text.lstrip("'").startswith(FORMULA_STARTS) else text


def _filled(path: Path, lines: Iterable[tuple[int, list[Any]]]) -> Iterator[Line]:
    """The rows that hold something and are not rules, tidied."""
    for number, raw in lines:
        if number > MAX_ROWS:
            raise InputError(path, f"is over the limit of {MAX_ROWS:,} rows")
        cells = list(map(_tidy, raw)) if raw.count("") < len(raw) else []
        if "".join(cells).strip("-=_:`"):
            yield number, cells


def _columns(path: Path, number: int, header: list[str], name: Callable[[str], str]) -> dict[str, int]:
    """The position of each column that has a heading, from left to right."""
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
    return dict(sorted(columns.items(), key=lambda item: item[1]))


def _sheet(
    path: Path, worksheet: Worksheet, block: Block, place: str, name: Callable[[str], str], asked: Collection[str]
) -> Sheet:
    top, header = block.header
    columns = _columns(path, top, header, name)
    hidden = frozenset(column for column, index in columns.items() if index + 1 in worksheet.hidden_columns)
    unseen = [columns[column] for column in hidden if column in asked]
    first, width = min(columns.values()), len(header)
    unheaded = sorted(set(range(min(width, MAX_COLUMNS))) - set(columns.values()))
    rows = []
    for number, cells in block.body:
        cells += [""] * (width - len(cells))
        named = {column: cells[index] for column, index in columns.items()}
        is_hidden = worksheet.hides(number) or (bool(unseen) and any(cells[index] for index in unseen))
        loose = tuple(cells[index] for index in unheaded if cells[index]) if unheaded else ()
        overflow = tuple(filter(None, cells[width:]))
        rows.append(Row(number, named, overflow, cells[first - 1] if first else "", is_hidden, loose))
    asides = [
        Note("", "column", within(place, header[index] or f"number {index + 1}"), None, "no word heads it")
        for index in unheaded
        if any(cells[index] for _, cells in block.body)
    ]
    asides += [Note("", "row", within(place, number), *reading) for number, *reading in block.other_rows()]
    if worksheet.name:
        asides.append(Note("", "sheet", worksheet.name, "a table", worksheet.concealed or None))
    return Sheet(
        path,
        {column: header[index] for column, index in columns.items()},
        rows,
        [cells for _, cells in block.title],
        place,
        frozenset(column for column in columns if column in asked),
        hidden,
        any(worksheet.hides(number) for number, _ in block.title),
        asides=asides,
        label_column=within(place, (header[first - 1] if first else "") or f"number {first}"),
    )


def _lacking(block: Block) -> str:
    return "has no column headed " + "; ".join(" or ".join(need) for need in block.missing)


def _blocks(
    path: Path, name: Callable[[str], str], wanted: list[Collection[str]], asked: Collection[str]
) -> list[tuple[Worksheet, list[Block]]]:
    """Each worksheet with its blocks. Of a text file, the reading under the first separator that gives a header."""
    content = read_bytes(path)
    if workbook := is_workbook(content):
        worksheets = read_worksheets(path, content)
    else:
        lines = list(islice(io.StringIO(decode(content), newline=None), MAX_ROWS + 1))
        worksheets = [Worksheet("", read_records(path, lines, separator)) for separator in SEPARATORS]
    found = []
    for worksheet in worksheets:
        if blocks := split_blocks(_filled(path, worksheet.lines), name, wanted, asked):
            if not workbook and not blocks[0].missing:
                return [(worksheet, blocks)]
            found.append((worksheet, blocks))
    if all(blocks[0].missing for _, blocks in found):
        nearest = min((blocks[0] for _, blocks in found), key=lambda block: len(block.missing), default=None)
        raise NoHeaderError(path, _lacking(nearest) if nearest else "is empty")
    return found


def _worksheet_tables(path: Path, required: Required, aliases: Mapping[str, Iterable[str]] | None) -> list[list[Sheet]]:
    """The tables of each worksheet that has any. The first table also accounts for what is in none."""
    keys = {alias: key for key, others in (aliases or {}).items() for alias in (key, *others)}
    exact = {alias.lower(): key for alias, key in keys.items()}
    known = {column_name(alias): key for alias, key in keys.items()}
    wanted: list[Collection[str]] = [(need,) if isinstance(need, str) else need for need in required]
    asked = {*exact.values(), *(column for need in wanted for column in need)}

    @cache
    def name(heading: str) -> str:
        without_note = column_name(heading.partition("(")[0])
        key = exact.get(heading.lower()) or known.get(column_name(heading)) or known.get(without_note)
        return key or column_name(heading)

    found = _blocks(path, name, wanted, asked)
    others = [(worksheet, blocks[0]) for worksheet, blocks in found if blocks[0].missing]
    unread = [(block, Note("", "sheet", worksheet.name, None, f"it {_lacking(block)}")) for worksheet, block in others]
    cover = [remark for worksheet, block in others if not worksheet.concealed for remark in block.remarks()]
    tables = []
    for worksheet, blocks in (each for each in found if not each[1][0].missing):
        if len(blocks) > MAX_TABLES:
            raise InputError(
                path, f"is over the limit of {MAX_TABLES:,} tables in a sheet", blocks[MAX_TABLES].header[0]
            )
        remarks = frozenset([worksheet.name, *cover, *(remark for block in blocks for remark in block.remarks())])
        sheets = []
        for block in blocks:
            parts = [f"sheet {worksheet.name!r}"] * (len(found) > 1)
            place = ", ".join(parts + [f"table at row {block.header[0]}"] * (len(blocks) > 1))
            if block.missing:
                reason = f"it {_lacking(block)}, so the rows under it ({len(block.body):,}) were not read"
                unread.append((block, Note("", "table", place, None, reason)))
            else:
                sheets.append(replace(_sheet(path, worksheet, block, place, name, asked), remarks=remarks))
        tables.append(sheets)
    tables[0][0].asides.extend(note for _, note in unread)
    tables[0][0].near_misses.extend(
        note for block, note in unread if note.part == "table" or len(block.missing) == 1 < len(wanted)
    )
    return tables


def read_sheets(path: Path, required: Required, aliases: Mapping[str, Iterable[str]] | None = None) -> list[Sheet]:
    """Read each table that has the required columns, in any worksheet, and each under its own header.

    A column's name is the key of `aliases` that its heading matches (`Votes (n)` matches `votes`), or else
    `column_name(heading)`. A tuple in `required` asks for any one of its names.
    """
    return [sheet for sheets in _worksheet_tables(path, required, aliases) for sheet in sheets]


def read_sheet(path: Path, required: Required, aliases: Mapping[str, Iterable[str]] | None = None) -> Sheet:
    """Read a file that has the columns in one worksheet, with its tables joined; see `read_sheets`."""
    sheets, *others = _worksheet_tables(path, required, aliases)
    if others:
        raise InputError(path, f"has {len(others) + 1} worksheets with these columns; keep one")
    headings = {column: heading for sheet in sheets for column, heading in sheet.headings.items()}
    if len(sheets) == 1:
        return sheets[0]
    return replace(
        sheets[0],
        headings=headings,
        rows=[row._replace(cells=dict.fromkeys(headings, "") | row.cells) for sheet in sheets for row in sheet.rows],
        place="",
        named=frozenset(column for sheet in sheets for column in sheet.named),
        hidden_columns=frozenset(column for sheet in sheets for column in sheet.hidden_columns),
        asides=[note for sheet in sheets for note in sheet.asides],
    )
