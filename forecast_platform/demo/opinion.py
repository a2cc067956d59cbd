"""True vote intention, and the ways in which polls miss it.

    share[day, region] = softmax(log(usual[region]) + national[day] + regional[day, region])

Both drifts are random walks that slowly return to zero. They step further in a campaign and after a dated event.
"""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_platform.demo.plan import PARTIES, PLAN, stream
from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.regions import NATIONAL, POLLING_REGIONS, REGIONS

USUAL = np.array([party.usual for party in PLAN.parties.values()]).T / 100
DAILY_STEP = 0.007
"""In log share, for a party at 30%."""
REGIONAL_STEP = 0.6
CAMPAIGN_STEP = 2.5
EVENT_DAYS = 30
MEMORY_DAYS = 900
GROWTH_DAYS = 90
HOUSE_EFFECT_SD = 0.015
CYCLE_ERROR_SD = 0.005


@dataclass(frozen=True)
class Opinion:
    """`shares` is [days since `start`, regions, parties]; `weights` is each region's share of the voters."""

    start: dt.date
    shares: np.ndarray
    weights: np.ndarray

    def on(self, day: dt.date) -> np.ndarray:
        """True shares, [regions, parties]."""
        return self.shares[(day - self.start).days]

    def as_polled(self, day: dt.date, error: np.ndarray) -> np.ndarray:
        """The shares that a poll samples from, when its national figures are off by `error`."""
        true = self.on(day)
        national = self.weights @ true
        shares = true * np.maximum(1 + error / np.maximum(national, 1e-9), 0.2)
        return shares / shares.sum(axis=1, keepdims=True)

    def table(self) -> pd.DataFrame:
        """One row for each day and polling region, and for the country."""
        shares = np.concatenate([(self.weights @ self.shares)[:, None], self.shares[:, : len(POLLING_REGIONS)]], axis=1)
        days = pd.date_range(self.start, periods=len(shares)).strftime("%Y-%m-%d")
        rows = pd.MultiIndex.from_product([days, [NATIONAL, *POLLING_REGIONS]], names=["date", "region"])
        return pd.DataFrame(shares.reshape(-1, len(PARTIES)).round(4), rows, PARTIES).reset_index()


def draw_opinion(calendar: Calendar, weights: np.ndarray, seed: int, through: dt.date) -> Opinion:
    """Walk from the start of the calendar. Each day takes its own variates in turn, so the past never changes."""
    start = calendar.cycle_start(next(iter(calendar.elections)))
    days = np.arange(start.toordinal(), through.toordinal() + 1)
    lively = [(event.date, event.date + dt.timedelta(EVENT_DAYS)) for event in calendar.events]
    lively += [(each.writ_date, each.vote_date or through) for each in calendar.elections.values() if each.writ_date]
    pace = np.ones(len(days))
    for first, last in lively:
        pace[(days >= first.toordinal()) & (days <= last.toordinal())] = CAMPAIGN_STEP
    variates = stream(seed, "opinion").standard_normal((len(days), 1 + len(REGIONS), len(PARTIES)))
    step = DAILY_STEP * (0.3 / USUAL.max(axis=0)) ** 0.25
    drift = pace[:, None, None] * step * (variates[:, :1] + REGIONAL_STEP * variates[:, 1:])
    for day in range(1, len(days)):
        drift[day] += drift[day - 1] * (1 - 1 / MEMORY_DAYS)
    founded = np.array([party.founded_date.toordinal() for party in PLAN.parties.values()])
    support = USUAL * np.exp(drift) * ((days[:, None, None] - founded) / GROWTH_DAYS).clip(0, 1)
    return Opinion(start, support / support.sum(axis=2, keepdims=True), weights)


def house_effects(seed: int) -> pd.DataFrame:
    """What each firm lastingly adds to each party's national share, beyond what all firms add."""
    effects = _errors(stream(seed, "house effects"), len(PLAN.firms), HOUSE_EFFECT_SD)
    return pd.DataFrame(effects - effects.mean(axis=0), list(PLAN.firms), PARTIES).rename_axis("firm")


def industry_errors(calendar: Calendar, seed: int) -> pd.DataFrame:
    """What all firms add to each party's national share, by cycle."""
    lasting = [party.industry_error for party in PLAN.parties.values()]
    errors = lasting + _errors(stream(seed, "industry"), len(calendar.elections), CYCLE_ERROR_SD)
    return pd.DataFrame(errors, list(calendar.elections), PARTIES).rename_axis("election")


def _errors(rng: np.random.Generator, count: int, spread: float) -> np.ndarray:
    """Rows that add up to zero, with `spread` for a party at 30% and less for smaller ones."""
    size = USUAL.mean(axis=0)
    errors = rng.standard_normal((count, len(PARTIES))) * spread * np.sqrt(size / 0.3)
    return errors - errors.sum(axis=1, keepdims=True) * size / size.sum()
