"""Every table, declared once in the TOML files beside this module.

Parquet types, Dagster's column schemas, SQL comments and the data dictionary all derive from here. A column is written
`name = "type: description"`; a `?` after the type allows nulls. `audience` says how far a table travels:

- `internal`: between assets only.
- `private`: also into `forecast.duckdb`, but never into a report or an export.
- `public`: everywhere. What is shared is the public view's copy, which no private input has reached.

`history = true` keeps the table for every forecast, in schema `history`.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

Frames: TypeAlias = "dict[str, pd.DataFrame]"
"""Data frames under their declared table names: what a stage of the pipeline returns."""

SQL_TYPES = {
    "text": "VARCHAR",
    "category": "VARCHAR",
    "integer": "INTEGER",
    "number": "DOUBLE",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
}
_DTYPES = {
    "text": ("object", "object"),
    "category": ("category", "category"),
    "integer": ("int32", "Int32"),
    "number": ("float64", "float64"),
    "boolean": ("bool", "boolean"),
    "date": ("datetime64[ns]", "datetime64[ns]"),
    "timestamp": ("datetime64[ns]", "datetime64[ns]"),
}


@dataclass(frozen=True)
class Column:
    """A column. `category` is text with few distinct values, held compactly in memory."""

    name: str
    type: str
    nullable: bool
    description: str


@dataclass(frozen=True)
class Table:
    """A declared table."""

    name: str
    description: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    audience: Literal["internal", "private", "public"] = "internal"
    history: bool = False

    def conform(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """Return the declared columns in their order and types. A nullable column that is absent is all null."""
        names = [column.name for column in self.columns]
        if len(frame):
            for column in self.columns:
                if not column.nullable and (column.name not in frame or frame[column.name].isna().any()):
                    raise ValueError(f"{self.name}.{column.name} is missing or has nulls")
        dtypes = {column.name: _DTYPES[column.type][column.nullable] for column in self.columns}
        conformed = frame.reindex(columns=names, copy=False).astype(dtypes, copy=False)  # A population can be 2 GB.
        return conformed.set_axis(range(len(frame)), copy=False)

    def empty(self) -> "pd.DataFrame":
        """The table with no rows."""
        import pandas as pd

        return self.conform(pd.DataFrame())


def _column(name: str, declaration: str) -> Column:
    kind, description = declaration.split(": ", 1)
    return Column(name, kind.removesuffix("?"), kind.endswith("?"), description)


def _declared() -> dict[str, Table]:
    tables = {}
    for file in sorted(Path(__file__).parent.glob("*.toml")):
        for name, entry in tomllib.loads(file.read_text(encoding="utf-8")).items():
            columns = tuple(_column(*column) for column in entry.pop("columns").items())
            tables[name] = Table(name, columns=columns, key=tuple(entry.pop("key", ())), **entry)
    return tables


TABLES = _declared()


def conform(**frames: "pd.DataFrame") -> Frames:
    """Conform each frame to the table that its keyword names."""
    return {name: TABLES[name].conform(frame) for name, frame in frames.items()}
