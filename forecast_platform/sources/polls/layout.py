"""Matching a page table's columns by their headings."""

from dataclasses import dataclass

from forecast_platform.sources.polls.markup import Cell, Grid, text_of
from forecast_platform.sources.polls.parties import Parties
from forecast_platform.sources.polls.vocabulary import ROLES, meaning
from forecast_platform.sources.spreadsheet import MAX_COLUMNS

MAX_HEADER_ROWS = 6
_PAGE_ROLES = ("firm", "end_date", "region", "sample_size", "mode", "undecided")


@dataclass(frozen=True)
class Layout:
    """Where a table keeps what. `roles` are named as the columns of a poll file."""

    roles: dict[str, int]
    headings: dict[int, list[str]]
    """Of the columns that have no role."""
    width: int
    header_rows: int

    @property
    def lists_polls(self) -> bool:
        return "firm" in self.roles and "end_date" in self.roles

    def party_columns(self, parties: Parties, body: Grid) -> dict[int, str]:
        return parties.columns(self.headings, lambda column: [text_of(slot(row, column)) for row in body])


def slot(row: list[Cell | None], column: int) -> Cell | None:
    """The cell in a column, of a row that may stop short."""
    return row[column] if column < len(row) else None


def _header_rows(grid: Grid) -> int:
    """The leading rows with no figures: a title, the headings, then party names or colours."""
    found = False
    for count, row in enumerate(grid[:MAX_HEADER_ROWS]):
        own = [cell for cell in dict.fromkeys(row) if cell is not None and (not count or cell not in grid[count - 1])]
        if found and any(cell.tag == "td" and any(map(str.isdigit, text_of(cell))) for cell in own):
            return count
        if found and len(own) < len(row) / 2 and len(own) == len(set(row)):
            return count
        found = found or len(own) > 2
    return min(len(grid), MAX_HEADER_ROWS)


def read_layout(grid: Grid) -> Layout:
    """The layout that a table's first rows declare."""
    header = grid[: _header_rows(grid)]
    rows = [row for row in header if len(set(row)) > 1]
    width = min(max(map(len, rows), default=0), MAX_COLUMNS)
    roles: dict[str, int] = {}
    headings = {}
    previous: list[Cell | None] = []
    for column in range(width):
        cells = [slot(row, column) for row in rows]
        if cells != previous:
            texts = [text for cell in dict.fromkeys(cells) if (text := text_of(cell))]
            role = next((role for text in texts if (role := meaning(text, ROLES))), None)
            if role == "riding":
                roles["region"] = column
            elif role is None:
                headings[column] = texts
            elif role in _PAGE_ROLES:
                roles.setdefault(role, column)
        previous = cells
    return Layout(roles, headings, width, len(header))
