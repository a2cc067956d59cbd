"""Which of the text around a table are titles, and the words in them.

A title must be understood word for word. Prose cannot be held to that: only a sentence that describes the polls counts,
and it counts as a title.
"""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import dropwhile
from pathlib import Path

from forecast_platform.domain.names import fold
from forecast_platform.domain.regions import NATIONAL
from forecast_platform.sources.cells import WORDS
from forecast_platform.sources.polls.outline import FOOTNOTE, Label
from forecast_platform.sources.polls.vocabulary import REGION_LABELS, region_named

PAGE_WORDS = {
    table: {kind: frozenset(words.split()) for kind, words in kinds.items()}
    for table, kinds in tomllib.loads(Path(__file__).with_name("page_words.toml").read_text(encoding="utf-8")).items()
}
NEUTRAL, _NATIONAL, REGIONAL, PARTS, OTHER_SUBJECTS, _EVENTS = (
    PAGE_WORDS["sections"][kind] for kind in ("neutral", "national", "regional", "parts", "other", "events")
)
_COMPOUND = re.compile(r"\b(by(?= elections?\b)|sub(?= nation| group| sample)|poll(?= tracker)|poll of(?= polls)) ")
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_DATING = re.compile(
    r"\b(?:(?:early |mid |late )?(?:19|20)\d\d(?: \d\d)?|\d\d(?:st|nd|rd|th|e)|[qh]?\d|over time"
    r"|n \d+(?: \d{3})?|18(?! \d| to))\b"
)
_DAY = re.compile(r"([0-2]?\d|3[01])(st|nd|rd|th|er)?")
_SENTENCE_END = re.compile(r"(?<=[a-z)%][.!?]) +(?=[A-ZÀ-Ý])|; ")
_POLLS = r"(?:polls?|polling|surveys?|sondages?|intentions?|respondents|voters|electeurs|results|figures|tables?)"
_REGION = "|".join(
    fold(name) for code, names in REGION_LABELS.items() for name in names if code != NATIONAL and len(name) > 5
)
_SUPPOSING = re.compile(
    r"\b(hypothet\w+|scenarios?|(with|under|assuming) .{1,50} as .{0,30}(leader|prime minister)"
    r"|(avec|sous) .{1,50} chef|(if|si) .{1,60}\b((were|was|became) .{0,30}leader|led by|merged|replaced|dirig\w+"
    r"|to merge|le(d|ads?) the (liberal|conservative|tories|ndp|new dem|bloc|green|party)\w*)"
    r"|(with|under|about|test\w*) (an? )?(alternat\w+|different|new|other|another|possible|potential) (\w+ )?leaders?"
    r"|with .{1,40} leading the (liberal|conservative|ndp|party)\w*|to (assume|suppose|imagine))\b"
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
    r"\b(?:[Pp]oll(?:s|ing|ed)|[Ss]urvey(?:s|ed)|conducted|taken|voters|[Ss]ondages)(?: only)? (?:in|across|à)"
    r" (?:the )?(?!English|French)([A-ZÀ-Ý]\w+)|(?:^|s of )([A-ZÀ-Ý][\w -]{2,30}) (?:polls|only|voters)\W*$"
)
_LEFT_OUT = re.compile(r"\b(exclude[sd]|omit(s|ted)|not (include|list|show)\w*)\b")
_ELSEWHERE = re.compile(r"\b(see|voir|separate(ly)?|elsewhere|further down|(own|other|next|regional) section)\b")
_POINTING = re.compile(r"(?i)^(the following|these|this table|the \w+ below|ces|les \w+ suivants)\b|:$")
_FRAGMENT = re.compile(rf"^(with|under|avec) |\b({_REGION}|prairies|maritimes|voters|vote)\b")
_FRAGMENT_WORDS = 6
_HEDGES = {"not", "no", "some", "most", "bloc", "bq"}
ELECTIONS = {"election", "elections", "byelection", "byelections", "partielle", "partielles", "referendum"}


def words_of(text: str) -> list[str]:
    """A label's words, folded. `by-election` and the like are one word, and `ON` is the province."""
    plain = fold(re.sub(r"\bON\b", "Ontario", text) if "ON" in text else text)
    return _COMPOUND.sub(lambda match: match[1].replace(" ", ""), plain).split()


def undated(words: Sequence[str]) -> list[str]:
    """The words that are no part of a date or a sample size. Other numbers stay, since `55+` narrows a poll."""
    if any(map(WORDS.month, words)):
        words = [word for word in words if not _DAY.fullmatch(word) and not WORDS.month(word)]
    return _DATING.sub("", " ".join(words)).split()


def region_in(words: Sequence[str]) -> str | None:
    """The region that a title names, with nothing but neutral words around it."""
    if not ELECTIONS.isdisjoint(words) and not any(word.startswith("federal") for word in words):
        return None  # The province's own election.
    for _ in range(2):
        words = list(dropwhile((NEUTRAL | REGIONAL).__contains__, words))[::-1]
    region = region_named(" ".join(words))
    return None if region == NATIONAL else region


def says_national(title: str) -> bool:
    """Whether a title says in so many words that its polls are of the whole country."""
    words = set(undated(words_of(title)))
    return words <= NEUTRAL and (not words.isdisjoint(_NATIONAL) or title.strip(" :.") == "Canada")


def _describes_polls(sentence: str) -> bool:
    """Whether a sentence names a region, a group or a supposition, and does not only say what is elsewhere."""
    words = words_of(sentence)
    plain, telling = " ".join(words), undated(words)
    known = set(telling)
    if region_in(telling) or (known <= NEUTRAL and says_national(sentence)):
        return True
    points_at_table = _POINTING.search(sentence)
    if known <= NEUTRAL or _LEFT_OUT.search(plain) or (_ELSEWHERE.search(plain) and not points_at_table):
        return False
    if _SUPPOSING.search(plain) or (known <= NEUTRAL | OTHER_SUBJECTS and known.isdisjoint(ELECTIONS)):
        return True
    place = _PLACE.search(sentence)
    names_place = place and not NEUTRAL.issuperset(undated(words_of(place[1] or place[2])))
    national = not known.isdisjoint(_NATIONAL) and "from" not in known
    hedged = not known.isdisjoint(_HEDGES) and not points_at_table
    return not national and not hedged and bool(names_place or _NARROWING.search(plain))


@lru_cache(maxsize=4096)
def remarks(prose: str) -> tuple[str, ...]:
    """The sentences that say where, among whom or on what supposition the polls were taken."""
    return tuple(filter(_describes_polls, _SENTENCE_END.split(prose)))


def _is_telling_fragment(text: str) -> bool:
    """Whether a few words, though not set as a title, name a region, a group or another subject."""
    words = words_of(text) if text.count(" ") < _FRAGMENT_WORDS else []
    plain = " ".join(words)
    if not _HEDGES.isdisjoint(words) or _ELSEWHERE.search(plain) or _LEFT_OUT.search(plain) or FOOTNOTE.search(text):
        return False
    return not (OTHER_SUBJECTS | PARTS).isdisjoint(words) or bool(_FRAGMENT.search(plain))


@lru_cache(maxsize=4096)
def _titles(label: Label) -> tuple[str, ...]:
    if not label.title and not _is_telling_fragment(label.text):
        return remarks(label.text)
    first, *rest = _SENTENCE_END.split(label.text, maxsplit=1)
    return first, *remarks("".join(rest))


def titles_in(labels: Iterable[Label]) -> list[str]:
    """What counts as a title: the first sentence of a title, and the remarks in everything else."""
    return [title for label in labels for title in _titles(label)]


def divider_titles(text: str, set_as_heading: bool, heads_table: bool) -> list[str]:
    """The titles in a row that spans a table. Most such rows are events: they have a day, an election or a deed."""
    words = words_of(text)
    dated = any(map(WORDS.month, words)) and any(map(_DAY.fullmatch, words))
    election = not ELECTIONS.isdisjoint(words) and {"polls", "polling"}.isdisjoint(words)
    event = not _EVENTS.isdisjoint(words) or ((dated or election) and not heads_table)
    if event and not any(word.startswith("hypothet") for word in words):
        return []
    return titles_in([Label(text, set_as_heading or heads_table or bool(YEAR.fullmatch(text)))])
