"""The part of the database that may be shared. The report and exports see nothing else.

Rules go by column name, so a table that is declared later is covered without a change here.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from forecast_platform.domain.bundled import bundled
from forecast_platform.domain.home import Home
from forecast_platform.domain.tables import SQL_TYPES, Table
from forecast_platform.warehouse import schema
from forecast_platform.warehouse.database import reading

_FOLDERS = schema.literal(r"""(^|[\s'"(=])(~?/|[A-Za-z]:\\)([^/\\:;]*[^/\\:; ][/\\])+""")
"""The folders of an absolute path. The slashes of a web address follow no space, so it stays whole."""
_WITHHELD = "'Withheld, since it concerns a private poll.'"


@contextmanager
def shareable(home: Home, file: Path | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection whose default database has the public tables, less all that is private, and the views over them.

    Given a file, that database is written there. Otherwise its tables are views, which cost nothing until read.
    """
    with reading(home, "whole") as connection:
        connection.execute((bundled("sql") / "secrets.sql").read_text(encoding="utf-8"))
        stored = _stored_columns(connection)
        if file:
            schema.attach_new(connection, file)
        else:
            connection.execute("USE memory; CREATE SCHEMA history")
        for name, table in schema.database_tables().items():
            if table.audience != "public":
                continue
            if file:
                schema.create_table(connection, name, table)
            rows = _public_rows(name, table, stored.get(name, []))
            connection.execute(f"INSERT INTO {name} {rows}" if file else f"CREATE VIEW {name} AS {rows}")
        schema.create_answers(connection, comments=bool(file))
        if file:
            connection.execute("CHECKPOINT")
        yield connection


def _stored_columns(connection: duckdb.DuckDBPyConnection) -> dict[str, list[str]]:
    """An earlier release may have published the database, without some of today's tables and columns."""
    query = "SELECT schema_name || '.' || table_name, list(column_name) FROM duckdb_columns()"
    return dict(connection.execute(f"{query} WHERE database_name = 'whole' GROUP BY ALL").fetchall())


def _public_rows(name: str, table: Table, stored: list[str]) -> str:
    values = ", ".join(
        f'{_value(column.name) if column.name in stored else "NULL"}::{SQL_TYPES[column.type]} AS "{column.name}"'
        for column in table.columns
    )
    if not stored:
        return f"SELECT {values} LIMIT 0"
    conditions = ["private IS FALSE" if "private" in stored else "true"]
    if "poll_id" in stored:
        conditions.append("poll_id NOT IN (FROM secret_polls)")
    else:
        conditions += [f"{column} NOT IN (FROM secret_{column}s)" for column in ("firm", "source") if column in stored]
    return f"SELECT {values} FROM whole.{name} WHERE {' AND '.join(conditions)}"


def _value(column: str) -> str:
    without_folders = rf"regexp_replace({column}, {_FOLDERS}, '\1', 'g')"
    if column == "source":
        return without_folders
    if column in ("description", "reason"):
        return f"if(regexp_matches({column}, (FROM secret_words)), {_WITHHELD}, {without_folders})"
    return f'"{column}"'
