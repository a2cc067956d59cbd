"""Building `forecast.duckdb` from history.

The database is built beside the old one and renamed into place, so a reader never blocks a run or sees half of one.
It starts as a copy of the old one if that is, byte for byte, what was last published; only tables and forecasts whose
files have changed are then loaded. Any doubt, such as another release or a changed byte, starts it from nothing.
"""

import hashlib
import shutil
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb
from pydantic import BaseModel

from forecast_platform.domain.errors import InputError
from forecast_platform.domain.files import replacing, write_text
from forecast_platform.domain.home import Home
from forecast_platform.warehouse import archive, loading, schema
from forecast_platform.warehouse.archive import Manifest
from forecast_platform.warehouse.notices import read_notices

MEMORY = "2GB"
"""Left alone, DuckDB would cache a whole population of 37 million as it writes it."""


class Contents(BaseModel):
    """What a database was built from: a stamp for each table of `main`, and for each forecast of a history table."""

    layout: str = ""
    rows: str = ""
    main: dict[str, str] = {}
    history: dict[str, dict[str, str]] = {}


class Receipt(BaseModel):
    """The last publication."""

    checksum: int | None = None
    contents: Contents = Contents()
    substance: str = ""


def publish(home: Home) -> bool:
    """Bring the database up to date with history. Returns whether it had to be written."""
    with archive.publishing(home):
        recorded = archive.manifests(home)
        headline = archive.headline(recorded)
        main = _main_files(home, headline)
        if not recorded and not any(main.values()):
            return False
        rows = {
            "main.forecast": [headline.forecast] if headline else [],
            "history.forecast": [manifest.forecast for manifest in recorded],
            "main.notices": read_notices(home),
        }
        history = {name: _history_files(home, recorded, name) for name in (*schema.SUMMARIES, schema.RETAINED_DRAWS)}
        wanted = Contents(
            layout=_digest([schema.database_tables(), *schema.answers()]),
            rows=_digest([rows]),
            main={name: _digest(map(_stamp, files)) for name, files in main.items() if f"main.{name}" not in rows},
            history={name: {key: _stamp(file) for key, file in files.items()} for name, files in history.items()},
        )
        last = _last_receipt(home)
        if last.contents == wanted and last.checksum == checksum(home.database):
            return False

        with replacing(home.database) as partial, duckdb.connect() as connection:
            connection.execute(
                f"SET memory_limit = '{MEMORY}'; SET temp_directory = {schema.literal(f'{partial}.tmp')}"
            )
            had = _start(connection, partial, home, last, wanted.layout)
            for name, table_rows in rows.items():
                loading.replace_rows(connection, name, table_rows)
            for name, stamp in wanted.main.items():
                if had.main.get(name) != stamp:
                    loading.replace_table(connection, name, main[name])
            for name, stamps in wanted.history.items():
                before = had.history.get(name, {})
                gone = [key for key, stamp in before.items() if stamps.get(key) != stamp]
                new = {key: history[name][key] for key, stamp in stamps.items() if before.get(key) != stamp}
                loading.update_history(connection, name, gone, new)
            # Closing would also checkpoint, but would swallow the error of a full disk.
            connection.execute("COMMIT; CHECKPOINT published; USE memory; DETACH published")
            receipt = Receipt(checksum=checksum(partial), contents=wanted, substance=_substance(wanted, rows))
            # An analyst's writable session leaves a log that DuckDB would replay into the new file.
            Path(f"{home.database}.wal").unlink(missing_ok=True)
        write_text(_receipt_file(home), receipt.model_dump_json())
        return True


def substance(home: Home) -> str:
    """Identifies what the database says. Unlike its bytes, this stays the same when the headline is asked for again."""
    last, found = _last_receipt(home), checksum(home.database)
    return last.substance if last.substance and last.checksum == found else str(found)


def _substance(contents: Contents, rows: dict[str, list[dict[str, Any]]]) -> str:
    """The views use only the order of requests and notices, and not their times."""
    forecasts, notices = rows["history.forecast"], rows["main.notices"]
    times = sorted({row["requested_at"] for row in forecasts} | {row["noticed_at"] for row in notices})
    rank = {time: place for place, time in enumerate(times)}
    ranked = [row | {"requested_at": rank[row["requested_at"]]} for row in forecasts]
    return _digest([contents.layout, contents.main, contents.history, ranked, notices])


def _start(connection: duckdb.DuckDBPyConnection, partial: Path, home: Home, last: Receipt, layout: str) -> Contents:
    """Open the database to be, and return what it already holds."""
    if last.contents.layout == layout and home.database.exists():
        shutil.copyfile(home.database, partial)
        if checksum(partial) != last.checksum:
            partial.unlink()
    reused = partial.exists()
    schema.attach_new(connection, partial)
    connection.execute("BEGIN")
    if reused:
        return last.contents
    for name, table in schema.database_tables().items():
        schema.create_table(connection, name, table)
    schema.create_answers(connection)
    return Contents()


def _main_files(home: Home, headline: Manifest | None) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {name: [] for name in schema.PUBLISHED}
    for name in schema.SCORE_TABLES:
        files[name] = archive.finished(home.history / "scores" / name, ".parquet")
    if headline is None:
        return files
    for name in files.keys() & headline.digests.keys():
        files[name] = [archive.table_file(home, name, headline.digests[name])]
        if not files[name][0].exists():
            cause = "missing, and the headline needs it. Restore it from a backup, or run a forecast as of {} or later"
            raise InputError(files[name][0], cause.format(headline.forecast["as_of"][:10]))
    return files


def _history_files(home: Home, recorded: list[Manifest], table: str) -> dict[str, Path]:
    present = {file.stem: file for file in archive.finished(home.history / "tables" / table, ".parquet")}
    return {one.id: present[one.digests[table]] for one in recorded if one.digests.get(table) in present}


def _stamp(file: Path) -> str:
    """Changes when a file is written to, so that damage is reported at once, and not at some later rebuild."""
    status = file.stat()
    return f"{file.stem} {status.st_size} {status.st_mtime_ns}"


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()


def checksum(file: Path) -> int | None:
    """A quick check of a whole file; None if there is no such file."""
    if not file.exists():
        return None
    total = 0
    with file.open("rb") as content:
        while block := content.read(1 << 20):
            total = zlib.crc32(block, total)
    return total


def _receipt_file(home: Home) -> Path:
    return home.root / f".{home.database.name}.json"


def _last_receipt(home: Home) -> Receipt:
    try:
        return Receipt.model_validate_json(_receipt_file(home).read_bytes())
    except (FileNotFoundError, ValueError):
        return Receipt()
