"""The files of the history folder, which is the one thing in a home that cannot be computed again.

    history/tables/<table>/<digest>.parquet   a table's rows, named after their bytes, so forecasts share equal tables
    history/forecasts/<forecast_id>.json      a forecast's own row, and the digest of each of its tables
    history/scores/, history/notices/         backtest scores, and one file per notice

Every file appears in one step, and a forecast's JSON file comes last: a run that dies has recorded all or nothing.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import duckdb
from filelock import FileLock
from pydantic import BaseModel, model_validator

from forecast_platform.domain.case import BASELINE
from forecast_platform.domain.errors import ForecastError, InputError
from forecast_platform.domain.files import PARTIAL_PREFIX, replacing, write_text
from forecast_platform.domain.home import Home


class Manifest(BaseModel):
    """One recorded forecast. Dates are ISO text, which sorts in time order."""

    forecast: dict[str, Any]
    digests: dict[str, str]

    @model_validator(mode="after")
    def _can_be_ranked(self) -> "Manifest":
        if not all(isinstance(self.forecast.get(key), str) for key in ("forecast_id", "as_of", "requested_at")):
            raise ValueError("not a forecast")
        return self

    @property
    def id(self) -> str:
        return self.forecast["forecast_id"]

    @property
    def rank(self) -> tuple[str, str]:
        """A run dated in the future counts as of the day it was asked for, or it would outrank every real one."""
        as_of, asked = self.forecast["as_of"][:10], self.forecast["requested_at"]
        return as_of if self.forecast.get("live") else min(as_of, asked[:10]), asked


@contextmanager
def publishing(home: Home) -> Iterator[None]:
    """Hold the lock of history, the database and the report, which dies with its process. Not re-entrant."""
    try:
        home.history.mkdir(parents=True, exist_ok=True)
        with FileLock(home.root / ".publishing.lock"):
            for target in (home.database, home.report):
                for abandoned in home.root.glob(f"{PARTIAL_PREFIX}*{target.name}*"):
                    shutil.rmtree(abandoned) if abandoned.is_dir() else abandoned.unlink()
            yield
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        raise ForecastError(
            f"could not publish in {home.root}: {str(error).splitlines()[0]}. "
            "What was published before is intact; put this right and run again"
        ) from error


def damaged(file: Path, loss: str) -> InputError:
    """The error for a history file that no longer holds what was written."""
    return InputError(file, f"damaged. Restore it from a backup, or delete it to go on without {loss}; then run again")


def table_file(home: Home, table: str, digest: str) -> Path:
    return home.history.joinpath("tables", table, f"{digest}.parquet")


def digest_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:24]


def keep_table(home: Home, table: str, source: Path) -> str:
    """Copy a table into history, mending a damaged copy. A hard link would share any damage to the store."""
    digest = digest_of(source)
    kept = table_file(home, table, digest)
    if not kept.exists() or digest_of(kept) != digest:
        with replacing(kept) as partial:
            shutil.copyfile(source, partial)
    return digest


def verified(file: Path) -> Path:
    """A kept table, once its bytes are seen to match its name."""
    if digest_of(file) != file.stem:
        raise damaged(file, f"these rows of {file.parent.name}")
    return file


def score_file(home: Home, table: str, key: tuple[object, ...]) -> Path:
    return home.history / "scores" / table / f"{quote('-'.join(map(str, key)), safe='')}.parquet"


def manifest_file(home: Home, forecast_id: str) -> Path:
    return home.history / "forecasts" / f"{quote(forecast_id, safe='')}.json"


def read_manifest(file: Path) -> Manifest:
    try:
        return Manifest.model_validate_json(file.read_bytes())
    except ValueError as error:
        raise damaged(file, "this one forecast") from error


def write_manifest(home: Home, manifest: Manifest) -> None:
    write_text(manifest_file(home, manifest.id), json.dumps(manifest.model_dump(), indent=1))


def finished(folder: Path, suffix: str) -> list[Path]:
    """The files of a history folder, without those that a dead run left half written."""
    return sorted(folder.glob(f"[!.]*{suffix}"), key=str)


def manifests(home: Home) -> list[Manifest]:
    """Every recorded forecast, in the order they were asked for."""
    found = [read_manifest(file) for file in finished(home.history / "forecasts", ".json")]
    return sorted(found, key=lambda manifest: manifest.forecast["requested_at"])


def headline(recorded: list[Manifest]) -> Manifest | None:
    """The baseline with the latest as-of date; on a tie, the last one asked for, whichever finished last."""
    baselines = [manifest for manifest in recorded if manifest.forecast.get("scenario") == BASELINE]
    return max(baselines, key=lambda one: one.rank, default=None)
