"""The Parquet store: each asset's tables, filed under a hash of everything that they were computed from.

Nothing here is precious. An entry that is missing, half-written or damaged is computed again.
"""

import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash
from filelock import FileLock

from forecast_platform.domain.files import PARTIAL_PREFIX
from forecast_platform.domain.tables import TABLES

MANIFEST = "manifest.json"
KEEP_ENTRIES = 4
KEEP_SECONDS = 3 * 24 * 3600
_ARROW_TYPES = {
    "text": pa.string(),
    "category": pa.dictionary(pa.int32(), pa.string()),
    "integer": pa.int32(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}


def file_digest(path: Path) -> str:
    """A hash of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def digest(value: object) -> str:
    """A hash of anything made of JSON's types; other values count as their `repr`."""
    return xxhash.xxh3_128_hexdigest(json.dumps(value, sort_keys=True, default=repr).encode())


def write_table(name: str, frame: pd.DataFrame, path: Path) -> None:
    """Write a declared table. The same rows give the same bytes, so a file's hash stands for its content."""
    table = TABLES[name]
    frame = table.conform(frame)
    schema = pa.schema([(column.name, _ARROW_TYPES[column.type]) for column in table.columns])
    arrays = [pa.array(frame[field.name], from_pandas=True).cast(field.type, safe=False) for field in schema]
    pq.write_table(pa.table(arrays, schema=schema), path)


def read_table(name: str, path: Path) -> pd.DataFrame:
    """Read a declared table."""
    frame = pq.read_table(path).to_pandas(date_as_object=False, split_blocks=True, self_destruct=True)
    return TABLES[name].conform(frame)


@dataclass(frozen=True)
class Entry:
    """One stored result: a folder of files, and the hash of each."""

    folder: Path
    digests: dict[str, str]

    @property
    def version(self) -> str:
        return digest(self.digests)

    def file(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def digest_of(self, table: str) -> str | None:
        return self.digests.get(self.file(table).name)

    def read(self, table: str) -> pd.DataFrame:
        return read_table(table, self.file(table))

    def rows(self, table: str) -> int:
        return pq.read_metadata(self.file(table)).num_rows


def open_entry(folder: Path) -> Entry | None:
    """The entry in a folder, if all of its files are as they were written."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        found = {file.name: file_digest(file) for file in folder.iterdir() if file.name != MANIFEST}
    except (FileNotFoundError, ValueError):
        return None
    return Entry(folder, found) if found == manifest else None


def fetch(shelf: Path, key: str, fill: Callable[[Path], None]) -> tuple[Entry, bool]:
    """The entry under `key`, and whether it was there already. If not, `fill` writes its files into an empty folder.

    A second run that wants the same entry waits for the first and then reuses it.
    """
    shelf.mkdir(parents=True, exist_ok=True)
    folder = shelf / key
    with FileLock(shelf / f"{key}.lock"):
        if entry := open_entry(folder):
            os.utime(folder)
            return entry, True
        _evict(shelf)
        for debris in (folder, *shelf.glob(f"{PARTIAL_PREFIX}{key}-*")):
            shutil.rmtree(debris, ignore_errors=True)
        partial = shelf / f"{PARTIAL_PREFIX}{key}-{uuid.uuid4().hex[:8]}"
        partial.mkdir()
        try:
            fill(partial)
            digests = {file.name: file_digest(file) for file in partial.iterdir()}
            (partial / MANIFEST).write_text(json.dumps(digests), encoding="utf-8")
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return Entry(folder, digests), False


def remove_unused(folders: list[Path], spare: int = 0) -> None:
    """Remove the folders that have gone unused for days, except for the `spare` that were used last."""
    used = {}
    for folder in folders:
        try:
            used[folder] = folder.stat().st_mtime
        except FileNotFoundError:  # Another run has just renamed or removed it.
            continue
    for folder in sorted(used, key=used.__getitem__, reverse=True)[spare:]:
        if used[folder] < time.time() - KEEP_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
            folder.with_name(f"{folder.name}.lock").unlink(missing_ok=True)


def _evict(shelf: Path) -> None:
    remove_unused([path for path in shelf.iterdir() if path.is_dir()], spare=KEEP_ENTRIES)
