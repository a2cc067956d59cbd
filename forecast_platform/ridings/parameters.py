"""The riding model's parameters: declared priors, and the values in use."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.parties import OTHER
from forecast_platform.ridings.simple_swings import SIMPLE_SWINGS

CAMP_AFFINITY = 2.0


@dataclass(frozen=True)
class Prior:
    """A normal prior on a `scale`, such as log or logit. `group` says how the parameter is learned."""

    group: str
    value: float
    description: str
    sd: float = 0.0
    scale: str = "identity"


def declared_priors(calendar: Calendar, parties: Sequence[str]) -> dict[str, Prior]:
    """Read priors.toml, with one affinity for each pair of named parties and one error size for each baseline."""
    content = tomllib.loads(Path(__file__).with_name("priors.toml").read_text(encoding="utf-8"))
    camps = [set(camp) for camp in content.pop("camps").values()]
    for party in parties:
        if like := calendar.parties[party].like:
            camps += [camp | {party} for camp in camps if like in camp] + [{party, like}]
    priors = {name: Prior(group, **entry) for group, entries in content.items() for name, entry in entries.items()}
    affinity, baseline = priors.pop("affinity"), priors.pop("baseline_sd")
    for pair in combinations(sorted(set(parties) - {OTHER}), 2):
        kin = any(camp.issuperset(pair) for camp in camps)
        priors[":".join(("affinity", *pair))] = replace(affinity, value=CAMP_AFFINITY) if kin else affinity
    return priors | {f"baseline_sd:{name}": baseline for name in SIMPLE_SWINGS}


@dataclass(frozen=True)
class Parameters:
    """Values by name, for one list of parties."""

    values: Mapping[str, float]
    parties: tuple[str, ...]

    @classmethod
    def from_frame(cls, riding_parameters: pd.DataFrame, parties: Sequence[str]) -> Self:
        """Load the `riding_parameters` table."""
        return cls(dict(zip(riding_parameters["parameter"], riding_parameters["value"], strict=True)), tuple(parties))

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    def changed(self, values: Mapping[str, float]) -> Self:
        """A copy with some values replaced."""
        return replace(self, values={**self.values, **values})

    @cached_property
    def affinity(self) -> np.ndarray:
        """How readily voters move between each two parties; symmetric, and 1 where nothing is known."""
        return np.array(
            [[self.values.get(f"affinity:{min(a, b)}:{max(a, b)}", 1.0) for b in self.parties] for a in self.parties]
        )
