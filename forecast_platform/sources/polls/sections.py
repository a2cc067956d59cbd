"""What a table, or a row of it, is about, judged by the titles above it.

Seat, leader and hypothetical tables have the same columns as polls, so nothing is read under a title that is not
understood.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

from forecast_platform.domain.regions import NATIONAL
from forecast_platform.sources.polls.rows import parse_region
from forecast_platform.sources.polls.titles import (
    NEUTRAL,
    OTHER_SUBJECTS,
    PARTS,
    REGIONAL,
    YEAR,
    region_in,
    says_national,
    undated,
    words_of,
)


class Subject(NamedTuple):
    """What the titles so far say of the rows under them."""

    name: str = ""
    """The headings, and any later title that keeps the rows from being a region's polls."""
    place: str | None = NATIONAL
    """None under `Regional polls`, until a title names the region."""
    other: str = ""
    """The title that shows the rows to be about something else."""
    unknown: str = ""
    """The title that was not understood."""
    year: int | None = None

    @property
    def region(self) -> str | None:
        """The region whose polls these are, if that is sure."""
        return None if self.other or self.unknown else self.place

    @property
    def objection(self) -> str:
        """Why these are not a region's polls."""
        if self.other:
            return f"is labelled {self.other!r}, so it is not of the vote as it stands"
        cause = f"{self.unknown!r} is not understood" if self.unknown else "no title names its region"
        return f"is not in a section of national or regional polls: {cause}"

    def polled(self, region_cell: str | None) -> str:
        """The region of a Canadian poll, or ValueError. A riding's number is clear even under an unknown title."""
        region = self.region if region_cell is None else parse_region(region_cell)
        if region and (not self.unknown or region.isdigit()):
            return region
        raise ValueError(f"it {self.objection}")

    def under(self, titles: Iterable[str]) -> "Subject":
        """The subject below further titles, from the outermost in."""
        return reduce(_narrowed, titles, self)

    def after(self, earlier: "Subject", titles: Sequence[str]) -> "Subject":
        """As `under`, for titles that follow others of the same rank. What they do not gainsay still holds."""
        subject = self.under(titles)
        if any(map(says_national, titles)):
            return subject
        if subject._replace(year=self.year) == self:
            return earlier.under(titles)
        return subject._replace(other=earlier.other, name=earlier.name) if earlier.other else subject


def section_subject(headings: Sequence[str]) -> Subject:
    """The subject of a section, named by all its headings."""
    return Subject().under(headings)._replace(name=" > ".join(headings))


@lru_cache(maxsize=4096)
def _narrowed(subject: Subject, title: str) -> Subject:
    words = undated(words_of(title))
    known, years = set(words), YEAR.findall(title)
    if not known.isdisjoint(OTHER_SUBJECTS):
        new = subject._replace(other=subject.other or title)
    elif region := region_in(words):
        new = subject._replace(place=region)
    elif known <= NEUTRAL and (subject.place == NATIONAL or not says_national(title)):
        new = subject
    else:
        in_part = not known.isdisjoint(PARTS) or (subject.place == NATIONAL and not known.isdisjoint(REGIONAL))
        understood = known <= NEUTRAL | REGIONAL | PARTS and not known <= NEUTRAL
        unknown = subject.unknown or ("" if understood else title)
        new = subject._replace(place=None if in_part else subject.place, unknown=unknown)
    if subject.region and not new.region:
        new = new._replace(name=f"{subject.name} > {title}".removeprefix(" > "))
    return new._replace(year=int(years[0])) if len(years) == 1 and "election" not in known else new
