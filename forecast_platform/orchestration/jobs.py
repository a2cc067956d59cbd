"""The jobs. Each is a selection of the same assets."""

from functools import partial

import dagster as dg

# The run log stays out of the terminal. The UI still has all of it.
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}

_job = partial(dg.define_asset_job, config=QUIET)
_select = dg.AssetSelection.assets
_PUBLISH = _select("database", "report")
_SCRAPED = _select("wikipedia_pages")
_FORECAST = _select("forecast_history").upstream() - _SCRAPED
_SCORED = _FORECAST | _select("backtest_scores", "score_history")

refresh = _job(
    "refresh",
    _FORECAST | _select("live_scores") | _PUBLISH,
    description="Bring a case up to date and publish it. What has not changed is reused.",
)
scenario = _job("scenario", _FORECAST | _PUBLISH, description="Run a scenario's case on its baseline's random draws.")
backtest = _job(
    "backtest", _SCORED | _PUBLISH, description="Forecast a past election, score it and publish the scores."
)
scrape = _job(
    "scrape", _SCRAPED.upstream(), description="Read Wikipedia again, and fetch any official file that is due."
)
score_election = _job(
    "score_election",
    _select("live_scores").upstream() | _PUBLISH,
    description="Score the last live forecast against the result, leaving that forecast as it is.",
)
publish = _job("publish", _PUBLISH, description="Write the database and the reports from history, as it is.")
compare_estimators = _job(
    "compare_estimators",
    _select("estimator_comparison").upstream() - _SCRAPED,
    description="Check Newton's method against Biogeme on a case's synthetic poll.",
)
JOBS = (refresh, scenario, backtest, scrape, score_election, publish, compare_estimators)
