"""Recognising polls in which two parties' columns have been exchanged."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forecast_platform.pooling.angles import Array

NEAR_DAYS = 14
"""A poll this many days away has a quarter of the weight of one of the same day."""
EXPLAINED = 0.6
"""The part of the squared differences from other polls that an exchange must remove."""


def exchanged_columns(polls: pd.DataFrame, others: pd.DataFrame, parties: Sequence[str]) -> tuple[str, str] | None:
    """The two parties whose exchange would bring `polls` into line with the `others` of their regions and days.

    Both tables have `region`, `day` and a column for each party.
    """
    shares = polls[list(parties)].to_numpy(float)
    expected, weight = _nearby_shares(polls, others, parties)
    # Exchanging two shares takes -2 (a - b) (expected a - expected b) off the squared differences.
    products = (shares[:, :, None] - shares[:, None]) * (expected[:, :, None] - expected[:, None])
    removed = -2 * np.tensordot(weight, np.nan_to_num(products), 1)
    one, other = sorted(np.unravel_index(removed.argmax(), removed.shape))
    squares = weight @ np.nansum((shares - expected) ** 2, axis=1)
    return (parties[one], parties[other]) if removed[one, other] > EXPLAINED * squares else None


def _nearby_shares(polls: pd.DataFrame, others: pd.DataFrame, parties: Sequence[str]) -> tuple[Array, Array]:
    """For each poll, a kernel mean of the others of its region, and the weight of the nearest; NaN and 0 if none."""
    expected, weight = np.full((len(polls), len(parties)), np.nan), np.zeros(len(polls))
    for region, rows in polls.groupby("region").indices.items():
        daily = others[others["region"] == region].groupby("day")[list(parties)]
        sums, counts = daily.sum(), daily.count().to_numpy(float)
        days, group = np.unique(polls["day"].to_numpy(float)[rows], return_inverse=True)
        near = (1 + ((days[:, None] - sums.index.to_numpy(float)) / NEAR_DAYS) ** 2) ** -2
        total = near @ counts
        expected[rows] = (near @ sums.to_numpy(float) / np.where(total > 0, total, np.nan))[group]
        weight[rows] = near.max(axis=1, initial=0)[group]
    return expected, weight
