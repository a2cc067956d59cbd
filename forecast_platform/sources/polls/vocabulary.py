"""Looking up the words of `vocabulary.toml`."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from forecast_platform.domain.names import fold
from forecast_platform.domain.regions import (
    PROVINCE_OF_NUMBER,
    PROVINCES,
    REGION_NAMES,
    REGION_OF_PROVINCE,
    TERRITORIES,
    region_of,
)

VOCABULARY = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
COLUMNS: dict[str, list[str]] = VOCABULARY["columns"]


@lru_cache(maxsize=4096)
def squash(label: str) -> str:
    """A label without even its spaces, since a line break in a heading may or may not leave one."""
    return fold(label).replace(" ", "")


def lookup(labels: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Turn {name: its labels} into {squashed name or label: name}."""
    return {squash(label): name for name, others in labels.items() for label in (name, *others)}


def phrases(listed: Iterable[str]) -> re.Pattern[str]:
    """A pattern that finds any of these phrases, as whole words, in folded text."""
    return re.compile(rf"\b(?:{'|'.join(map(fold, listed))})\b")


def meaning(label: str, known: Mapping[str, str]) -> str | None:
    """What a label means, with or without a note in brackets such as `(%)` or `(n=312)`."""
    return known.get(squash(label)) or known.get(squash(re.split(r"[(\[]", label)[0]) or "?")


def _region_labels() -> dict[str, list[str]]:
    labels = {code: [name] for code, name in REGION_NAMES.items() if code != TERRITORIES}
    labels |= {code: [province.name, province.name_fr] for code, province in PROVINCES.items()}
    return {code: names + VOCABULARY["regions"].get(code, []) for code, names in labels.items()}


ROLES = lookup(COLUMNS)
REGION_LABELS = _region_labels()
_REGIONS = lookup(REGION_LABELS)


@lru_cache(maxsize=4096)
def region_named(text: str) -> str | None:
    """`CA`, a polling region, a province or a riding number; None for anything else."""
    if riding := re.fullmatch(r"([0-9]{2})[, ]?([0-9]{3})(?:[.,]0+)?", text):
        return riding[1] + riding[2] if int(riding[1]) in PROVINCE_OF_NUMBER and int(riding[2]) else None
    return meaning(text, _REGIONS)


@lru_cache(maxsize=4096)
def polling_region(region: str) -> str:
    """The polling region that a province or a riding number lies in. Anything else is given back."""
    return region_of(int(region)) if region.isdigit() else REGION_OF_PROVINCE.get(region, region)
