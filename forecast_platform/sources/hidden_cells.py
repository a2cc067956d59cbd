"""Which rows and columns of a workbook's sheets a spreadsheet does not show.

The library that reads the values knows only of hidden sheets, so each format is asked in its own way.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import xlrd
from lxml import etree

_MAY_HIDE = re.compile(rb"""hidden\s*=\s*["'][1t]|ht\s*=\s*["']0|width\s*=\s*["']0""")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_PARSER = etree.XMLParser(resolve_entities=False)


class Hidden(NamedTuple):
    """Runs of hidden, filtered-out or collapsed rows and columns, both counted from 1."""

    rows: list[range]
    columns: list[range]


def _is_hidden(element: etree._Element, size: str) -> bool:
    return element.get("hidden") in ("1", "true") or float(element.get(size) or 1) < 1


def _in_worksheet(markup: bytes) -> Hidden:
    hidden, number = Hidden([], []), 0
    if _MAY_HIDE.search(markup):
        for _, element in etree.iterparse(io.BytesIO(markup), tag=("{*}row", "{*}col"), resolve_entities=False):
            if element.tag.endswith("row"):
                number = int(element.get("r") or number + 1)
                if _is_hidden(element, "ht"):
                    hidden.rows.append(range(number, number + 1))
            elif _is_hidden(element, "width"):
                hidden.columns.append(range(int(element.attrib["min"]), int(element.attrib["max"]) + 1))
            element.clear()
    return hidden


def _in_xlsx(archive: zipfile.ZipFile) -> dict[str, Hidden]:
    links = etree.fromstring(archive.read("xl/_rels/workbook.xml.rels"), _PARSER)
    parts = {link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.get("Target", "")))[1:] for link in links}
    return {
        sheet.get("name"): _in_worksheet(archive.read(parts[link]))
        for sheet in etree.fromstring(archive.read("xl/workbook.xml"), _PARSER).iter("{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def _ods_runs(table: etree._Element, kind: str) -> Iterator[range]:
    first = 1
    for element in table.iter(f"{_TABLE}table-{kind}"):
        run = range(first, first + int(element.get(f"{_TABLE}number-{kind}s-repeated", 1)))
        groups = element.iterancestors(f"{_TABLE}table-{kind}-group")
        collapsed = any(group.get(f"{_TABLE}display") == "false" for group in groups)
        if collapsed or element.get(f"{_TABLE}visibility", "visible") != "visible":
            yield run
        first = run.stop


def _in_ods(archive: zipfile.ZipFile) -> dict[str, Hidden]:
    hidden = {}
    for _, table in etree.iterparse(archive.open("content.xml"), tag=f"{_TABLE}table", resolve_entities=False):
        hidden[table.get(f"{_TABLE}name")] = Hidden(list(_ods_runs(table, "row")), list(_ods_runs(table, "column")))
        table.clear()
    return hidden


def _runs(indices: Iterable[int]) -> list[range]:
    return [range(index + 1, index + 2) for index in indices]


def _in_xls(content: bytes) -> dict[str, Hidden]:
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    return {
        sheet.name: Hidden(
            _runs(index for index, row in sheet.rowinfo_map.items() if row.hidden or not row.height),
            _runs(index for index, column in sheet.colinfo_map.items() if column.hidden or not column.width),
        )
        for sheet in book.sheets()
    }


def hidden_cells(content: bytes) -> dict[str, Hidden]:
    """What each sheet hides, by its name. A sheet is left out if that cannot be seen, as in `.xlsb`."""
    try:
        if not content.startswith(b"PK"):
            return _in_xls(content)
        archive = zipfile.ZipFile(io.BytesIO(content))
        return _in_ods(archive) if "content.xml" in archive.namelist() else _in_xlsx(archive)
    except Exception:  # The values were readable, and xlrd fails in many ways. The caller assumes the worst.
        return {}
