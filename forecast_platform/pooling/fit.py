"""The current cycle's posterior, for the nation and for each region, at every draw of the scales."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_platform.domain.calendar import Calendar, Election
from forecast_platform.pooling.angles import Array
from forecast_platform.pooling.cycles import CycleRecord, current_cycle, past_cycles
from forecast_platform.pooling.influence import bound_loudest_firm
from forecast_platform.pooling.parameters import NATION, REGIONS, Scales, stored_scales
from forecast_platform.pooling.readings import poll_table
from forecast_platform.pooling.robust import Reweighted, fit_alone, reweight
from forecast_platform.pooling.series import Series
from forecast_platform.pooling.smoother import Gaussian, bias_prior, eliminate, smooth

ROUNDS = 4


@dataclass(frozen=True)
class AreaFit:
    """One area's posterior. The first axis of `opinion`, `house` and `scales` is the draw of the scales."""

    area: int
    scales: Sequence[Scales]
    central: Reweighted
    opinion: Gaussian
    """[draw, knot, angle]"""
    house: Gaussian
    """[draw, unit, angle]: each unit's bias less the industry's."""
    correction: Array
    """[knot, angle]: what the industry's past error adds to opinion."""

    @property
    def series(self) -> Series:
        return self.central.evidence.series


@dataclass(frozen=True)
class PoolFit:
    """The nation's fit, each region's drift from it, and the earlier cycles that they rest on."""

    record: CycleRecord
    nation: AreaFit
    regions: list[AreaFit]
    past: list[CycleRecord]


def fit_pool(
    polls: pd.DataFrame,
    poll_shares: pd.DataFrame,
    results: pd.DataFrame,
    pool_scales: pd.DataFrame,
    calendar: Calendar,
    election: Election,
    as_of: dt.date,
    target_date: dt.date,
) -> PoolFit:
    """Fit the current cycle, with what earlier cycles showed of the firms and the industry."""
    table = poll_table(polls, poll_shares, election.parties)
    record = current_cycle(table, results, calendar, election, as_of, target_date)
    past = past_cycles(table, results, calendar, election)
    national, regional = stored_scales(pool_scales, NATION), stored_scales(pool_scales, REGIONS)
    past_fits = [fit_alone(earlier.national_series(earlier.national), national[0], 0) for earlier in past]
    nation = fit_area(record.national_series(record.national), past_fits, national, 0)
    polled = [
        (earlier, earlier.regional(fit))
        for earlier, fit in zip(past, past_fits, strict=True)
        if earlier.last and (earlier.polls["area"].nunique() > 1)
    ]
    regions = []
    for area, readings in enumerate(record.regional(nation.central)):
        history = [fit_alone(earlier.regional_series(area, read[area]), regional[0], area) for earlier, read in polled]
        regions.append(fit_area(record.regional_series(area, readings), history, regional, area))
    return PoolFit(record, nation, regions, past)


def fit_area(series: Series, past: Sequence[Reweighted], scales: Sequence[Scales], area: int) -> AreaFit:
    """Find the weights at the scales' mode, then smooth with them at every draw."""
    history = [fit.evidence for fit in past]
    prior = bias_prior(history, series, scales[0], area)
    central = reweight(series, scales[0], area, prior, ROUNDS if len(series.polls) else 0)
    central = bound_loudest_firm(central, scales[0], area, prior, ROUNDS)
    opinion, house = [], []
    for draw in scales[1:] or scales:
        evidence = eliminate(series, draw, area, central.weight, central.volatility)
        posterior = smooth(evidence, bias_prior(history, series, draw, area))
        apart = posterior.bias_root - posterior.bias_root[0]
        opinion.append(posterior.marginals)
        house.append(Gaussian(posterior.bias - posterior.bias[0], apart @ apart.swapaxes(1, 2)))
    industry = np.tile(prior.mean[: series.reading.shape[1]], len(series.firms))
    uncorrected = smooth(central.evidence, prior._replace(mean=prior.mean - industry))
    return AreaFit(
        area,
        scales[1:] or scales,
        central,
        _stack(opinion),
        _stack(house),
        central.posterior.opinion - uncorrected.opinion,
    )


def _stack(parts: Sequence[Gaussian]) -> Gaussian:
    return Gaussian(np.array([part.mean for part in parts]), np.array([part.covariance for part in parts]))
