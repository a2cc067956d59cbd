"""A pollster's table, with groups across the top and parties down the side, turned into one row per group."""

import re

from forecast_platform.domain.errors import InputError
from forecast_platform.sources.polls.vocabulary import ROLES, meaning
from forecast_platform.sources.spreadsheet import Row, Sheet, column_name

_FILE_NAME = re.compile(r"(\d{4}-\d\d-\d\d)[-_ ]+(.+)|(.+?)[-_ ]+(\d{4}-\d\d-\d\d)")
_NOT_GROUPS = frozenset({"note", "notes", "remarks", "comment", "comments", "change", "source"})
_OF_THE_POLL = ("firm", "end_date", "mid_date", "published", "poll_sample_size", "mode", "private")


def _labelled(lines: list[list[str]]) -> dict[str, str]:
    """What lines such as `firm,Léger` or `Date: 2026-10-21` say about the poll."""
    details = {}
    for line in lines:
        cells = [cell for cell in line if cell]
        label, *values = cells if len(cells) > 1 else [part.strip() for part in "".join(cells).split(":", 1)]
        if ":" in label.rstrip(":"):
            label, first = label.split(":", 1)
            values = [", ".join([first.strip(), *values])]
        if values and (role := meaning(label, ROLES)):
            details["poll_sample_size" if role == "sample_size" else role] = values[0]
    return details


def _details(sheet: Sheet, given: dict[str, str]) -> dict[str, str]:
    details = _labelled(sheet.title) | {role: cell for role, cell in given.items() if cell}
    if named := _FILE_NAME.fullmatch(sheet.path.stem):
        details.setdefault("firm", (named[2] or named[3]).replace("_", " "))
        if "mid_date" not in details:
            details.setdefault("end_date", named[1] or named[4])
    if "firm" not in details or not details.keys() & {"end_date", "mid_date"}:
        raise InputError(
            sheet.path,
            "has groups across the top, but no firm or date: add firm and end_date as columns or as lines above "
            "the table, or name the file like 2026-10-21_firm.csv",
        )
    return details


def turn(sheet: Sheet, group: str) -> Sheet:
    """The same table with a row for each heading, which goes in the column `group`."""
    others = [column for column in sheet.headings if column not in _OF_THE_POLL]
    side = "party" if "party" in others else None if any(row.label for row in sheet.rows) else others[0]
    others = [column for column in others if _NOT_GROUPS.isdisjoint(column.split("_"))]
    polls: dict[tuple[str, ...], list[Row]] = {}
    key: tuple[str, ...] = ()
    for row in sheet.rows:
        if not (row.get(side) if side else row.label):
            continue
        given = tuple(map(row.get, _OF_THE_POLL))
        key = given if any(given) or not key else key
        polls.setdefault(key, []).append(row)
    headings = {group: group}
    rows = []
    for key, lines in polls.items():
        details = dict(zip(_OF_THE_POLL, key, strict=True))
        figures: dict[str, Row] = {}
        for line in lines:
            label = line.get(side) if side else line.label
            name = meaning(label, ROLES) or column_name(label)
            cells = [line.get(column) for column in others if column != side]
            with sheet.reading(line):
                if name in _OF_THE_POLL:
                    details[name] = next(filter(None, cells), "")
                elif name in figures and any(cells):
                    raise ValueError(f"{label!r} comes twice in one poll")
                elif name and any(cells):
                    figures[name], headings[name] = line, label
        details = _details(sheet, details)
        for column in others:
            if column != side and (cells_of := {name: line.get(column) for name, line in figures.items()}):
                heading = sheet.headings[column]
                size = re.search(r"\( ?n ?= ?([\d,. ]+)\)", heading, re.IGNORECASE)
                stated = {group: heading} | ({"sample_size": size[1]} if size else {})
                rows += [Row(lines[0].number, details | stated | cells_of)] * any(cells_of.values())
    return Sheet(sheet.path, headings, rows, [])
