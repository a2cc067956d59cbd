"""What the order of a table's rows says about their years."""

import datetime as dt
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise
from statistics import median, median_low

YEAR = 365.25
FAR_DAYS = 180
NEAR_DAYS = 45
DISORDER_DAYS = 14
"""How far editors leave a row out of order, as when they sort by the first day or by release."""
LONGEST_GAP_DAYS = 120
"""The longest time between two rows over which one lends its year to the other."""
_WINDOW = 11
_UNSORTED_STEPS = 0.05


def stray_years(dates: Sequence[dt.date]) -> dict[int, dt.date]:
    """The rows whose year looks mistyped, each with the date of a sound row next to it.

    A row is in doubt if it is far from the running median, which up to five bad rows together cannot move. If the other
    rows are in order, it is a stray when it breaks that order by half a year. The first and last rows can be a year out
    and still in order: they are strays if the table is dense, and other years would make them adjoin it.
    """
    days = [date.toordinal() for date in dates]
    if all(abs(later - day) <= NEAR_DAYS for day, later in pairwise(days)):
        return {}
    starts = (max(0, min(row - _WINDOW // 2, len(days) - _WINDOW)) for row in range(len(days)))
    far = [abs(day - median_low(days[at : at + _WINDOW])) > FAR_DAYS for day, at in zip(days, starts, strict=True)]
    sound = [row for row, is_far in enumerate(far) if not is_far]
    steps = [days[later] - days[row] for row, later in pairwise(sound)]
    span = sum(steps)
    forward = 1 if span > 0 else -1
    if not steps or sum(step * forward < -NEAR_DAYS for step in steps) > _UNSORTED_STEPS * len(steps):
        return {}
    dense = median(map(abs, steps)) <= NEAR_DAYS
    strays = {}
    for row in (row for row, is_far in enumerate(far) if is_far):
        at = bisect(sound, row)
        at_end = at in (0, len(sound))
        for neighbour in sound[max(at - 1, 0) : at + 1]:
            gap = (days[row] - days[neighbour]) * (forward if row > neighbour else -forward)
            out_of_order = gap < -FAR_DAYS and (not at_end or abs(span) > DISORDER_DAYS)
            if out_of_order or (at_end and dense and _years_apart(days, row, neighbour)):
                strays[row] = dates[neighbour]
    return strays


def _years_apart(days: Sequence[int], row: int, other: int) -> bool:
    """Whether two rows close together differ, in one step, by whole years without which they would be in order."""
    between = days[min(row, other) : max(row, other) + 1] if abs(row - other) <= _WINDOW // 2 else []
    leaps = any(abs(later - day) >= YEAR - NEAR_DAYS for day, later in pairwise(between))
    return leaps and (abs(days[row] - days[other]) + DISORDER_DAYS) % YEAR <= DISORDER_DAYS + NEAR_DAYS


def _beside(day: dt.date, neighbour: dt.date, direction: int) -> dt.date | None:
    """The day, in the year that puts it soon after `neighbour` (direction 1) or shortly before it (-1)."""
    for year in (neighbour.year, neighbour.year + 1, neighbour.year - 1):
        try:
            date = day.replace(year=year)
        except ValueError:
            continue
        if -DISORDER_DAYS <= (date - neighbour).days * direction <= LONGEST_GAP_DAYS:
            return date
    return None


def lend_years(rows: Sequence[tuple[dt.date, bool]], elections: Sequence[bool]) -> list[dt.date | None]:
    """Dates for rows of (day, whether its year is given), each taking its year from the row next to it.

    An election lends its year only to the polls before it: a table also ends with the last election, years earlier.
    """
    steps = [((later - day).days + YEAR / 2) % YEAR - YEAR / 2 for (day, _), (later, _) in pairwise(rows)]
    oldest_first = sum(step > 0 for step in steps) > sum(step < 0 for step in steps)
    backwards = range(len(rows))[:: -1 if oldest_first else 1]
    dates = [day if given else None for day, given in rows]
    for order, direction in ((backwards, -1), (backwards[::-1], 1)):
        for lender, row in pairwise(order):
            if not dates[row] and (known := dates[lender]) and (direction < 0 or not elections[lender]):
                dates[row] = _beside(rows[row][0], known, direction)
    return dates
