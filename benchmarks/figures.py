"""What a benchmark reports."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Figure(NamedTuple):
    """One measurement. `peer_value` is the peer's or baseline's figure in the same unit, from the same run."""

    what: str
    value: float
    unit: str
    peer: str = ""
    peer_value: float | None = None
    note: str = ""


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """The shortest wall time of a job over some repeats."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
