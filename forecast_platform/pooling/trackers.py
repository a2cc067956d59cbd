"""Rolling trackers, whose releases share respondents.

Two releases whose fresh fraction is f differ by sampling error with variance 2 f v, where independent polls have 2 v.
A firm whose close releases differ far less than that is running a tracker, whether or not the source says so.
"""

import numpy as np
import pandas as pd

from forecast_platform.pooling.angles import Array

CLOSE_DAYS = 8
"""Releases further apart than this are taken to share nobody, unless they are marked."""
FIELD_DAYS = 3
"""A firm that publishes more often than this is taken to roll its sample over as many days."""
LEAST_FIELD_DAYS = 2
"""Whatever fresh fraction a source claims, a firm is taken to need this many days for a whole new sample."""
USUAL_CHANGE, TRACKER_BELOW = 1.4, 0.65
"""Squared change between close releases over 2 v: what independent polls show, and what only trackers fall below."""
PRIOR_PAIRS = 2
LEAST_FRESH = 1 / 7


def overlap(polls: pd.DataFrame, angles: Array, sampling: Array, rounding: Array) -> tuple[Array, Array]:
    """Each poll's fresh fraction, and how many days before its last day the middle of its rolling sample lies.

    The polls are one cycle's, in date order; `angles` is NaN for a party that was not asked about.
    """
    order = pd.Series(np.arange(len(polls)), index=polls.index)
    before = order.groupby([polls["firm"], polls["region"], polls["private"]]).shift(fill_value=-1).to_numpy()
    day = polls["day"].to_numpy()
    gap = np.where(before >= 0, day - day[before], np.inf)
    close = gap <= CLOSE_DAYS
    noise = sampling + sampling[before] + rounding + rounding[before]
    change = np.minimum((angles - angles[before]) ** 2 / noise, 6)
    sampled = np.where(np.isnan(change), 0, (sampling + sampling[before]) / noise).sum(axis=1)
    excess = np.nansum(change - 1, axis=1)  # Sharing respondents removes sampling error, but not rounding.
    pairs = 1 + pd.Series(excess, index=polls.index).where(close & (sampled > 0)) / sampled
    by_firm = pairs.groupby([polls["firm"], polls["breakdown"]])
    usual = ((by_firm.transform("sum") + PRIOR_PAIRS) / (by_firm.transform("count") + PRIOR_PAIRS)).to_numpy()
    rolling = np.where(close & (usual < TRACKER_BELOW), usual / USUAL_CHANGE, 1)
    inferred = np.clip(gap / FIELD_DAYS, LEAST_FRESH, np.maximum(rolling, LEAST_FRESH))
    marked = polls["fresh_fraction"].to_numpy(float)
    fresh = np.where(np.isnan(marked), inferred, np.minimum(marked, np.maximum(gap / LEAST_FIELD_DAYS, LEAST_FRESH)))
    lag = np.minimum(gap, CLOSE_DAYS) * (1 / np.maximum(fresh, 1 / 4) - 1) / 2
    return fresh, np.where(before >= 0, lag, 0)
