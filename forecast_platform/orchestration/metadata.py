"""What the Dagster UI shows on an asset: schemas, row counts and charts."""

import base64
from pathlib import Path
from typing import Any

import dagster as dg

from forecast_platform.domain.homes import DEMO
from forecast_platform.domain.tables import SQL_TYPES, TABLES
from forecast_platform.orchestration.run import Run
from forecast_platform.orchestration.stage import Stage, code_digest
from forecast_platform.warehouse.store import Entry, digest, fetch

CHARTED = (
    "vote_intention",
    "house_effects",
    "model_coefficients",
    "synthetic_poll_fit",
    "population_fit",
    "seat_draws",
    "backtest_calibration",
)


def _schema(table: str) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(
                column.name,
                SQL_TYPES[column.type],
                column.description,
                dg.TableColumnConstraints(nullable=column.nullable),
            )
            for column in TABLES[table].columns
        ]
    )


def schemas(tables: tuple[str, ...]) -> dict[str, Any]:
    """The first table's schema where the UI looks for one, and the others' beside it."""
    return {"dagster/column_schema": _schema(tables[0])} | {f"{table} columns": _schema(table) for table in tables[1:]}


def row_counts(stage: Stage, entry: Entry) -> dict[str, Any]:
    """The size of each table of a stored result, and where it is."""
    first, *others = stage.tables
    counts = {f"{table} rows": entry.rows(table) for table in others}
    return {"dagster/row_count": entry.rows(first), **counts, "folder": dg.MetadataValue.path(entry.folder)}


def charts(run: Run, stage: Stage, entry: Entry) -> dict[str, Any]:
    """A picture of each table that has one. Pictures are stored like tables, so each is drawn once."""
    pictures, demo = {}, run.source.label == DEMO
    for table in (table for table in stage.tables if table in CHARTED):

        def draw(folder: Path, table: str = table) -> None:
            from forecast_platform.report.asset_charts import asset_chart

            (folder / "chart.png").write_bytes(asset_chart(table, {table: entry.read(table)}, demo) or b"")

        drawn, _ = fetch(run.home.store / "charts", digest([entry.digest_of(table), demo, code_digest("report")]), draw)
        if png := base64.b64encode((drawn.folder / "chart.png").read_bytes()).decode():
            pictures[f"{table} chart"] = dg.MetadataValue.md(f"![{table}](data:image/png;base64,{png})")
    return pictures
