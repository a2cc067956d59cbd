"""Which published forecasts stand for an election, once its result is in."""

import pandas as pd

from forecast_platform.domain.case import BASELINE


def last_forecasts(forecasts: pd.DataFrame, previous: str | None) -> pd.DataFrame:
    """Each election's last live baseline, with the `model` name under which it is scored.

    If the `previous` election has none, its last past-dated run stands in, as a `replay`: so a rollover can be
    rehearsed, but never passes for a live record.
    """
    baselines = forecasts[(forecasts.scenario == BASELINE) & (forecasts.live | (forecasts.election == previous))]
    last = baselines.sort_values(["live", "as_of", "requested_at"]).groupby("election").tail(1)
    return last.assign(model=last.live.map({True: "live", False: "replay"}))
