"""Recording forecasts and backtest scores for good, and reading them back."""

import json
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from forecast_platform.domain.errors import ForecastError, InputError
from forecast_platform.domain.files import PARTIAL_PREFIX, replacing
from forecast_platform.domain.home import Home
from forecast_platform.domain.tables import TABLES
from forecast_platform.warehouse import archive
from forecast_platform.warehouse.archive import Manifest
from forecast_platform.warehouse.schema import FORECAST_TABLES, SCORE_TABLES, SUMMARIES

SCORE_KEY = ["election", "days_out", "model"]


def record_forecast(home: Home, tables: Mapping[str, Path], keep_draws: int) -> None:
    """Copy one forecast's tables into history. Recording it again moves `requested_at` on, and never back.

    Summaries stay for good. All other tables stay for the headline and the `keep_draws` forecasts last asked for.
    """
    row = json.loads(_read(tables["forecast"]).to_json(orient="records", date_format="iso", date_unit="us"))[0]
    with archive.publishing(home), tempfile.TemporaryDirectory() as scratch:
        sources = {name: tables[name] for name in FORECAST_TABLES if name in tables and name != "forecast"}
        for name in sources.keys() & SUMMARIES:
            _read(sources[name])  # What is kept for good must be readable.
        if {"polls", "poll_shares"} <= sources.keys():
            sources["forecast_polls"] = Path(scratch, "forecast_polls.parquet")
            known = _known_polls(_read(tables["polls"]), _read(tables["poll_shares"]), row["election"], row["as_of"])
            known.to_parquet(sources["forecast_polls"], compression="zstd")
        with suppress(FileNotFoundError, InputError):  # Writing the manifest mends a damaged one.
            before = archive.read_manifest(archive.manifest_file(home, row["forecast_id"]))
            row["requested_at"] = max(row["requested_at"], before.forecast["requested_at"])
        digests = {name: archive.keep_table(home, name, source) for name, source in sources.items()}
        archive.write_manifest(home, Manifest(forecast=row, digests=digests))
        _prune(home, keep_draws)


def _read(file: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(file)
    except (pa.ArrowException, OSError) as error:
        raise InputError(file, "this cached table is damaged or gone. Delete it, and run again") from error


def _known_polls(polls: pd.DataFrame, shares: pd.DataFrame, election: str, as_of: str) -> pd.DataFrame:
    polls = polls[(polls["election"] == election) & (pd.to_datetime(polls["known_date"]) <= as_of)]
    shares = shares[shares["poll_id"].isin(polls["poll_id"])].sort_values(["share", "party"], ascending=[False, True])
    words = [f"{party} {100 * share:.3g}" for party, share in zip(shares["party"], shares["share"], strict=True)]
    text = shares.assign(words=words).groupby("poll_id")["words"].agg(", ".join)
    return TABLES["forecast_polls"].conform(polls.assign(shares=polls["poll_id"].map(text)).sort_values("poll_id"))


def _prune(home: Home, keep_draws: int) -> None:
    recorded = archive.manifests(home)
    kept = [one for one in (*recorded[::-1][:keep_draws], archive.headline(recorded)) if one]
    # Only declared tables go: one that this release does not know may be a later release's summary.
    for table in set(FORECAST_TABLES) - set(SUMMARIES):
        wanted = {manifest.digests.get(table) for manifest in kept}
        for file in (home.history / "tables" / table).glob("*.parquet"):
            if file.stem not in wanted:
                file.unlink()
    for abandoned in home.history.rglob(f"{PARTIAL_PREFIX}*"):
        abandoned.unlink()


def record_scores(home: Home, tables: Mapping[str, Path]) -> None:
    """Keep backtest scores, in place of earlier ones for the same election, days out and model."""
    with archive.publishing(home):
        for name in SCORE_TABLES:
            for key, rows in _read(tables[name]).groupby(SCORE_KEY):
                with replacing(archive.score_file(home, name, key)) as partial:
                    rows.to_parquet(partial, index=False, write_page_checksum=True)


def forecasts(home: Home) -> pd.DataFrame:
    """The rows of `history.forecast`, in the order they were asked for."""
    return _tolerant("forecast", pd.DataFrame([manifest.forecast for manifest in archive.manifests(home)]))


def forecast_table(home: Home, forecast_id: str, table: str) -> pd.DataFrame:
    """One table of a recorded forecast: a summary, or another table for as long as it is retained."""
    record = archive.manifest_file(home, forecast_id)
    if not record.exists():
        raise ForecastError(f"no forecast {forecast_id!r} in {home.history}")
    manifest = archive.read_manifest(record)
    if table == "forecast":
        return _tolerant(table, pd.DataFrame([manifest.forecast]))
    file = archive.table_file(home, table, manifest.digests.get(table, "none"))
    if not file.exists():
        raise ForecastError(f"history no longer has {table} for forecast {forecast_id}; run that case again")
    return _tolerant(table, pd.read_parquet(archive.verified(file)))


def _tolerant(name: str, frame: pd.DataFrame) -> pd.DataFrame:
    """Conform stored rows, in which a column that was declared later is null even if it may not be today."""
    whole = frame.dropna(axis=1).columns
    columns = tuple(
        column if column.name in whole else replace(column, nullable=True) for column in TABLES[name].columns
    )
    return replace(TABLES[name], columns=columns).conform(frame)
