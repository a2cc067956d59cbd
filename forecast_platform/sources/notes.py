"""What a reader reports besides its data: how it read each part of a file, and which rows are private."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

import pandas as pd

from forecast_platform.domain.tables import TABLES


class Note(NamedTuple):
    """How one part of a source was read. With no `read_as` it was not used, and `reason` says why."""

    source: str
    part: Literal["file", "sheet", "table", "column", "row"]
    name: str
    read_as: str | None = None
    reason: str | None = None


def reading_notes(notes: Iterable[Note]) -> pd.DataFrame:
    """The table `reading_notes`, with each note once."""
    return TABLES["reading_notes"].conform(pd.DataFrame(list(dict.fromkeys(notes)), columns=Note._fields))


def private_inputs(kind: str, sources: Iterable[str]) -> pd.DataFrame:
    """The table `private_inputs`, from the source of each private row."""
    rows = [(kind, source, count) for source, count in sorted(Counter(sources).items())]
    return TABLES["private_inputs"].conform(pd.DataFrame(rows, columns=["input", "source", "rows"]))
