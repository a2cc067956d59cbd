"""Loading history's files into the database's tables.

Columns are matched by name, so history that an earlier release wrote loads with nulls in the columns added since.
"""

import glob
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from forecast_platform.domain.tables import TABLES
from forecast_platform.warehouse import archive, schema

FILES_AT_ONCE = 500
"""DuckDB holds the footer of every file that one query reads by name."""


def replace_rows(connection: duckdb.DuckDBPyConnection, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """Fill a table, given by its qualified name, from JSON values."""
    table = schema.database_tables()[name]
    schema.create_table(connection, name, table)
    values = pa.table({column.name: [row.get(column.name) for row in rows] for column in table.columns})
    connection.register("incoming", values).execute(f"INSERT INTO {name} FROM incoming")


def replace_table(connection: duckdb.DuckDBPyConnection, name: str, files: Sequence[Path]) -> None:
    """Fill a table of schema `main` from Parquet files."""
    schema.create_table(connection, f"main.{name}", TABLES[name])
    if files:
        check = _readable if name in schema.SCORE_TABLES else archive.verified
        connection.execute(f"INSERT INTO main.{name} BY NAME SELECT {_columns(name)} FROM {_scan(map(check, files))}")


def update_history(
    connection: duckdb.DuckDBPyConnection, name: str, gone: Sequence[str], new: Mapping[str, Path]
) -> None:
    """Remove the rows of some forecasts from a table of schema `history`, and add those of others."""
    if gone:
        connection.execute(f"DELETE FROM history.{name} WHERE forecast_id IN (SELECT unnest(?))", [gone])
    keys = list(new)
    for start in range(0, len(keys), FILES_AT_ONCE):
        batch = keys[start : start + FILES_AT_ONCE]
        owners = pa.table({"forecast_id": batch, "digest": [new[key].stem for key in batch]})
        files = map(archive.verified, dict.fromkeys(new[key] for key in batch))
        connection.register("owners", owners).execute(
            f"INSERT INTO history.{name} BY NAME SELECT owners.forecast_id, {_columns(name)} "
            f"FROM {_scan(files)} JOIN owners ON owners.digest = parse_filename(filename, true)"
        )


def _columns(name: str) -> str:
    return f"COLUMNS('^({'|'.join(column.name for column in TABLES[name].columns)})$')"


def _scan(files: Iterable[Path]) -> str:
    names = ", ".join(schema.literal(glob.escape(str(file))) for file in files)
    return f"read_parquet([{names}], union_by_name = true, filename = true, hive_partitioning = false)"


def _readable(file: Path) -> Path:
    try:
        pq.ParquetFile(file, page_checksum_verification=True).read()
    except (pa.ArrowException, OSError) as error:
        raise archive.damaged(file, "these scores, which `forecast backtest` computes again") from error
    return file
