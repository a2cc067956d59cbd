"""The software-defined assets: one for each stage, and those that fetch sources and publish."""

import inspect
import tempfile
from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from forecast_platform.evaluation.live import last_forecasts
from forecast_platform.orchestration import metadata, provisions, publishing
from forecast_platform.orchestration.checks import CHECKS
from forecast_platform.orchestration.stage import Stage
from forecast_platform.orchestration.stages import forecasts, readers
from forecast_platform.orchestration.step import CASES, NO_CHARTS_TAG, working
from forecast_platform.sources.known.results import final_result
from forecast_platform.warehouse import history
from forecast_platform.warehouse.publish import publish
from forecast_platform.warehouse.schema import SCORE_TABLES
from forecast_platform.warehouse.store import write_table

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
            entry, reused = step.compute(stage)
            charts = {} if NO_CHARTS_TAG in context.run.tags else metadata.charts(step.run, stage, entry)
            outcomes = [check.evaluate(step, entry) for check in checks]
            step.release(stage, None if any(one.severity == dg.AssetCheckSeverity.ERROR for one in outcomes) else entry)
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
    """This case's forecast, kept for good in the home's history. On election day nothing new is added."""
    with working(context) as step:
        run = step.run
        if run.case.variant:
            return dg.MaterializeResult(metadata={"withheld": "A weakened model is only scored."})
        if publishing.is_frozen(run):
            publishing.announce(run.home, "frozen", publishing.FREEZE, run.as_of)
            return dg.MaterializeResult(metadata={"withheld": publishing.FREEZE})
        entries = {stage: step.entry(stage) for stage in {*publishing.UPSTREAM, *forecasts.simulated_elections.reads}}
        forecast_id = publishing.record(run, entries, step.started_at)
        return dg.MaterializeResult(metadata={"forecast_id": forecast_id, "dagster/row_count": 1})


@dg.asset(
    group_name="publication",
    deps=[forecasts.backtest_scores.name],
    partitions_def=CASES,
    required_resource_keys=SESSION,
)
def score_history(context: dg.AssetExecutionContext) -> None:
    """This case's backtest scores, kept in the home's history."""
    with working(context) as step:
        entry = step.entry(forecasts.backtest_scores)
        history.record_scores(step.run.home, {table: entry.file(table) for table in SCORE_TABLES})


@dg.asset(
    group_name="publication",
    deps=[readers.results.name],
    metadata=metadata.schemas(tuple(SCORE_TABLES)),
    required_resource_keys=SESSION,
)
def live_scores(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
    """The last forecast published before each election, scored against its result as soon as there is one."""
    from forecast_platform.evaluation.scores import score_forecast

    with working(context) as step, tempfile.TemporaryDirectory() as scratch:
        run, rows = step.run, 0
        results = step.entry(readers.results).read("results")
        for last in last_forecasts(history.forecasts(run.home), run.election.previous).itertuples():
            actual = final_result(results, last.election)
            vote_date = run.whole_calendar.election(last.election).vote_date
            if actual.empty or vote_date is None or vote_date >= run.today:
                continue
            ridings, seats = (history.forecast_table(run.home, last.forecast_id, name) for name in forecasts.SCORED)
            days_out = (vote_date - last.as_of.date()).days
            scores = score_forecast(ridings, seats, actual, last.election, days_out, last.model)
            files = {table: Path(scratch, table) for table in SCORE_TABLES}
            for table, file in files.items():
                write_table(table, scores[table], file)
            history.record_scores(run.home, files)
            rows += len(scores["backtest_scores"])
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
    """`report.html`: one self-contained page about the headline forecast."""
    from forecast_platform.report.page import write_report

    with working(context) as step:
        if step.run.home.database.exists():
            write_report(step.run.home)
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
