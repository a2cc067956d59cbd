"""Reading and checking one row's vote shares, in per cent."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from forecast_platform.sources.cells import parse_number

MAX_TOTAL = 104.0
"""Eight shares, each rounded up by half a point."""
MIN_TOTAL = 85.0
MIN_PARTIAL_TOTAL = 50.0
FULL_ROW_PARTIES = 4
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


def read_shares(cells: Iterable[tuple[str, str]], undecided: str = "", scale: float = 1.0) -> dict[str, float]:
    """Shares of decided voters, from (party, cell) pairs. `scale` is 100 where the cells are fractions.

    If the parties and the undecided together make 100, the shares are of all respondents and are rescaled.
    """
    shares: dict[str, float] = {}
    for party, cell in cells:
        try:
            share = _per_cent(cell, scale)
        except ValueError as error:
            raise ValueError(f"{party}: {error}") from None
        if share is not None:
            shares[party] = round(shares[party] + share, 6) if party in shares else share
    if not shares:
        raise ValueError("no party has a share")
    total = sum(shares.values())
    if undecided and 0 < (rest := (parse_share(undecided) or 0.0) * scale) < 100 and total + rest / 2 < 100:
        base = 100 - rest
        if total / base * 100 <= MAX_TOTAL:
            return {party: round(share / base * 100, 6) for party, share in shares.items()}
    return shares


def check_total(shares: Mapping[str, float], whole: bool) -> None:
    """Refuse shares that exceed the vote or, if the row should be a `whole` poll, leave too much of it out."""
    total = round(sum(shares.values()), 3)
    least = 0 if not whole else MIN_TOTAL if len(shares) >= FULL_ROW_PARTIES else MIN_PARTIAL_TOTAL
    if not least <= total <= MAX_TOTAL:
        raise ValueError(f"shares add up to {total:g}, not to between {least:g} and {MAX_TOTAL:g}")
