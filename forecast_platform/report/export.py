"""Writing the shareable database, with its tables as CSV files and the report's charts as images."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import duckdb

from forecast_platform.domain.errors import ForecastError
from forecast_platform.domain.files import replacing, write_text
from forecast_platform.domain.home import Home
from forecast_platform.report import style, wording
from forecast_platform.report.edition import figures, meaning, read_edition, records
from forecast_platform.report.page import write_report
from forecast_platform.warehouse import schema
from forecast_platform.warehouse.archive import publishing
from forecast_platform.warehouse.database import DEMO_NOTICE, cautions, reading
from forecast_platform.warehouse.dictionary import data_dictionary
from forecast_platform.warehouse.results import write_csv
from forecast_platform.warehouse.sharing import shareable

ON_REQUEST = ("riding_draws",)
"""Too many rows for a spreadsheet: in the exported database, but a CSV file only when named."""


def write_export(home: Home, folder: Path, names: Sequence[str] = ()) -> tuple[list[Path], list[str]]:
    """Write everything that may be shared, or only the named tables, views and charts.

    Returns the files, and what their reader must be told.
    """
    if Home(folder).history.is_dir():
        raise ForecastError(f"{folder} is a home, whose database an export would replace; give another --out")
    with reading(home):  # Says what to do if nothing has been published.
        pass
    if not names:
        write_report(home)
    with publishing(home):  # A refresh waits to publish, so that all of the files are of one forecast.
        return _write_files(home, folder, names)


def _write_files(home: Home, folder: Path, names: Sequence[str]) -> tuple[list[Path], list[str]]:
    try:
        with shareable(home) as connection:
            notes = cautions(home, connection)
            frames = read_edition(connection)
            charts, tables = figures(frames), _shareable_names()
            if unknown := [name for name in names if name not in (*charts, *tables)]:
                raise ForecastError(
                    f"nothing shareable is called {unknown[0]!r}. "
                    f"Charts: {', '.join(charts)}. Tables: {', '.join(tables)}"
                )
            written = [
                _write_table(connection, name, folder, DEMO_NOTICE in notes)
                for name in tables
                if (name in names if names else name not in ON_REQUEST)
            ]
        dateline = [f"{wording.election_name(row.election)}. {meaning(row)}." for row in records(frames["forecast"])]
        for name, figure in charts.items():
            if name in names or not names:
                spec = style.specification(figure.draw)
                for form in ("svg", "png"):
                    written.append(folder / "charts" / f"{name}.{form}")
                    with replacing(written[-1]) as partial:
                        partial.write_bytes(style.image(spec, form, figure.title, [*dateline, *notes]))
        return written + ([] if names else _write_bundle(home, folder, [*dateline, *notes])), notes
    except (duckdb.OperationalError, OSError) as error:
        raise ForecastError(f"could not export to {folder}: {str(error).splitlines()[0]}") from error


def _shareable_names() -> list[str]:
    tables = [
        name.removeprefix("main.") for name, table in schema.database_tables().items() if table.audience == "public"
    ]
    return tables + [answer.name for answer in schema.answers() if answer.kind == "VIEW"]


def _write_table(connection: duckdb.DuckDBPyConnection, name: str, folder: Path, demo: bool) -> Path:
    label = ", 'demo' AS data" if demo and "data" not in connection.sql(f"FROM {name}").columns else ""
    file = folder / "csv" / f"{name}.csv"
    # Without the byte-order mark, Excel garbles every accent.
    with replacing(file) as partial, partial.open("w", encoding="utf-8-sig", newline="") as out:
        write_csv(connection.execute(f"SELECT *{label} FROM {name}"), out)
    return file


def _write_bundle(home: Home, folder: Path, notes: Sequence[str]) -> list[Path]:
    exported, dictionary = Home(folder), folder / "data-dictionary.md"
    with replacing(exported.database) as partial, shareable(home, partial):
        Path(f"{exported.database}.wal").unlink(missing_ok=True)
    write_text(dictionary, "\n\n".join([*notes, data_dictionary(shared=True)]))
    if not home.report.exists():
        return [exported.database, dictionary]
    with replacing(exported.report) as partial:
        shutil.copyfile(home.report, partial)
    return [exported.database, dictionary, exported.report]
