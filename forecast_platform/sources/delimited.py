"""The cells of delimited text."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from forecast_platform.domain.errors import InputError

SEPARATORS = (",", ";", "\t", "|")
_QUOTED_CELL = re.compile(r'(?<![^ ,;\t|])"(?:[^"]|"")*+"(?= *(?:[,;\t|]|$))')


def read_records(path: Path, lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record with the number of its first line. Only a properly quoted cell may run over several lines."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            record = "".join(lines[number - 1 : reader.line_num]).strip() if reader.line_num > number else ""
            if "\n" in _QUOTED_CELL.sub("", record):
                raise InputError(path, "a quotation mark is not closed, and swallows the rows below", number)
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(path, f"is not a table: {error}", number) from error
