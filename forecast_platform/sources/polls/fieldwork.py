"""Checking the last day of fieldwork against the first, which shows most mistyped years."""

import datetime as dt
import re
from collections.abc import Callable
from functools import lru_cache

LONGEST_FIELDWORK = dt.timedelta(days=300)
_RANGE = re.compile(
    r" ?[–—−] ?| - | (?:to|au|through|until) |(?<=\d{4})-(?=[A-Za-z]|\d\d?[ /.]|\d{4}-)|(?<=[a-z\d])-(?=[A-Z])"
)
_MAY_BE_RANGE = re.compile(r"[-–—−]| [tau][ouhn]")
"""A far quicker search, which most dates fail."""
_HAS_YEAR = re.compile(r"\d{4}|\d+[-/.]\d+[-/.]\d+")


@lru_cache(maxsize=16384)
def _start_of(text: str) -> str:
    """The first date of a range, if it names at least its month."""
    first, *rest = _RANGE.split(text, maxsplit=1) if _MAY_BE_RANGE.search(text) else [text]
    return first if rest and (re.search(r"[^\W\d]{3}", first) or re.search(r"\d[-/.]\d+[-/.]\d", first)) else ""


def check_fieldwork(start: str, dates: str, last: dt.date, date: Callable[[str], dt.date | None]) -> None:
    """Raise ValueError if `last` cannot go with the first day, as a `start` cell or a range of `dates` gives it."""
    for text in filter(None, (start, _start_of(dates))):
        try:
            first = date(text if _HAS_YEAR.search(text) else f"{text} {last.year}")
            if first and first > last and not _HAS_YEAR.search(text):
                first = date(f"{text} {last.year - 1}")
        except ValueError:  # The first day serves only this check.
            continue
        if first and first > last:
            raise ValueError(f"fieldwork ends on {last}, before it starts on {first}: mend the year")
        if first and last - first > LONGEST_FIELDWORK:
            raise ValueError(f"fieldwork runs from {first} to {last}, over {LONGEST_FIELDWORK.days} days: mend a date")
