"""Crosstab files: vote shares within groups. Their rows are checked as polls are, but may leave parties out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.home import Home
from forecast_platform.domain.regions import NATIONAL
from forecast_platform.domain.tables import TABLES, Frames, conform
from forecast_platform.sources.notes import private_inputs, reading_notes
from forecast_platform.sources.polls.cycles import place
from forecast_platform.sources.polls.files import DATE, SourceFile, read_either_way, sheet_polls, source_files
from forecast_platform.sources.polls.firms import Firms
from forecast_platform.sources.polls.frames import reject_frame
from forecast_platform.sources.polls.groups import parse_group
from forecast_platform.sources.polls.identity import RETYPING, name_of, within_fieldwork
from forecast_platform.sources.polls.parties import Parties
from forecast_platform.sources.polls.poll import Poll, Reject
from forecast_platform.sources.polls.vocabulary import REGION_LABELS, VOCABULARY
from forecast_platform.sources.spreadsheet import Row

_GROUPS_ACROSS = [("CA", "ON", "female"), ("QC", "male", "18_24", "18_29", "18_34")]


class Line(NamedTuple):
    """One group's shares."""

    poll: Poll
    dimension: str
    category: str


def crosstab_files(data: Path, home: Home) -> list[Path]:
    """Every file that `collect_crosstabs` reads."""
    return [file.path for file in source_files(data / "crosstabs", home.crosstabs)]


def _group(row: Row) -> tuple[str, str]:
    return parse_group(row.get("group"), row.get("dimension"))


def _region(row: Row) -> str:
    dimension, category = _group(row)
    return category.split("*")[0] if dimension.startswith("region") else NATIONAL


def _read(file: SourceFile, calendar: Calendar) -> Iterator[Line | Reject]:
    groups = REGION_LABELS | VOCABULARY["groups"]["gender"]
    for sheet in read_either_way(file.path, ["firm", DATE, "group"], _GROUPS_ACROSS, "group", groups):
        for row, poll in sheet_polls(sheet, file.source, Parties.of(calendar), _region, whole=False):
            if isinstance(poll, Reject):
                yield poll
                continue
            poll.private = file.private if poll.private is None else poll.private
            try:
                place(poll, calendar)
                yield Line(poll, *_group(row))
            except ValueError as error:
                yield poll.rejected(str(error))


def _sized(lines: list[Line]) -> None:
    """Spread a poll's sample size over its lines in one file, where only one of them gives it."""
    sizes = {}
    for poll, dimension, _ in lines:
        if size := poll.poll_sample_size or (dimension == "all" and poll.sample_size):
            sizes[poll.source, poll.firm, poll.stated_date] = size
    for poll, _, _ in lines:
        poll.poll_sample_size = poll.poll_sample_size or sizes.get((poll.source, poll.firm, poll.stated_date))


def _first_line(poll: Poll, earlier: list[Poll]) -> Poll:
    """The first line of the same poll, in any file; `earlier` holds those of the firm's polls of this size."""
    for first in reversed(earlier[-12:]):
        if first.stated_date == poll.stated_date or (first.source != poll.source and within_fieldwork(first, poll)):
            return first
    earlier.append(poll)
    return poll


def collect_crosstabs(
    data: Path,
    home: Home,
    calendar: Calendar,
    drop_firms: Sequence[str],
    firm_aliases: Mapping[str, str],
    with_private: bool = True,
) -> Frames:
    """`crosstabs` and `crosstab_rejects`. A cell given twice counts once, as it was first known."""
    results = [result for file in source_files(data / "crosstabs", home.crosstabs) for result in _read(file, calendar)]
    rejects = [result for result in results if isinstance(result, Reject)]
    lines = [result for result in results if isinstance(result, Line) and (with_private or not result.poll.private)]
    private = private_inputs("crosstabs", (line.poll.source for line in lines if line.poll.private))
    lines.sort(key=lambda line: (line.poll.known_date, line.poll.private, line.poll.stated_date))
    firms = Firms(firm_aliases)
    for line in lines:
        line.poll.firm = firms.name(line.poll.firm)
    dropped = {firms.name(name) for name in drop_firms}
    _sized(lines)
    series: dict[tuple[str, int], list[Poll]] = defaultdict(list)
    cells: dict[tuple[str, ...], float] = {}
    rows = []
    for poll, dimension, category in lines:
        if poll.firm in dropped or not poll.poll_sample_size:
            rejects.append(
                poll.rejected(f"{poll.firm} is in drop_firms" if poll.firm in dropped else "no poll_sample_size")
            )
            continue
        first = _first_line(poll, series[poll.firm, poll.poll_sample_size])
        group = (f"{name_of(first)}-n{poll.poll_sample_size}", dimension, category)
        if any(abs(cells.get((*group, party), share) - share) > RETYPING for party, share in poll.shares.items()):
            rejects.append(poll.rejected("this group is given earlier with other figures, and those are used"))
            continue
        for party, share in poll.shares.items():
            if (*group, party) not in cells:
                cells[*group, party] = share
                about = (group[0], poll.firm, first.end_date, poll.known_date, poll.poll_sample_size)
                rows.append((*about, dimension, category, party, round(share / 100, 8), poll.source, poll.private))
    table = TABLES["crosstabs"]
    crosstabs = pd.DataFrame(rows, columns=[column.name for column in table.columns]).sort_values(list(table.key))
    return conform(
        crosstabs=crosstabs,
        crosstab_rejects=reject_frame(rejects),
        reading_notes=reading_notes([]),
        private_inputs=private,
    )
