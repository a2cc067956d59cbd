"""Ridings and regions as array axes. Ridings are sorted by number, and regions are in the order of `REGIONS`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from forecast_platform.domain.regions import POLLING_REGIONS, REGIONS, region_of

POLLED = len(POLLING_REGIONS)


def normalise(values: np.ndarray) -> np.ndarray:
    """Scale the last axis to sum to 1. A row of zeros stays so."""
    return values / np.maximum(values.sum(axis=-1, keepdims=True), 1e-30)


def shift_roots(shares: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Add to the square roots of shares. No root loses over three quarters, and a share of zero stays zero."""
    roots = np.sqrt(shares)
    return normalise(np.maximum(roots + shift, roots / 4) ** 2 * (shares > 0))


def centred_roots(shares: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Roots whose squares average `shares` under noise of this variance, which squaring would otherwise add."""
    return np.sqrt(np.maximum(shares - variance, shares / 4))


@dataclass(frozen=True)
class Geography:
    """The ridings of one map, weighted by their valid votes at the last election."""

    ridings: np.ndarray
    votes: np.ndarray

    @classmethod
    def from_frame(cls, ridings: pd.DataFrame) -> Self:
        """Load the `ridings` table."""
        ordered = ridings.sort_values("riding")
        return cls(ordered["riding"].to_numpy(), ordered["last_valid_votes"].to_numpy(float))

    @cached_property
    def region(self) -> np.ndarray:
        """Each riding's position in `REGIONS`."""
        return np.array([REGIONS.index(region_of(riding)) for riding in self.ridings])

    @cached_property
    def weights(self) -> np.ndarray:
        """[regions, ridings]: each riding's part of its region's vote."""
        return normalise((self.region == np.arange(len(REGIONS))[:, None]) * self.votes)

    def polled(self, shares: np.ndarray) -> np.ndarray:
        """Add riding shares up to the polling regions."""
        return self.weights[:POLLED] @ shares

    def national(self, regional: np.ndarray) -> np.ndarray:
        """Add the polling regions up."""
        return normalise(np.bincount(self.region, self.votes, POLLED)[:POLLED]) @ regional

    def with_territories(self, regional: np.ndarray) -> np.ndarray:
        """Append the national figure to the polling regions', to stand for the territories, which nobody polls."""
        return np.concatenate([regional, self.national(regional)[..., None, :]], axis=-2)

    def in_ridings(self, regional: np.ndarray) -> np.ndarray:
        """Give each riding its polling region's figure, or the national one."""
        return self.with_territories(regional)[..., self.region, :]

    def centred(self, values: np.ndarray) -> np.ndarray:
        """Subtract each region's mean."""
        return values - (self.weights @ values)[self.region]

    def grid(self, frame: pd.DataFrame, column: str, parties: Sequence[str]) -> np.ndarray:
        """[ridings, parties] sums of a column over a frame's rows. Rows of other ridings or parties are left out."""
        rows = pd.Index(self.ridings).get_indexer(frame["riding"])
        columns = pd.Index(parties).get_indexer(frame["party"])
        known = (rows >= 0) & (columns >= 0)
        grid = np.zeros((len(self.ridings), len(parties)))
        np.add.at(grid, (rows[known], columns[known]), frame[column].to_numpy(float)[known])
        return grid

    def frame(self, axes: dict[str, Sequence[object]], **columns: np.ndarray) -> pd.DataFrame:
        """The long table of arrays whose first axis is the ridings and whose others are `axes`."""
        index = pd.MultiIndex.from_product([self.ridings, *axes.values()], names=["riding", *axes])
        return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index).reset_index()


def regional_draws(pool_draws: pd.DataFrame, parties: Sequence[str]) -> np.ndarray:
    """The `pool_draws` table as [draws, polling regions, parties]."""
    regions = pd.Categorical(pool_draws["region"], POLLING_REGIONS).codes
    columns = pd.Categorical(pool_draws["party"], parties).codes
    known = (regions >= 0) & (columns >= 0)
    draws = np.zeros((pool_draws["draw"].max() + 1, POLLED, len(parties)))
    draws[pool_draws["draw"].to_numpy()[known], regions[known], columns[known]] = pool_draws["share"].to_numpy()[known]
    return draws
