"""The polls on a saved Wikipedia page. Every row of a poll table is accepted, seen to be no poll, or rejected."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from forecast_platform.domain.names import fold
from forecast_platform.domain.parties import OTHER
from forecast_platform.sources.polls import sections
from forecast_platform.sources.polls.dates import last_day, page_orders
from forecast_platform.sources.polls.layout import Layout, read_layout, slot
from forecast_platform.sources.polls.markup import Cell, Table, read_tables, revision_of, text_of, texts_of
from forecast_platform.sources.polls.parties import Parties
from forecast_platform.sources.polls.poll import Poll, Reading, Reject
from forecast_platform.sources.polls.rows import parse_region, read_poll
from forecast_platform.sources.polls.shares import COUNT, check_total, read_shares
from forecast_platform.sources.polls.vocabulary import ROLES, meaning

Row = list[Cell | None]

_ELECTION = re.compile(r"\d{4}\b.*\belections?\b.*|elections? (\d{4}|results?)\b.*|(.* )?election|(final )?results?")
_FIGURE = re.compile(r"[<~]? ?[\d.,]+ ?%?")
_ROWS_TO_JUDGE_PARTIES = 50


def read_page(path: Path, markup: str, source: str, parties: Parties) -> Reading:
    """Read the vote-intention tables of a Canadian page, or every table that has the named parties."""
    tables = read_tables(path, markup, lambda labels: not parties.canadian or sections.may_hold_polls(labels))
    layouts = [(table, read_layout(table.grid)) for table in tables]
    orders = page_orders(
        text_of(slot(row, layout.roles["end_date"]))
        for table, layout in layouts
        if layout.lists_polls
        for row in table.grid
    )
    reading, revision = Reading(), revision_of(markup)
    for table, layout in layouts:
        try:
            columns = _party_columns(table, layout, parties)
        except ValueError as error:
            if _looks_like_polls(table, layout, parties):
                reason = f"the table under {sections.title_of(table)!r} {error}"
                rows = [row for row in table.grid[layout.header_rows :] if len(set(row)) > 3]
                reading.rejects += [Reject(source, None, _row_text(row), reason) for row in rows]
                reading.unread_tables += [] if sections.is_regional(table) else [reason]
            continue
        reading.tables += 1
        date = partial(last_day, orders=orders, year=sections.year_of(table))
        for row, result in _read_rows(table, layout, columns, parties, date):
            if isinstance(result, Poll):
                result.source, result.revision, result.wikipedia = source, revision, True
                reading.polls.append(result)
            else:
                reading.rejects.append(Reject(source, None, _row_text(row), result))
    return reading


def _row_text(row: Row) -> str:
    return " | ".join(map(text_of, dict.fromkeys(row)))


def _party_columns(table: Table, layout: Layout, parties: Parties) -> dict[int, str]:
    """The party of each column, or ValueError with the reason that the table cannot be read."""
    columns = layout.party_columns(parties, table.grid[layout.header_rows :])
    if not layout.lists_polls:
        raise ValueError("has no column headed firm, or none headed date")
    if parties.canadian and sections.region_of(table) is None and "region" not in layout.roles:
        raise ValueError("is not in a section of national or regional polls")
    return columns


def _looks_like_polls(table: Table, layout: Layout, parties: Parties) -> bool:
    found = {party for texts in layout.headings.values() for party in map(parties.party, texts) if party}
    if not parties.canadian:
        return layout.lists_polls and len(found) == len(parties.named)
    return (len(found) > 1 and bool(layout.roles)) or (layout.lists_polls and bool(sections.region_of(table)))


def _read_rows(
    table: Table, layout: Layout, columns: dict[int, str], parties: Parties, date: Callable[[str], dt.date | None]
) -> Iterator[tuple[Row, Poll | str]]:
    """Each row that is meant as a poll, with the poll or the reason that it is none."""
    grid, canadian = table.grid, parties.canadian
    section = sections.region_of(table) or sections.title_of(table)
    for index in range(layout.header_rows, len(grid)):
        row = grid[index]
        texts = texts_of(row, [*layout.roles.values(), *columns])
        cells, figures = dict(zip(layout.roles, texts, strict=False)), texts[len(layout.roles) :]
        kind = _kind(cells["firm"])
        if kind == "header":
            with suppress(ValueError):
                if (repeated := read_layout([row])).lists_polls and repeated.headings != layout.headings:
                    columns = repeated.party_columns(parties, grid[index : index + _ROWS_TO_JUDGE_PARTIES])
                    layout = repeated
        elif kind == "poll" and _is_meant_as_poll(row, cells, figures, layout):
            try:
                if canadian and _same_respondents(row, grid[index - 1], layout):
                    raise ValueError("a second question put to the respondents of the row above")
                undecided = cells.get("undecided", "") if canadian else ""
                shares = read_shares(_share_cells(row, figures, columns, layout), undecided)
                region = parse_region(cells["region"]) if canadian and "region" in cells else section
                poll = read_poll(cells, region, shares, date)
                check_total(shares, whole=canadian)
                poll.row_text = " | ".join(texts)
                yield row, poll
            except ValueError as error:
                yield row, str(error)


@lru_cache(maxsize=4096)
def _kind(firm: str) -> str:
    return "header" if meaning(firm, ROLES) == "firm" else "election" if _ELECTION.fullmatch(fold(firm)) else "poll"


def _is_meant_as_poll(row: Row, cells: dict[str, str], figures: list[str], layout: Layout) -> bool:
    """False for events and rules, which have no figures and few cells of their own."""
    own = len(set(row))
    if cells["firm"] and cells["end_date"] and own > max(3, layout.width / 2):
        return True
    return own > 2 and any(map(_FIGURE.fullmatch, figures))


def _same_respondents(row: Row, above: Row, layout: Layout) -> bool:
    for role in ("firm", "end_date", "sample_size"):
        if role not in layout.roles or slot(row, layout.roles[role]) is not slot(above, layout.roles[role]):
            return False
    return True


def _share_cells(row: Row, figures: list[str], columns: dict[int, str], layout: Layout) -> list[tuple[str, str]]:
    """Each party's cell. A figure that spans several parties is theirs together, which only `Others` can hold."""
    if len(row) > layout.width and any(
        text_of(cell) for cell in row[layout.width :] if cell not in row[: layout.width]
    ):
        raise ValueError("more cells than headings")
    if count := "," in "".join(figures) and next(filter(COUNT.fullmatch, figures), None):
        raise ValueError(f"{count!r} is a count, not a share")
    if len(set(row)) == len(row):
        return list(zip(columns.values(), figures, strict=True))
    slots = Counter(slot(row, column) for column in layout.headings)
    others = {slot(row, column): column for column, party in columns.items() if party == OTHER}
    cells = []
    for (column, party), text in zip(columns.items(), figures, strict=True):
        cell = slot(row, column)
        shared = slots[cell] > 1
        if shared and _FIGURE.fullmatch(text) and cell not in others:
            raise ValueError(f"{party} shares one figure, {text!r}, with another column")
        if not shared or (_FIGURE.fullmatch(text) and column == others[cell]):
            cells.append((party, text))
    return cells
