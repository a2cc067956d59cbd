"""What a table, or a row of it, is about, judged by the headings and other labels above it.

Seat, leader and hypothetical tables have the same columns as polls. So a title must be understood word for word, or
what stands under it is not read. Prose cannot be held to that: only a sentence that describes the polls counts, and it
counts as a title.
"""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from forecast_platform.domain.names import fold
from forecast_platform.domain.regions import NATIONAL
from forecast_platform.sources.cells import WORDS
from forecast_platform.sources.polls.outline import Label
from forecast_platform.sources.polls.rows import parse_region
from forecast_platform.sources.polls.vocabulary import REGION_LABELS, region_named

PAGE_WORDS = {
    table: {kind: frozenset(words.split()) for kind, words in kinds.items()}
    for table, kinds in tomllib.loads(Path(__file__).with_name("page_words.toml").read_text(encoding="utf-8")).items()
}
NEUTRAL, _NATIONAL, _REGIONAL, _PARTS, _OTHER = (
    PAGE_WORDS["sections"][kind] for kind in ("neutral", "national", "regional", "parts", "other")
)
_COMPOUND = re.compile(r"\b(by(?= elections?\b)|sub(?= national| groups?\b)|poll(?= tracker)|poll of(?= polls)) ")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_DATING = re.compile(r"\b(?:(?:19|20)\d\d(?: \d\d)?|\d\d(?:st|nd|rd|th|e)|[qh]?\d|18(?! \d| to))\b")
_SENTENCE_END = re.compile(r"(?<=[a-z)%][.!?]) +(?=[A-ZÀ-Ý])|; ")
_POLLS = r"(?:polls?|polling|surveys?|sondages?|intentions?|respondents|voters|electeurs|results|figures|tables?)"
_REGION = "|".join(
    fold(name) for code, names in REGION_LABELS.items() for name in names if code != NATIONAL and len(name) > 5
)
_SUPPOSING = re.compile(
    r"\b(hypothet\w+|scenarios?|(with|under|assuming) .{1,50} as .{0,30}(leader|prime minister)"
    r"|(avec|sous) .{1,50} chef|(if|si) .{1,60}\b((were|was|became) .{0,30}leader|led by|merged|replaced|dirig\w+"
    r"|le(d|ads?) the (liberal|conservative|tories|ndp|new dem|bloc|green|party)\w*))\b"
)
_NARROWING = re.compile(
    rf"\b({_POLLS}|conducted|taken|polled|surveyed|cover\w*|realises|menes)( \w+){{0,2}}?"
    rf" (((in|of|for|from|across|within|only|au|en|du|de) )+(the )?(province of )?({_REGION}|ridings?|constituenc\w+)"
    r"|(among|chez) (?!decided|likely|eligible|all|adult|canadian|registered|those who)\w+|aged|outside)\b"
    rf"|\b({_REGION}|riding|constituency|provincial|regional|merger|women|men|youth) (only|residents|{_POLLS})\b"
    rf"|({_POLLS}|polled) .{{0,60}}\b(byelections?|partielles?|subgroups?|merge[rd]|provincial election)\b"
    rf"|byelection {_POLLS}"
)
_PLACE = re.compile(
    r"\b(?:[Pp]oll(?:s|ing|ed)|[Ss]urvey(?:s|ed)|conducted|taken|voters|[Ss]ondages)(?: only)? (?:in|of|across|à)"
    r" (?:the )?(?!English|French)([A-ZÀ-Ý]\w+)|^([A-ZÀ-Ý][\w -]{2,30}) (?:polls|only)\W*$"
)
_ELSEWHERE = re.compile(
    r"\b(see|voir|separate(ly)?|elsewhere|exclude[sd]|omit(s|ted)|not (include|list|show)\w*"
    r"|(own|other|next) section)\b"
)
_HEDGES = {"not", "no", "some", "most", "bloc", "bq"}
_ELECTIONS = {"election", "elections", "byelection", "byelections", "primary", "referendum"}


def words_of(text: str) -> list[str]:
    """A label's words, folded. `by-election` and the like are one word, and `ON` is the province."""
    plain = fold(re.sub(r"\bON\b", "Ontario", text) if "ON" in text else text)
    return _COMPOUND.sub(lambda match: match[1].replace(" ", ""), plain).split()


def undated(words: Sequence[str]) -> list[str]:
    """The words that are no part of a date. Other numbers stay, since `55+` or `18-34` narrows a poll."""
    if any(map(WORDS.month, words)):
        return [word for word in words if not word[0].isdigit() and not WORDS.month(word)]
    return _DATING.sub("", " ".join(words)).split()


def _region_in(words: Sequence[str]) -> str | None:
    """The region that a title names, with nothing but neutral words around it."""
    if not _ELECTIONS.isdisjoint(words) and not any(word.startswith("federal") for word in words):
        return None  # The province's own election.
    for _ in range(2):
        words = list(dropwhile((NEUTRAL | _REGIONAL).__contains__, words))[::-1]
    region = region_named(" ".join(words))
    return None if region == NATIONAL else region


def _says_national(title: str) -> bool:
    words = set(undated(words_of(title)))
    return words <= NEUTRAL and (not words.isdisjoint(_NATIONAL) or title.strip(" :.") == "Canada")


def _describes_polls(sentence: str) -> bool:
    words = words_of(sentence)
    plain, telling = " ".join(words), undated(words)
    known = set(telling)
    if _region_in(telling) or (known <= NEUTRAL and _says_national(sentence)):
        return True
    if known <= NEUTRAL or _ELSEWHERE.search(plain):
        return False
    if _SUPPOSING.search(plain) or (known <= NEUTRAL | _OTHER and known.isdisjoint(_ELECTIONS)):
        return True
    place = _PLACE.search(sentence)
    names_place = place and not NEUTRAL.issuperset(undated(words_of(place[1] or place[2])))
    return known.isdisjoint(_NATIONAL | _HEDGES) and bool(names_place or _NARROWING.search(plain))


@lru_cache(maxsize=4096)
def remarks(prose: str) -> tuple[str, ...]:
    """The sentences that say where, among whom or on what supposition the polls were taken."""
    return tuple(filter(_describes_polls, _SENTENCE_END.split(prose)))


@lru_cache(maxsize=4096)
def _titles(label: Label) -> tuple[str, ...]:
    if not label.title:
        return remarks(label.text)
    first, *rest = _SENTENCE_END.split(label.text, maxsplit=1)
    return first, *remarks("".join(rest))


def titles_in(labels: Iterable[Label]) -> list[str]:
    """What counts as a title: the first sentence of a title, and the remarks in everything else."""
    return [title for label in labels for title in _titles(label)]


def divider_titles(text: str, heads_table: bool) -> list[str]:
    """The titles in a row that spans a table. Most such rows are events, which have a day or say nothing of polls."""
    words = words_of(text)
    if any(map(WORDS.month, words)) and any(len(word) < 3 and word.isdigit() for word in words):
        return [text] if any(word.startswith("hypothet") for word in words) else []
    return titles_in([Label(text, heads_table or bool(_YEAR.fullmatch(text)))])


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
        return reduce(_narrowed, titles, self)

    def after(self, earlier: "Subject", titles: Sequence[str]) -> "Subject":
        """As `under`, for titles that follow others of the same rank. What they do not gainsay still holds."""
        subject = self.under(titles)
        if any(map(_says_national, titles)):
            return subject
        if subject._replace(year=self.year) == self:
            return earlier.under(titles)
        return subject._replace(other=earlier.other, name=earlier.name) if earlier.other else subject


def section_subject(headings: Sequence[str]) -> Subject:
    return Subject().under(headings)._replace(name=" > ".join(headings))


@lru_cache(maxsize=4096)
def _narrowed(subject: Subject, title: str) -> Subject:
    words = undated(words_of(title))
    known, years = set(words), _YEAR.findall(title)
    if not known.isdisjoint(_OTHER):
        new = subject._replace(other=subject.other or title)
    elif region := _region_in(words):
        new = subject._replace(place=region)
    elif known <= NEUTRAL and (subject.place == NATIONAL or not _says_national(title)):
        new = subject
    else:
        in_part = not known.isdisjoint(_PARTS) or (subject.place == NATIONAL and not known.isdisjoint(_REGIONAL))
        understood = known <= NEUTRAL | _REGIONAL | _PARTS and not known <= NEUTRAL
        unknown = subject.unknown or ("" if understood else title)
        new = subject._replace(place=None if in_part else subject.place, unknown=unknown)
    if subject.region and not new.region:
        new = new._replace(name=f"{subject.name} > {title}".removeprefix(" > "))
    return new._replace(year=int(years[0])) if len(years) == 1 and "election" not in known else new
