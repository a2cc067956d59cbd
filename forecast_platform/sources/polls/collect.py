"""Every poll of a home, from Wikipedia's pages and from files, each counted once."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.home import Home
from forecast_platform.domain.tables import Frames, conform
from forecast_platform.sources.notes import private_inputs, reading_notes
from forecast_platform.sources.polls.cycles import placed
from forecast_platform.sources.polls.edits import apply_edits, drop, edit_files
from forecast_platform.sources.polls.files import read_poll_file, source_files
from forecast_platform.sources.polls.firms import Firms
from forecast_platform.sources.polls.frames import poll_frames
from forecast_platform.sources.polls.identity import count_once, identify, in_order
from forecast_platform.sources.polls.markup import read_markup, revision_of
from forecast_platform.sources.polls.pages import page_files, read_election_page
from forecast_platform.sources.polls.parties import Parties
from forecast_platform.sources.polls.poll import Reject


def poll_files(data: Path, home: Home) -> list[Path]:
    """Every file that `collect_polls` reads."""
    return page_files(data) + [file.path for file in source_files(data / "polls", home.polls)] + edit_files(home)


def collect_polls(
    data: Path,
    home: Home,
    calendar: Calendar,
    drop_firms: Sequence[str],
    firm_aliases: Mapping[str, str],
    with_private: bool = True,
) -> Frames:
    """The polls and what became of each row. Without `with_private`, private rows are gone before any is compared."""
    rows, rejects, pages, notes = [], [], [], []
    for path in page_files(data):
        markup = read_markup(path)
        reading = read_election_page(path, markup, path.stem, calendar)
        rows += reading.polls
        rejects += reading.rejects
        notes += reading.notes
        pages.append(
            (f"wikipedia/{path.name}", path.stem, revision_of(markup), len(reading.polls), len(reading.rejects))
        )
    parties = Parties.of(calendar)
    for file in source_files(data / "polls", home.polls):
        reading = placed(read_poll_file(file.path, file.source, parties), calendar)
        for poll in reading.polls:
            poll.private = file.private if poll.private is None else poll.private
        rows += [poll for poll in reading.polls if with_private or not poll.private]
        rejects += reading.rejects
        notes += reading.notes
    private = private_inputs("polls", (poll.source for poll in rows if poll.private))

    firms = Firms(firm_aliases)
    polls, repeats = count_once(in_order(rows, firms))
    identify(polls)
    rejects += repeats
    polling = {poll.firm for poll in polls}
    unknown = [name for name in drop_firms if firms.name(name) not in polling]
    rejects += [Reject(f"home/{home.settings.name}", None, name, "drop_firms names no firm") for name in unknown]
    edited = apply_edits(polls, home, calendar, firms)
    rejects += edited.rejects
    notes += edited.notes
    polls, dropped = drop(edited.polls, drop_firms, firms)
    poll_pages = pd.DataFrame(pages, columns=["source", "election", "revision", "accepted", "rejected"])
    return poll_frames(polls, rejects + dropped) | conform(
        poll_pages=poll_pages, reading_notes=reading_notes(notes), private_inputs=private
    )
