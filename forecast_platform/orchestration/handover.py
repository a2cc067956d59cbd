"""How one asset finds the stored result of another, and how a run shows that it is alive.

A run reads its own results first, so two runs at once never mix their inputs. An asset that is materialised alone
falls back on the latest result for its case.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from forecast_platform.domain.files import write_text
from forecast_platform.domain.home import Home
from forecast_platform.warehouse.store import Entry, digest, open_entry, remove_unused

GRACE_SECONDS = 20


def _folder(home: Home, owner: str) -> Path:
    return home.store / "handover" / owner


def _pointers(home: Home, run_id: str, case: str | None, asset: str) -> list[Path]:
    name = f"{asset}.public" if home.public else asset
    return [_folder(home, owner) / name for owner in (run_id, digest(case))]


def hand_over(home: Home, run_id: str, case: str | None, asset: str, entry: Entry | None) -> None:
    """Note where an asset's result is stored for this view of the home, or that it has none that may be used."""
    for pointer in _pointers(home, run_id, case, asset):
        write_text(pointer, entry.folder.name if entry else "", durable=False)


def take_over(home: Home, run_id: str, case: str | None, asset: str) -> Entry | None:
    """The stored result of an upstream asset, if it has one that may be used."""
    pointer = next(filter(Path.exists, _pointers(home, run_id, case, asset)), None)
    key = pointer.read_bytes().decode(errors="replace") if pointer else ""
    return open_entry(home.store / asset / key) if key.isalnum() else None


def _life_sign(home: Home, run_id: str) -> Path:
    return home.dagster / "alive" / run_id / "lock"


@contextmanager
def alive(home: Home, run_id: str) -> Iterator[None]:
    """Hold a lock for as long as the run's process lives; the system releases it however the process ends."""
    sign = _life_sign(home, run_id)
    sign.parent.mkdir(parents=True, exist_ok=True)
    remove_unused([*sign.parents[1].iterdir(), *(home.store / "handover").glob("*")])
    try:
        with FileLock(sign):
            yield
    finally:
        sign.parent.touch()


def is_abandoned(home: Home, run_id: str, started: float) -> bool:
    """Whether a run that Dagster holds to be in progress has lost its process."""
    sign = _life_sign(home, run_id)
    changed = max(started, sign.parent.stat().st_mtime if sign.parent.exists() else 0)
    if time.time() - changed < GRACE_SECONDS:  # It may be just starting, or just finishing.
        return False
    try:
        with FileLock(sign, blocking=False):
            return True
    except Timeout:
        return False
