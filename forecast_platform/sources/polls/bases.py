"""Whom a poll's shares are of. Pollsters often publish one poll on two bases, such as adults and likely voters."""

from functools import lru_cache

from forecast_platform.domain.names import fold
from forecast_platform.sources.polls.vocabulary import VOCABULARY, phrases

PREFERRED_BASE = "likely voters"
_BASES = {base: phrases(words) for base, words in VOCABULARY["bases"].items()}


@lru_cache(maxsize=16384)
def base_named(population: str, *other_cells: str) -> str | None:
    """The base that a row's `population` cell names, or that its other cells mention."""
    words = fold(population or " ; ".join(other_cells))
    return next((base for base, pattern in _BASES.items() if pattern.search(words)), fold(population) or None)
