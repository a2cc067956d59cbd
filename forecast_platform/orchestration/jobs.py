"""The jobs. Each is a selection of the same assets."""

import dagster as dg

_select = dg.AssetSelection.assets
_PUBLISH = _select("database", "report")
_SCRAPED = _select("wikipedia_pages")
_FORECAST = _select("forecast_history").upstream() - _SCRAPED
_SCORED = _FORECAST | _select("backtest_scores", "score_history")

refresh = dg.define_asset_job(
    "refresh",
    _FORECAST | _select("live_scores") | _PUBLISH,
    description="Bring a case up to date and publish it. What has not changed is reused.",
)
scenario = dg.define_asset_job(
    "scenario", _FORECAST | _PUBLISH, description="Run a scenario's case on its baseline's random draws."
)
backtest = dg.define_asset_job(
    "backtest", _SCORED | _PUBLISH, description="Forecast a past election, score it and publish the scores."
)
scrape = dg.define_asset_job(
    "scrape", _SCRAPED.upstream(), description="Read Wikipedia again, and fetch any official file that is due."
)
score_election = dg.define_asset_job(
    "score_election",
    _select("live_scores").upstream() | _PUBLISH,
    description="Score the last live forecast against the result, leaving that forecast as it is.",
)
compare_estimators = dg.define_asset_job(
    "compare_estimators",
    _select("estimator_comparison").upstream() - _SCRAPED,
    description="Check Newton's method against Biogeme on a case's synthetic poll.",
)
JOBS = (refresh, scenario, backtest, scrape, score_election, compare_estimators)
