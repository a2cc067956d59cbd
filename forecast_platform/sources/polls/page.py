"""The polls on a saved Wikipedia page. Every row of a poll table is accepted, seen to be no poll, or rejected."""

import datetime as dt
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from forecast_platform.domain.names import fold
from forecast_platform.domain.parties import OTHER
from forecast_platform.sources.polls import sections
from forecast_platform.sources.polls.dates import last_day, page_orders
from forecast_platform.sources.polls.layout import Layout, read_layout, slot
from forecast_platform.sources.polls.markup import Cell, Table, read_tables, revision_of, text_of
from forecast_platform.sources.polls.parties import Parties
from forecast_platform.sources.polls.poll import Poll, Reading, Reject
from forecast_platform.sources.polls.rows import parse_region, read_poll
from forecast_platform.sources.polls.shares import COUNT, check_total, read_shares
from forecast_platform.sources.polls.vocabulary import ROLES, meaning

Row = list[Cell | None]

_ELECTION = re.compile(r"\d{4}\b.*\belections?\b.*|elections? (\d{4}|results?)\b.*|(.* )?election|(final )?results?")
_FIGURE = re.compile(r"[<~]? ?[\d.,]+ ?%?")


def read_page(path: Path, markup: str, source: str, parties: Parties) -> Reading:
    """Read the vote-intention tables of a Canadian page, or every table that has the named parties."""
    tables = [
        (table, read_layout(table.grid))
        for table in read_tables(path, markup)
        if not (parties.canadian and sections.is_ignored(table))
    ]
    orders = page_orders(
        text_of(slot(row, layout.roles["end_date"]))
        for table, layout in tables
        if layout.lists_polls
        for row in table.grid
    )
    reading = Reading()
    for table, layout in tables:
        _read_table(table, layout, parties, partial(last_day, orders=orders, year=sections.year_of(table)), reading)
    revision = revision_of(markup)
    for poll in reading.polls:
        poll.source, poll.revision, poll.wikipedia = source, revision, True
    reading.rejects = [reject._replace(source=source) for reject in reading.rejects]
    return reading


def _row_text(row: Row) -> str:
    return " | ".join(map(text_of, dict.fromkeys(row)))


def _read_table(
    table: Table, layout: Layout, parties: Parties, date: Callable[[str], dt.date | None], reading: Reading
) -> None:
    body = table.grid[layout.header_rows :]
    region = sections.region_of(table)
    try:
        columns = layout.party_columns(parties, body)
        if not layout.lists_polls:
            raise ValueError("has no column headed firm, or none headed date")
        if parties.canadian and region is None and "region" not in layout.roles:
            raise ValueError("is not in a section of national or regional polls")
    except ValueError as error:
        found = {party for texts in layout.headings.values() for party in map(parties.party, texts) if party}
        if parties.canadian:
            like_polls = len(found) + 2 * layout.lists_polls * bool(region) > 1 and bool(layout.roles)
        else:
            like_polls = len(found) == len(parties.named) and layout.lists_polls
        if like_polls:
            reason = f"the table under {sections.title_of(table)!r} {error}"
            reading.rejects += [Reject("", None, _row_text(row), reason) for row in body if len(set(row)) > 3]
            reading.unread_tables += [] if sections.is_regional(table) else [reason]
        return
    reading.tables += 1
    above: Row = []
    for index, row in enumerate(body):
        cells = {role: text_of(slot(row, column)) for role, column in layout.roles.items()}
        if meaning(cells["firm"], ROLES) == "firm":
            with suppress(ValueError):
                if (repeated := read_layout([row])).lists_polls:
                    columns, layout = repeated.party_columns(parties, body[index : index + 50]), repeated
        elif not _is_election(cells["firm"]) and _has_figures(row, layout, columns):
            try:
                if parties.canadian and _same_respondents(row, above, layout):
                    raise ValueError("a second question put to the respondents of the row above")
                place = parse_region(cells["region"]) if parties.canadian and "region" in cells else region
                if not parties.canadian:
                    cells.pop("undecided", None)
                poll = _poll(row, layout, columns, cells, place or sections.title_of(table), date)
                check_total(poll.shares, whole=parties.canadian)
                reading.polls.append(poll)
            except ValueError as error:
                reading.rejects.append(Reject("", None, _row_text(row), str(error)))
        above = row


@lru_cache(maxsize=4096)
def _is_election(firm: str) -> bool:
    return _ELECTION.fullmatch(fold(firm)) is not None


def _has_figures(row: Row, layout: Layout, columns: dict[int, str]) -> bool:
    """False for events and rules. A row with a firm, a date and cells of its own counts, so that it gets a reason."""
    if any(_FIGURE.fullmatch(text_of(slot(row, column))) for column in columns) and len(set(row)) > 2:
        return True
    firm, date = slot(row, layout.roles["firm"]), slot(row, layout.roles["end_date"])
    return bool(text_of(firm) and text_of(date)) and len(set(row)) > max(3, layout.width / 2)


def _same_respondents(row: Row, above: Row, layout: Layout) -> bool:
    columns = [layout.roles.get(role) for role in ("firm", "end_date", "sample_size")]
    return bool(above) and all(column is not None and slot(row, column) is slot(above, column) for column in columns)


def _share_cells(row: Row, columns: dict[int, str], layout: Layout) -> Iterator[tuple[str, str]]:
    """Each party's cell. A figure that spans several parties is theirs together, which only `Others` can hold."""
    for column, party in columns.items():
        cell = slot(row, column)
        text = text_of(cell)
        if text and cell is not None and cell.get("colspan"):
            covered = [other for other in layout.headings if slot(row, other) is cell]
            if len(covered) > 1:
                others = [other for other in covered if columns.get(other) == OTHER]
                if _FIGURE.fullmatch(text) and not others:
                    raise ValueError(f"{party} shares one figure, {text!r}, with another column")
                if not _FIGURE.fullmatch(text) or column != others[0]:
                    continue
        if "," in text and COUNT.fullmatch(text):
            raise ValueError(f"{party}: {text!r} is a count, not a share")
        yield party, text


def _poll(
    row: Row,
    layout: Layout,
    columns: dict[int, str],
    cells: dict[str, str],
    region: str,
    date: Callable[[str], dt.date | None],
) -> Poll:
    if any(text_of(cell) for cell in row[layout.width :] if cell is not row[layout.width - 1]):
        raise ValueError("more cells than headings")
    texts = list(_share_cells(row, columns, layout))
    poll = read_poll(cells, region, read_shares(texts, cells.get("undecided", "")), date)
    poll.row_text = " | ".join([*cells.values(), *(text for _, text in texts)])
    return poll
