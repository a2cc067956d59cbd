"""The last day of fieldwork, from a date or a range of dates."""

import datetime as dt
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from anyascii import anyascii

from forecast_platform.sources.cells import DATE_ORDERS, WORDS, date_orders, parse_date

_NUMERIC = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")
_NUMERIC_RANGE = re.compile(rf"[\d./-]{{1,10}}? ?(?:[–—−]|- | -|-(?=\d+[./])|to|au) ?({_NUMERIC.pattern})")
_TOKEN = re.compile(r"\d+|[a-z]+|-+")
_RANGE_WORDS = {"to", "au", "and", "et"}
_FILLERS = {"du", "le", "of", "from", "st", "nd", "rd", "th", "er"}
# A date's shape: D is a day, M a month's name and Y a year.
_SHAPE = re.compile(r"(?:(?:D|DMY?|MDY?)-)?(?:DM|MD)Y?|MD-DY?")


def _last_of_range(text: str) -> str:
    numeric = _NUMERIC_RANGE.fullmatch(text)
    return numeric[1] if numeric else text


@lru_cache(maxsize=1024)
def _token(word: str) -> tuple[str, int]:
    if word.isdigit():
        return {1: "D", 2: "D", 4: "Y"}.get(len(word), "?"), int(word[:4])
    if month := WORDS.month(word):
        return "M", month
    return "" if word in _FILLERS else "-" if word in _RANGE_WORDS or "-" in word else "?", 0


@lru_cache(maxsize=16384)
def last_day(text: str, orders: tuple[str, ...] = DATE_ORDERS, year: int | None = None) -> dt.date | None:
    """Read `April 27, 2025`, `30 Dec – 2 Jan`, `25 au 27 avril 2025` and the like. `year` is the heading's."""
    tokens = list(map(_token, _TOKEN.findall(anyascii(text).lower())))
    shape = "".join([kind for kind, _ in tokens])
    if not _SHAPE.fullmatch(shape):
        return parse_date(_last_of_range(text), orders)
    first, last = dict(reversed(tokens)), dict(tokens)
    if "Y" in last:
        year = last["Y"] + (not shape.endswith("Y") and first["M"] > last["M"])
    if year is None:
        raise ValueError(f"date {text!r} has no year")
    if shape.startswith("MD-D") and shape.count("M") == 1 and first["D"] > last["D"]:
        raise ValueError(f"dates {text!r} end before they start")
    try:
        return dt.date(year, last["M"], last["D"])
    except ValueError:
        raise ValueError(f"{text!r} is not a day in the calendar") from None


def column_orders(column: Iterable[str]) -> tuple[str, ...]:
    """The orders of day, month and year that fit every date and range in a column."""
    return date_orders(map(_last_of_range, column))


def page_orders(column: Iterable[str]) -> tuple[str, ...]:
    """As `column_orders`, but a reader cannot retype a page: `17.04.29` is read so that the polls span few years."""
    numeric = {text for text in map(_last_of_range, set(column)) if _NUMERIC.fullmatch(text)}
    spans = {}
    for order in date_orders(numeric):
        years = set()
        for text in numeric:
            with suppress(ValueError):
                years |= {day.year for day in [parse_date(text, (order,))] if day}
        spans[order] = max(years, default=0) - min(years, default=0)
    return tuple(order for order, span in spans.items() if span <= min(spans.values()) + 5)
