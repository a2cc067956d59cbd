"""Which columns of a poll table are parties."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from statistics import fmean
from typing import Self, TypeVar

from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.names import fold
from forecast_platform.domain.parties import OTHER
from forecast_platform.sources.polls.shares import COUNT, MAX_TOTAL, parse_share
from forecast_platform.sources.polls.vocabulary import VOCABULARY, lookup, meaning, squash

Column = TypeVar("Column", bound=Hashable)

_NOT_PARTIES = frozenset(VOCABULARY["not_parties"].split())
_PARTY_NAME = re.compile(r"[A-Z]{2,6}|.*\b(?i:party|parti|independents?|ind[eé]pendants?)\b.*")
_FITTING_ROWS = 0.9
_MAIN_PARTIES = 3
_MINOR_SHARE = 10
"""Where one of the calendar's first parties is absent, a larger unknown column is probably it, misspelt."""


@dataclass(frozen=True)
class Parties:
    """The parties to read: the calendar's, or those that a user names for a table of any country."""

    labels: dict[str, str]
    named: tuple[str, ...] = ()

    @classmethod
    def of(cls, calendar: Calendar, named: Sequence[str] | None = None) -> Self:
        labels = {code: (party.name, *party.labels) for code, party in calendar.parties.items()}
        if not named:
            return cls(lookup(labels))
        other_labels = lookup({name: labels.get(name, ()) for name in named})
        return cls(other_labels | {squash(name): name for name in named}, tuple(named))

    @property
    def canadian(self) -> bool:
        """Whether the calendar's rules hold: its regions and cycles, and shares that add up."""
        return not self.named

    def party(self, heading: str) -> str | None:
        """The party of a heading, which may be bilingual (`Liberal/Libéral`) or end in `share`."""
        halves = {meaning(half, self.labels) for half in heading.split("/")}
        whole = meaning(re.sub(r"(?i)[ _](share|pct|percent)$", "", heading), self.labels)
        return whole or (halves.pop() if len(halves) == 1 else None)

    def columns(
        self, headings: Mapping[Column, Sequence[str]], cells: Callable[[Column], Sequence[str]]
    ) -> dict[Column, str]:
        """The party of each column that has one. `headings` are in the table's order, a column's top to bottom.

        Raises ValueError if the table lacks the parties, or has one twice.
        """
        found: dict[Column, str] = {}
        for column, texts in headings.items():
            if party := next(filter(None, map(self.party, texts)), None):
                if party in found.values() and party != OTHER:
                    raise ValueError(f"two columns are headed {party}")
                found[column] = party
        if missing := [name for name in self.named if name not in found.values()]:
            raise ValueError(f"has no column headed {', '.join(missing)}")
        if self.canadian:
            codes = list(dict.fromkeys(self.labels.values()))
            for column, texts in headings.items():
                if column not in found and (party := self._mentioned(" ".join(texts))) and party not in found.values():
                    found[column] = party
            if not set(found.values()) - {OTHER}:
                raise ValueError(f"has no party column, such as {', '.join(codes)}")
            absent = [code for code in codes[:_MAIN_PARTIES] if code not in found.values()]
            for column in _new_parties(headings, found, cells):
                if absent and max(_numbers(cells(column))) > _MINOR_SHARE:
                    raise ValueError(f"has no {absent[0]} column: if {headings[column][-1]!r} is it, head it so")
                found[column] = OTHER
        return found

    def _mentioned(self, heading: str) -> str | None:
        """The one party that a longer heading names, as in `Mark Carney's Liberal Party`."""
        words = fold(heading).split()
        runs = {"".join(words[start : start + length]) for start in range(len(words)) for length in (1, 2, 3)}
        named = {self.labels[run] for run in runs if run in self.labels} - {OTHER}
        return named.pop() if len(named) == 1 and _NOT_PARTIES.isdisjoint(words) else None


def _numbers(cells: Sequence[str]) -> list[float]:
    numbers = [0.0] * len(cells)
    for row, cell in enumerate(cells):
        with suppress(ValueError):
            numbers[row] = inf if COUNT.fullmatch(cell) else parse_share(cell) or 0.0
    return numbers


def _new_parties(
    headings: Mapping[Column, Sequence[str]], known: Mapping[Column, str], cells: Callable[[Column], Sequence[str]]
) -> list[Column]:
    """Columns that the calendar does not know, and that hold part of the vote.

    Their figures must fit in what the known parties leave. That is enough for a column that is named like a party or
    stands among the parties; any other must also bring the rows nearer to 100.
    """
    order = list(headings)
    among = order[min(map(order.index, known)) : max(map(order.index, known))]
    unknown = {
        column: texts[-1]
        for column, texts in headings.items()
        if column not in known and texts and _NOT_PARTIES.isdisjoint(fold(" ".join(texts)).split())
    }
    if not unknown:
        return []
    totals = [sum(row) for row in zip(*(_numbers(cells(column)) for column in known), strict=True)]
    new = []
    for column, heading in unknown.items():
        shares = _numbers(cells(column))
        rows = [(total, total + share) for total, share in zip(totals, shares, strict=True) if share and total]
        if not rows or fmean(after <= MAX_TOTAL or before > MAX_TOTAL for before, after in rows) < _FITTING_ROWS:
            continue
        nearer = sum(abs(100 - before) - abs(100 - after) for before, after in rows) > 0
        if nearer or column in among or _PARTY_NAME.fullmatch(heading):
            new.append(column)
            totals = [total + share for total, share in zip(totals, shares, strict=True)]
    return new
