"""The software-defined assets: one for each stage, and those that fetch sources and publish."""

import inspect
from collections.abc import Iterator

import dagster as dg

from forecast_platform.evaluation.live import score_live
from forecast_platform.orchestration import holding, metadata, provisions, publishing
from forecast_platform.orchestration.checks import CHECKS
from forecast_platform.orchestration.question import is_trial
from forecast_platform.orchestration.stage import Stage
from forecast_platform.orchestration.stages import forecasts, readers
from forecast_platform.orchestration.step import CASES, NO_CHARTS_TAG, working
from forecast_platform.orchestration.views import check_and_release, compute_views
from forecast_platform.report.page import write_reports
from forecast_platform.warehouse.publish import publish
from forecast_platform.warehouse.schema import SCORE_TABLES
from forecast_platform.warehouse.scores import record_scores

SESSION = {"session"}


def stage_asset(stage: Stage) -> dg.AssetsDefinition:
    """A stage as an asset, with its checks. All but the readers are partitioned by case."""
    checks = [check for check in CHECKS if check.stage is stage]
    fetched = ["wikipedia_pages"] * (stage is readers.polls) + ["source_files"] * (stage.files is not None)

    @dg.asset(
        name=stage.name,
        description=inspect.getdoc(stage.function),
        group_name=stage.group,
        deps=fetched + [other.name for other in stage.reads],
        partitions_def=None if stage in readers.READERS else CASES,
        metadata=metadata.schemas(stage.tables),
        check_specs=[check.spec for check in checks],
        code_version=stage.code_version,
        kinds={"parquet"},
        required_resource_keys=SESSION,
    )
    def materialise(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult]:
        with working(context) as step:
            results = compute_views(step, stage)
            _, entry, reused = results[-1]
            charts = {} if NO_CHARTS_TAG in context.run.tags else metadata.charts(step.run, stage, entry)
            outcomes = check_and_release(step, stage, results, checks)
        yield dg.MaterializeResult(
            metadata={**metadata.row_counts(stage, entry), "reused": reused, **charts},
            data_version=dg.DataVersion(entry.version),
            check_results=outcomes,
        )

    return materialise


@dg.asset(group_name="sources", required_resource_keys=SESSION)
def source_files(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
    """The data folder: the generated demo, the official downloads, or a folder of the user's."""
    with working(context) as step:
        provisions.provide(step.run)
        return dg.MaterializeResult(metadata={"data": step.run.source.label, "folder": step.run.data})


@dg.asset(group_name="sources", deps=[source_files], required_resource_keys=SESSION)
def wikipedia_pages(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
    """The current revision of Wikipedia's poll page. Earlier revisions are kept beside it."""
    with working(context) as step:
        return dg.MaterializeResult(metadata={"pages scraped": provisions.scrape_pages(step.run)})


@dg.asset(
    group_name="publication",
    deps=[stage.name for stage in publishing.UPSTREAM],
    partitions_def=CASES,
    metadata=metadata.schemas(("forecast",)),
    required_resource_keys=SESSION,
)
def forecast_history(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
    """This case's forecast, kept for good in each view's history. On election day nothing new is added."""
    with working(context) as step:
        run = step.run
        if run.case.variant:
            return dg.MaterializeResult(metadata={"withheld": "A weakened model is only scored."})
        if holding.is_frozen(run):
            holding.hold(run.public_view, "frozen", holding.FREEZE)
            return dg.MaterializeResult(metadata={"withheld": holding.FREEZE})
        stages, recorded = {*publishing.UPSTREAM, *forecasts.simulated_elections.reads}, publishing.Recorded()
        for view in step.views(stages):
            entries = {stage: view.entry(stage) for stage in stages}
            recorded = publishing.record(view.run, entries, step.started_at, recorded)
        forecast_id = recorded.scenario or recorded.baseline
        return dg.MaterializeResult(metadata={"forecast_id": forecast_id, "dagster/row_count": 1})


@dg.asset(
    group_name="publication",
    deps=[forecasts.backtest_scores.name],
    partitions_def=CASES,
    required_resource_keys=SESSION,
)
def score_history(context: dg.AssetExecutionContext) -> None:
    """This case's backtest scores, kept in each view's history. A trial never replaces the record."""
    with working(context) as step:
        for view in step.views([forecasts.backtest_scores]):
            scores = {table: view.entry(forecasts.backtest_scores).read(table) for table in SCORE_TABLES}
            forecast = publishing.forecast_row(view.run, view.entry(readers.polls))
            record_scores(view.run.home, scores, forecast, is_trial(view.run))


@dg.asset(
    group_name="publication",
    deps=[readers.results.name],
    metadata=metadata.schemas(tuple(SCORE_TABLES)),
    required_resource_keys=SESSION,
)
def live_scores(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
    """The last forecast published before each election, scored against its result as soon as there is one."""
    with working(context) as step:
        run, results, rows = step.run, step.entry(readers.results).read("results"), 0
        for home in run.home.views:
            for forecast, scores in score_live(home, results, run.whole_calendar, run.election.previous, run.today):
                record_scores(home, scores, forecast)
                rows += len(scores["backtest_scores"]) * home.public
        return dg.MaterializeResult(metadata={"dagster/row_count": rows})


@dg.asset(
    group_name="publication",
    deps=[forecast_history, score_history, live_scores],
    kinds={"duckdb"},
    required_resource_keys=SESSION,
)
def database(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
    """`forecast.duckdb`, built from history beside the old one and renamed into place, so readers never block it."""
    with working(context) as step:
        written = publish(step.run.home)
        return dg.MaterializeResult(metadata={"reused": not written, "file": step.run.home.database})


@dg.asset(group_name="publication", deps=[database], required_resource_keys=SESSION)
def report(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
    """`report.html`, from public inputs alone, and `report-private.html` if private ones add anything."""
    with working(context) as step:
        write_reports(step.run.home)
        return dg.MaterializeResult(metadata={"file": step.run.home.report})


def _with_upstream(stages: tuple[Stage, ...]) -> dict[Stage, None]:
    found: dict[Stage, None] = {}
    for stage in stages:
        found |= _with_upstream(tuple(other for other in stage.reads if other not in found)) | {stage: None}
    return found


STAGES = tuple(_with_upstream((*publishing.UPSTREAM, forecasts.backtest_scores, *(check.stage for check in CHECKS))))
ASSETS = (
    *(source_files, wikipedia_pages),
    *map(stage_asset, STAGES),
    *(forecast_history, score_history, live_scores, database, report),
)
