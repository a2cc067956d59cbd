"""What a table is about, judged by the headings above it.

Seat, leader and hypothetical tables have the same columns as polls, so only a section known to hold vote intentions is
read. One that is neither known nor ignored has its rows listed as rejects.
"""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from forecast_platform.domain.names import fold
from forecast_platform.domain.regions import NATIONAL
from forecast_platform.sources.polls.markup import Table
from forecast_platform.sources.polls.vocabulary import region_named

PAGE_WORDS = tomllib.loads(Path(__file__).with_name("page_words.toml").read_text(encoding="utf-8"))
_NATIONAL, _REGIONAL, _IGNORED = (
    frozenset(PAGE_WORDS["sections"][kind].split()) for kind in ("national", "regional", "ignored")
)
_FILLERS = re.compile(r"\b(polls?|polling|opinion|results?|in|only)\b")


def _words(*texts: str) -> set[str]:
    return {word for word in fold(" ".join(texts)).split() if not word[0].isdigit()}


def may_hold_polls(labels: Sequence[str]) -> bool:
    """False if a table's headings or caption show it to be about something other than the vote as it stands."""
    return _IGNORED.isdisjoint(_words(*labels))


def is_regional(table: Table) -> bool:
    return not _REGIONAL.isdisjoint(_words(*table.headings))


def region_of(table: Table) -> str | None:
    """The region that the section covers, or None if a heading says something else or nothing names one."""
    region = None if is_regional(table) else NATIONAL
    for heading in table.headings:
        if not _words(heading) <= _NATIONAL | _REGIONAL:
            region = region_named(_FILLERS.sub("", fold(heading)))
            if region is None:
                return None
    return region if may_hold_polls([*table.headings, table.caption]) else None


def year_of(table: Table) -> int | None:
    """The year of the nearest heading that names just one, unless that is an election's."""
    for heading in reversed(table.headings):
        if len(years := re.findall(r"\b(?:19|20)\d\d\b", heading)) == 1 and "election" not in _words(heading):
            return int(years[0])
    return None


def title_of(table: Table) -> str:
    return " > ".join(table.headings) or table.caption or "top of the page"
