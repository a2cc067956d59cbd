"""A stage: a function from stored tables to stored tables, which runs only when something that it reads has changed.

Dagster does not skip fresh assets, and its data versions ignore settings. So each stage files its result under a hash
of its code, the settings that it names, the files that it reads and its upstream tables. Cases share whatever hashes
alike, and a change that leaves a stage's output as it was goes no further.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from forecast_platform.domain.bundled import PACKAGE, bundled
from forecast_platform.domain.tables import TABLES, Frames
from forecast_platform.orchestration.run import Run
from forecast_platform.warehouse.store import Entry, digest, fetch, file_digest, write_table

_NUMERICAL_LIBRARIES = ("numpy", "pandas", "scipy", "numba")
LOGS = ("inputs", "reading_notes", "private_inputs")
"""Tables that many stages add rows to. One that has nothing to add need not return them."""
_SOURCE_SUFFIXES = (".py", ".toml", ".csv", ".stan")


@cache
def code_digest(*packages: str) -> str:
    """A hash of some packages' source and data files, and of the libraries that can change their numbers."""
    roots = [bundled(name) if name == "stan" else PACKAGE / name for name in packages]
    files = [file for root in roots for file in sorted([root, *root.rglob("*")]) if file.suffix in _SOURCE_SUFFIXES]
    files += sorted((PACKAGE / "domain").glob("*.py"))
    return digest([[file_digest(file) for file in files], [version(name) for name in _NUMERICAL_LIBRARIES]])


@dataclass(frozen=True, eq=False)
class Stage:
    """A function and what it depends on.

    The function takes the tables of `reads` by name; one that several stages supply is concatenated. Its other
    parameters name attributes of `Run` or settings, except `folder`, into which it may write a large table itself.
    """

    function: Callable[..., Frames]
    group: str
    tables: tuple[str, ...]
    """What it returns. The first table stands for the asset in the UI."""
    code: tuple[str, ...]
    reads: Mapping["Stage", tuple[str, ...]] = field(default_factory=dict)
    files: Callable[[Run], Iterable[Path]] | None = None

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def parameters(self) -> list[str]:
        parameters = inspect.signature(self.function).parameters.values()
        return [parameter.name for parameter in parameters if parameter.kind is not parameter.VAR_KEYWORD]

    @cached_property
    def code_version(self) -> str:
        declarations = [TABLES[table] for table in self.tables]
        return digest([inspect.getsource(self.function), declarations, code_digest(*self.code)])

    def fetch(self, run: Run, upstream: Mapping["Stage", Entry]) -> tuple[Entry, bool]:
        """This stage's result for a run, and whether it was stored already."""
        sources: dict[str, list[Entry]] = {}
        for stage, tables in self.reads.items():
            for table in tables:
                sources.setdefault(table, []).append(upstream[stage])
        values = {name: run.value(name) for name in self.parameters if name not in (*sources, "folder")}

        def file_digests() -> dict[str, str]:
            return {str(path): file_digest(path) for path in self.files(run) if path.is_file()} if self.files else {}

        files = file_digests()
        table_digests = {table: [entry.digest_of(table) for entry in entries] for table, entries in sources.items()}

        def fill(folder: Path) -> None:
            frames = {table: stack([entry.read(table) for entry in entries]) for table, entries in sources.items()}
            extra = {"folder": folder} if "folder" in self.parameters else {}
            made = self.function(**frames, **values, **extra)
            if file_digests() != files:
                raise _FilesChangedError
            for table in self.tables:
                if not (file := folder / f"{table}.parquet").exists():
                    write_table(table, made.get(table, TABLES[table].empty()) if table in LOGS else made[table], file)

        try:
            return fetch(run.home.store / self.name, digest([self.code_version, values, files, table_digests]), fill)
        except _FilesChangedError:
            return self.fetch(run, upstream)


class _FilesChangedError(Exception):
    """A file was saved while it was being read, so the result would be filed under the wrong hash."""


def stack(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """The rows of several frames of one table. Empty ones are left out, so that they change no column's type."""
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    return filled[0] if len(filled) == 1 else pd.concat(filled, ignore_index=True)


def stage(
    group: str,
    tables: str,
    code: str,
    reads: Mapping[Stage, str] | None = None,
    files: Callable[[Run], Iterable[Path]] | None = None,
) -> Callable[[Callable[..., Frames]], Stage]:
    """Declare a stage. Lists of tables, and of the packages whose code it runs, are separated by spaces."""
    upstream = {other: tuple(names.split()) for other, names in (reads or {}).items()}
    return lambda function: Stage(function, group, tuple(tables.split()), tuple(code.split()), upstream, files)
