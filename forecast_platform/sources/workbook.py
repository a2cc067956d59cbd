"""The cells of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from forecast_platform.domain.errors import InputError

MAX_UNPACKED_BYTES = 100_000_000
MAX_CELLS = 5_000_000
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb"""[<:]c [^<>]{0,60}?\br="([A-Z]{1,3})(\d{1,9})"[^<>]{0,200}(?<!/)>""")


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_EXCEL))


def _check_size(path: Path, archive: zipfile.ZipFile) -> None:
    """A sheet is read as a full rectangle, so one stray cell far away can take gigabytes."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(path, f"unpacks to over the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB")
    cells = 0
    for name in archive.namelist():
        letters, height = set(), 0
        for cell in _FILLED_CELL.finditer(archive.read(name) if "worksheets/" in name else b""):
            letters.add(cell[1])
            height = max(height, int(cell[2]))
        widths = (sum((letter - 64) * 26**place for place, letter in enumerate(each[::-1])) for each in letters)
        cells += height * max(widths, default=0)
    if cells > MAX_CELLS:
        raise InputError(path, f"spans over the limit of {MAX_CELLS:,} cells: clear any cell far from the table")


def read_worksheets(path: Path, content: bytes) -> list[list[list[Any]]]:
    """Each worksheet's rows of values, from its first row on."""
    try:
        if content.startswith(_ZIP):
            _check_size(path, zipfile.ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        return [sheet.to_python(skip_empty_area=False) for sheet in sheets]
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError) as error:
        raise InputError(path, f"is not a readable workbook: {error}") from error
