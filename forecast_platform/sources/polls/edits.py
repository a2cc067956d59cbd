"""The user's corrections and exclusions. They are applied to every reading, so no scrape undoes them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.errors import InputError
from forecast_platform.domain.regions import NATIONAL
from forecast_platform.sources.polls.cycles import place
from forecast_platform.sources.polls.firms import Firms
from forecast_platform.sources.polls.parties import Parties
from forecast_platform.sources.polls.poll import Poll, Reject
from forecast_platform.sources.polls.rows import parse_mode, parse_region, parse_sample
from forecast_platform.sources.polls.shares import check_total, read_shares
from forecast_platform.sources.polls.vocabulary import COLUMNS
from forecast_platform.sources.spreadsheet import Row, Sheet, read_sheet

EDITS_FILE = "poll_edits.csv"
_COLUMNS = {name: COLUMNS[name] for name in ("firm", "end_date", "region", "sample_size", "mode")} | {
    "action": [],
    "poll_id": [],
    "new_end_date": [],
    "note": ["notes", "reason", "comment"],
}


def drop(polls: list[Poll], names: Sequence[str], firms: Firms) -> tuple[list[Poll], list[Reject]]:
    """Leave out the polls of these firms, under any spelling."""
    dropped = {firms.name(name) for name in names}
    rejects = [poll.rejected(f"{poll.firm} is in drop_firms") for poll in polls if poll.firm in dropped]
    return [poll for poll in polls if poll.firm not in dropped], rejects


def _correct(poll: Poll, sheet: Sheet, row: Row, columns: dict[str, str], calendar: Calendar) -> None:
    cells = [(party, row.get(column)) for column, party in columns.items() if row.get(column)]
    day = sheet.date(row, "new_end_date")
    if not (cells or day or row.get("sample_size") or row.get("mode")):
        raise ValueError("corrects nothing: give a share, sample_size, mode or new_end_date")
    given = {party for party, _ in cells}
    kept = [(party, str(share)) for party, share in poll.shares.items() if party not in given]
    poll.shares = read_shares(kept + cells)
    check_total(poll.shares, whole=True)
    poll.sample_size = parse_sample(row.get("sample_size")) or poll.sample_size
    poll.mode = parse_mode(row.get("mode")) or poll.mode
    if day:
        poll.end_date, poll.known_date, poll.mid_date = day, max(day, poll.published or day), None
    place(poll, calendar)
    poll.source = poll.source.removesuffix(" (corrected)") + " (corrected)"


def apply_edits(polls: list[Poll], path: Path, calendar: Calendar, firms: Firms) -> tuple[list[Poll], list[Reject]]:
    """Apply each row of the edits file. One that matches no poll is listed, since a page may drop a poll any time."""
    sheet = read_sheet(path, ["action", ("poll_id", "firm")], _COLUMNS)
    parties = Parties.of(calendar)
    columns = {}
    for column, heading in sheet.headings.items():
        if party := parties.party(heading):
            columns[column] = party
        elif column not in _COLUMNS:
            raise InputError(path, f"column {heading!r} is not a party or one of {', '.join(_COLUMNS)}")
    by_id = {poll.poll_id.lower(): [poll] for poll in polls}
    by_day = defaultdict(list)
    for poll in polls:
        for day in {poll.end_date, poll.stated_date}:
            by_day[poll.firm, day].append(poll)
    excluded: dict[str, Reject] = {}
    unmatched = []
    for row in sheet.rows:
        with sheet.reading(row):
            action = row.get("action").lower()
            if action not in ("correct", "exclude"):
                raise ValueError(f"action {row.get('action')!r} is neither correct nor exclude")
            if row.get("poll_id"):
                matches = by_id.get(row.get("poll_id").lower(), [])
            elif row.get("firm") and (end := sheet.date(row, "end_date")):
                region = parse_region(row.get("region") or NATIONAL)
                whole_release = action == "exclude" and not row.get("region")
                release = by_day[firms.name(row.get("firm")), end]
                matches = [poll for poll in release if poll.region == region or (whole_release and poll.breakdown)]
            else:
                raise ValueError("names no poll: give poll_id, or firm and end_date")
            if not matches:
                unmatched.append(Reject(f"home/{path.name}", row.number, row.text, "this edit matches no poll"))
            elif action == "exclude":
                reason = f"excluded by {path.name}, row {row.number}"
                excluded |= {poll.poll_id: poll.rejected(reason) for poll in matches}
            elif len(matches) > 1:
                raise ValueError(f"matches several polls: give poll_id {' or '.join(p.poll_id for p in matches)}")
            else:
                _correct(matches[0], sheet, row, columns, calendar)
    return [poll for poll in polls if poll.poll_id not in excluded], [*excluded.values(), *unmatched]
