"""Files as bytes that depend on their content alone, and not on the clock."""

import io
import zipfile
from collections.abc import Mapping
from typing import TypeAlias

import pandas as pd

Files: TypeAlias = dict[str, bytes]
"""Contents by path within the data folder."""


def csv_bytes(table: pd.DataFrame, encoding: str = "utf-8", separator: str = ",") -> bytes:
    """A table as delimited text."""
    return table.to_csv(index=False, sep=separator, lineterminator="\n", float_format="%.10g").encode(encoding)


def zip_bytes(members: Mapping[str, bytes]) -> bytes:
    """A zip archive whose members bear no date."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED, compresslevel=1)
    return content.getvalue()
