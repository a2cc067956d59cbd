"""Reading and checking one row's vote shares, in per cent."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from forecast_platform.domain.parties import OTHER
from forecast_platform.sources.cells import parse_number

MAX_TOTAL = 104.0
"""Eight shares, each rounded up by half a point."""
MIN_TOTAL = 85.0
MIN_PARTIAL_TOTAL = 50.0
FULL_ROW_PARTIES = 4
NO_CHOICE = "undecided"
"""Stands for a party, in a column of respondents who are undecided, refuse or would not vote."""
_ROUNDING = 2.0
COUNT = re.compile(r"[1-9],\d{3}")
"""Far likelier a sample size than a share with a decimal comma."""
_NOT_ASKED = {"*", "did not exist", "not asked", "tba", "tbc", "tbd"}


@lru_cache(maxsize=16384)
def parse_share(text: str) -> float | None:
    """A share, or None where the party was not asked about. `<1` is half of the bound."""
    if text.lower() in _NOT_ASKED:
        return None
    share = parse_number(text.removeprefix("<").rstrip("*†‡"))
    return share / 2 if share and text.startswith("<") else share


@lru_cache(maxsize=16384)
def _per_cent(text: str, scale: float) -> float | None:
    share = parse_share(text)
    if share is not None and not 0 <= share * scale <= 100:
        raise ValueError(f"{text!r} is not between 0 and 100 per cent")
    return share and round(share * scale, 6)


def read_shares(
    cells: Iterable[tuple[str, str]],
    undecided: str = "",
    scale: float = 1.0,
    running: Mapping[str, float] | None = None,
) -> dict[str, float]:
    """Shares of decided voters, from (party, cell) pairs. `scale` is 100 where the cells are fractions.

    Shares of all respondents are rescaled. `running` is from `Parties.running`.
    """
    shares: dict[str, float] = {}
    no_choice = []
    for party, cell in [*cells, (NO_CHOICE, undecided)] if undecided else cells:
        try:
            share = _per_cent(cell, scale)
        except ValueError as error:
            raise ValueError(f"{party}: {error}") from None
        if party == NO_CHOICE:
            no_choice += [share] if share else []
        elif share is not None:
            shares[party] = round(shares[party] + share, 6) if party in shares else share
    if not shares:
        raise ValueError("no party has a share")
    if no_choice and (base := _base(shares, no_choice, running or {})) < 100:
        return {party: round(share / base * 100, 6) for party, share in shares.items()}
    return shares


def _base(shares: Mapping[str, float], no_choice: Sequence[float], running: Mapping[str, float]) -> float:
    """What the shares would add up to with every party: 100 of decided voters, or less of all respondents.

    The gap to 100 may be the respondents who name no party, or the parties that the row leaves out. If it can be
    either, and that matters, the row is refused.
    """
    total = sum(shares.values())
    rest = min([sum(no_choice), *no_choice], key=lambda rest: abs(100 - total - rest))
    if rest >= 100 or total + rest / 2 >= 100 or total / (100 - rest) * 100 > MAX_TOTAL:
        return 100.0
    omitted = [] if OTHER in shares else [party for party in running if party not in shares]
    room = sum(running[party] for party in omitted)
    if rest > _ROUNDING and 100 - total <= room:
        raise ValueError(
            f"the shares may be of all respondents, or of decided voters without {', '.join(omitted)}: "
            "fill in OTH (0 will do) if of all respondents, or else clear the undecided"
        )
    return 100 - rest


def check_total(shares: Mapping[str, float], whole: bool) -> None:
    """Refuse shares that exceed the vote or, if the row should be a `whole` poll, leave too much of it out."""
    total = round(sum(shares.values()), 3)
    least = 0 if not whole else MIN_TOTAL if len(shares) >= FULL_ROW_PARTIES else MIN_PARTIAL_TOTAL
    if not least <= total <= MAX_TOTAL:
        raise ValueError(f"shares add up to {total:g}, not to between {least:g} and {MAX_TOTAL:g}")
