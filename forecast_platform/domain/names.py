"""Comparing names as people type them."""

import re
from functools import lru_cache

from anyascii import anyascii


@lru_cache(maxsize=65536)
def fold(name: str) -> str:
    """Reduce a name to lower-case words, so that accents, dashes, case and spacing don't matter."""
    return " ".join(re.findall(r"[a-z0-9]+", anyascii(name).lower()))
