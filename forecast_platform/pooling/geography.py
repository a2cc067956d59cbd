"""How a national vote divides among the regions.

    expected[r] = rake(last[r] + national - last national)        in angles
    shares[r]   = rake(expected[r] + drift[r])

Raking scales each party alike in every region until the regions, weighted by the last valid votes, add up to the
nation.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.parties import OTHER
from forecast_platform.domain.regions import NATIONAL, POLLING_REGIONS, PROVINCE_OF_NUMBER, REGION_OF_PROVINCE
from forecast_platform.pooling.angles import Array, to_angles, to_shares

RAKING_ROUNDS = 12
ENTRANT_SHARE = 0.01
"""The national share at which a party with no result borrows its regional pattern."""


@dataclass(frozen=True)
class Result:
    """An election's vote, as the pool needs it."""

    votes: pd.DataFrame
    """Rows are the nation, the polling regions and the provinces; columns are the parties."""
    runs: NDArray[np.bool_]
    """Whether each party may run in each region."""
    pattern: Array
    """Shares by region, with a small share for each party that had none."""

    def shares(self, area: str) -> Array:
        votes = self.votes.loc[area].to_numpy(float)
        return votes / votes.sum()

    @property
    def confined(self) -> NDArray[np.bool_]:
        """Whether each party runs in one region only, where its national share leaves it no drift of its own."""
        return self.runs.sum(axis=0) == 1

    @cached_property
    def weights(self) -> Array:
        votes = self.votes.loc[list(POLLING_REGIONS)].to_numpy(float).sum(axis=1)
        return votes / votes.sum()


def election_result(
    results: pd.DataFrame, key: str | None, parties: tuple[str, ...], calendar: Calendar
) -> Result | None:
    """An election's result, with other parties folded into `OTH`; None unless it covers every region."""
    rows = results[results["election"] == key]
    counted = rows[rows["stage"] != "transposed"]
    rows = counted if len(counted) else rows
    province = (rows["riding"] // 1000).map(PROVINCE_OF_NUMBER)
    party = rows["party"].where(rows["party"].isin(parties), OTHER)
    provinces = rows["votes"].groupby([province, party]).sum().unstack(fill_value=0)
    provinces = provinces.reindex(columns=list(parties), fill_value=0).astype(float)
    regions = provinces.groupby(REGION_OF_PROVINCE).sum()
    if not set(POLLING_REGIONS) <= set(regions.index):
        return None
    votes = pd.concat([provinces.sum().to_frame(NATIONAL).T, regions, provinces.drop(regions.index, errors="ignore")])
    shares = votes.div(votes.sum(axis=1), axis=0)
    pattern = shares.loc[list(POLLING_REGIONS)].copy()
    for code in shares.columns[shares.loc[NATIONAL] == 0]:
        like = calendar.parties[code].like
        borrows = like in parties and shares.loc[NATIONAL, like] > 0
        pattern[code] = ENTRANT_SHARE * (pattern[like] / shares.loc[NATIONAL, like] if borrows else 1)
    homes = [calendar.parties[code].regions or POLLING_REGIONS for code in parties]
    runs = np.array([[region in home for home in homes] for region in POLLING_REGIONS])
    allowed = pattern.to_numpy() * runs
    return Result(votes, runs, allowed / allowed.sum(axis=1, keepdims=True))


def rake(regional: Array, national: Array, last: Result) -> Array:
    """Scale shares [..., region, party] until they add up to the nation's [..., party]."""
    regional = np.maximum(regional, 1e-6) * last.runs
    weights = last.weights
    scale = np.ones_like(national)
    for _ in range(RAKING_ROUNDS):
        totals = np.einsum("...rp,...p->...r", regional, scale)
        scale = national / np.maximum(np.einsum("...rp,...r->...p", regional, weights / totals), 1e-12)
    regional = regional * scale[..., None, :]
    return regional / regional.sum(axis=-1, keepdims=True)


def expected_shares(national: Array, last: Result) -> Array:
    """Regional shares [..., region, party] if every region had moved with the nation."""
    swing = to_angles(national) - to_angles(last.weights @ last.pattern)
    return rake(_bounded_shares(to_angles(last.pattern) + swing[..., None, :]), national, last)


def regional_shares(national: Array, drift: Array, last: Result) -> Array:
    """Regional shares given the nation's and each region's drift [..., region, angle]."""
    return rake(_bounded_shares(to_angles(expected_shares(national, last)) + drift), national, last)


def _bounded_shares(angles: Array) -> Array:
    """A fall of more than a party had leaves it near nothing, where the sine would bounce it back."""
    return to_shares(np.clip(angles, 0.01, np.pi / 2 - 0.01))
