"""Shares from the fit: joint draws on the day that is forecast, and the trend that leads up to it."""

import datetime as dt

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline

from forecast_platform.domain.regions import NATIONAL, POLLING_REGIONS
from forecast_platform.pooling.angles import Array
from forecast_platform.pooling.fit import AreaFit, PoolFit
from forecast_platform.pooling.geography import regional_shares
from forecast_platform.pooling.lookahead import widening_draws
from forecast_platform.pooling.smoother import Gaussian

AREAS = (NATIONAL, *POLLING_REGIONS)
DRAWS = 10_000
TREND_DRAWS = 400
SEED = 1867


def joint_draws(fit: PoolFit, pool_scales: pd.DataFrame, target_date: dt.date, corrected: bool) -> Array:
    """Shares [draw, area, party] on the target date. Successive draws take the draws of the scales in turn."""
    rng = np.random.default_rng(SEED)
    cycle = fit.record.cycle
    ahead = np.array([cycle.end, max(target_date.toordinal(), cycle.end)])
    widening = widening_draws(pool_scales, int(ahead[1] - ahead[0]), DRAWS, rng)
    angles = []
    for area in (fit.nation, *fit.regions):
        today, move = rng.standard_normal((2, DRAWS, area.correction.shape[1]))
        for index, scales in enumerate(area.scales):
            own = slice(index, None, len(area.scales))
            step = np.linalg.cholesky(scales.step_covariance(area.area))
            length = np.sqrt(scales.duration(cycle.exposure(ahead))[1] * widening[own, None])
            last = Gaussian(area.opinion.mean[index, -1], area.opinion.covariance[index, -1])
            today[own] = last.draw(today[own]) + length * move[own] @ step.T
        angles.append(today if corrected else today - area.correction[-1])
    return _shares(fit, np.stack(angles, axis=-2), np.array(ahead[1]))


def trend_draws(fit: PoolFit, days: Array, corrected: bool) -> Array:
    """Shares [day, draw, area, party]. Every day has the same balanced normals, so that summaries are smooth."""
    normals = balanced_normals(TREND_DRAWS, len(AREAS), fit.nation.correction.shape[1])
    angles = [
        _on_days(area, days, corrected).draw(normals[:, index]) for index, area in enumerate((fit.nation, *fit.regions))
    ]
    return _shares(fit, np.stack(angles, axis=-2), days[:, None])


def balanced_normals(count: int, *shape: int) -> Array:
    """Standard normals [count, *shape] whose mean is exactly zero and whose covariance is exactly the identity."""
    half = np.random.default_rng(SEED).standard_normal((count // 2, int(np.prod(shape))))
    half = np.linalg.qr(half).Q * np.sqrt(len(half))
    return np.vstack([half, -half]).reshape(count, *shape)


def over_scales(draws: Gaussian) -> Gaussian:
    """The mean and covariance of the mixture over the draws of the scales."""
    mean = draws.mean.mean(axis=0)
    apart = draws.mean - mean
    return Gaussian(mean, (draws.covariance + apart[..., None] * apart[..., None, :]).mean(axis=0))


def _on_days(area: AreaFit, days: Array, corrected: bool) -> Gaussian:
    mean, covariance = over_scales(area.opinion)
    at_knots = (mean if corrected else mean - area.correction, covariance)
    return Gaussian(*(make_interp_spline(area.series.days, values, k=1)(days) for values in at_knots))


def _shares(fit: PoolFit, angles: Array, days: Array) -> Array:
    """The nation is given as the regions' weighted sum, so that they add up exactly."""
    last = fit.record.last
    assert last is not None
    regional = regional_shares(fit.record.shares(angles[..., 0, :], days), angles[..., 1:, :], last)
    return np.concatenate([(last.weights @ regional)[..., None, :], regional], axis=-2)
