"""A saved page's tables as grids of cells, each table under its section headings.

lxml strains the page: it drops footnotes, styles and Parsoid's attributes, and finds the rows. BeautifulSoup then works
out what a reader sees in each cell that hides or breaks its text. A soup of the whole page takes several times as long,
and most cells are plain text, repeats, or in columns that nobody reads.
"""

import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from bs4 import BeautifulSoup, Tag
from lxml import etree

from forecast_platform.domain.errors import InputError
from forecast_platform.sources.cells import tidy
from forecast_platform.sources.spreadsheet import MAX_FILE_BYTES, decode, read_bytes

MAX_SPAN = 1_000
MAX_TAGS = 1_000_000
MAX_CELLS = 3_000_000
MAX_CELL_CHARACTERS = 500
_MAX_CELL_MARKUP = 20_000
_MAX_CELL_TAGS = 100

Cell: TypeAlias = etree._Element
Grid: TypeAlias = list[list[Cell | None]]
"""Rows of slots. A cell that spans several slots is the same object in each."""

_HEADINGS = ("h2", "h3", "h4", "h5", "h6")
_UNUSED_ATTRIBUTES = ("id", "about", "typeof", "data-mw", "data-parsoid", "data-sort-value", "href", "rel")
_HIDDEN_CLASSES = {"sortkey", "sr-only", "reference", "hidden-content", "mw-collapsible-content", "mw-editsection"}
_HIDDEN_STYLE = re.compile(r"display: *none|visibility: *hidden")
_NOT_PLAIN = re.compile("|".join([*_HIDDEN_CLASSES, _HIDDEN_STYLE.pattern, r"<(br|div|p|li|img)\b"]))
_ROWS = etree.XPath("tr | */tr")
_SPANNING_ROWS = etree.XPath("(tr | */tr)[*/@colspan or */@rowspan]")
_FURNITURE = re.compile(r"navbox|sidebar|infobox|mbox")
_NOTES = re.compile(r"\[[^\]]{1,16}\]|Archived \S+ at the Wayback Machine\.?")


@dataclass(frozen=True)
class Table:
    """A table, under the headings of its section from the outermost in."""

    headings: tuple[str, ...]
    caption: str
    grid: Grid


def read_markup(path: Path) -> str:
    """The text of a saved page, which may be gzipped. A page that stops short is refused."""
    content = read_bytes(path)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(path, f"is a damaged gzip file: {error}") from error
        if len(content) > MAX_FILE_BYTES:
            raise InputError(path, f"unpacks to over the limit of {MAX_FILE_BYTES // 1_000_000} MB")
    markup = decode(content)
    lower = markup.lower()
    if "</html>" not in lower and ("<html" in lower or lower.rfind("<table") > lower.rfind("</table")):
        raise InputError(path, "is cut short: save the whole page again")
    return markup


def page_setting(markup: str, name: str) -> int | None:
    """A number that MediaWiki writes into every page, such as `wgRevisionId`."""
    match = re.search(rf'"{name}": ?(\d{{1,18}})', markup)
    return int(match[1]) if match else None


def revision_of(markup: str) -> str:
    """Wikipedia's revision number or, for a page saved without one, a digest of its content."""
    number = page_setting(markup, "wgRevisionId")
    return str(number) if number else f"sha256-{hashlib.sha256(markup.encode()).hexdigest()[:12]}"


def _hidden(tag: Tag) -> bool:
    classes = tag.get_attribute_list("class")
    return not _HIDDEN_CLASSES.isdisjoint(classes) or bool(_HIDDEN_STYLE.search(str(tag.get("style", ""))))


@lru_cache(maxsize=16384)
def _visible_text(markup: str) -> str:
    soup = BeautifulSoup(markup, "html.parser")
    for tag in soup.find_all(True):
        if _hidden(tag):
            tag.extract()
        elif tag.name in ("br", "div", "p", "li"):
            tag.insert_before(" ")
    image = soup.find("img", alt=True)
    return soup.get_text().strip() or (str(image["alt"]) if image else "")


@lru_cache(maxsize=65536)
def _tidy(text: str | None) -> str:
    return tidy(_NOTES.sub("", text or ""))[:MAX_CELL_CHARACTERS]


def text_of(cell: Cell | None) -> str:
    """What a reader sees in a cell, without footnote marks, sort keys or collapsed detail."""
    if cell is None:
        return ""
    if not len(cell):
        return _tidy(cell.text)
    inside = [tag.tag for tag in islice(cell.iterdescendants(), _MAX_CELL_TAGS)]
    if "table" in inside or len(inside) == _MAX_CELL_TAGS:
        return _tidy(cell.text)
    markup = etree.tostring(cell, encoding="unicode", method="html", with_tail=False)
    inner = markup[markup.index(">") + 1 : _MAX_CELL_MARKUP]
    return _tidy(_visible_text(inner) if _NOT_PLAIN.search(inner) else "".join(cell.itertext()))


def texts_of(row: list[Cell | None], columns: Collection[int]) -> list[str]:
    """`text_of` for several columns of a row, which may stop short."""
    row = row + [None] * (max(columns) + 1 - len(row))
    cells = map(row.__getitem__, columns)
    return [text_of(cell) if cell is None or len(cell) else _tidy(cell.text) for cell in cells]


def _span(path: Path, cell: Cell, name: str) -> int:
    """As a browser reads it: `2;` is 2, and nonsense is 1."""
    digits = (written := cell.get(name)) and re.match(r"[\s\"']*0*([0-9]{1,9})", written)
    span = int(digits[1]) if digits else 1
    if span > MAX_SPAN:
        raise InputError(path, f"a {name} of {span} is over the limit of {MAX_SPAN:,}")
    return span or (MAX_SPAN if name == "rowspan" else 1)


def _rows(path: Path, table: etree._Element) -> Iterator[list[Cell | None]]:
    above: dict[int, tuple[Cell, int]] = {}
    spanning = set(_SPANNING_ROWS(table))
    for element in _ROWS(table):
        cells = list(element.iterchildren("td", "th"))
        if not cells and "mw-empty-elt" in element.get("class", ""):
            continue
        if not above and element not in spanning:
            yield cells
            continue
        row: list[Cell | None] = []
        below = {column: (cell, left - 1) for column, (cell, left) in above.items() if left > 1}
        for cell in cells:
            while len(row) in above:
                row.append(above[len(row)][0])
            width, height = _span(path, cell, "colspan"), _span(path, cell, "rowspan")
            if len(row) + width > 2 * MAX_SPAN:
                raise InputError(path, f"a table is over the limit of {2 * MAX_SPAN:,} columns")
            if width * height > 1 and cell.find(".//table") is None:
                cell.text, cell[:] = text_of(cell), []  # Read once, however many slots it fills.
            if height > 1:
                below |= dict.fromkeys(range(len(row), len(row) + width), (cell, height - 1))
            row += [cell] * width
        row += [above[column][0] if column in above else None for column in range(len(row), max(above, default=-1) + 1)]
        above = below
        yield row


def read_tables(path: Path, markup: str, wanted: Callable[[Sequence[str]], bool]) -> Iterator[Table]:
    """The tables whose headings and caption are `wanted`, in order, without navigation boxes and the like."""
    if markup.count("<") > MAX_TAGS:
        raise InputError(path, f"is over the limit of {MAX_TAGS:,} tags")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup.encode(), parser) if markup.strip() else None
    if fatal := parser.error_log.filter_from_fatals():
        raise InputError(path, f"cannot be read as a page: {fatal[0].message.split(',')[0].strip()}")
    if root is None:
        return
    etree.strip_elements(root, "sup", "style", "script", "link", with_tail=False)
    etree.strip_attributes(root, *_UNUSED_ATTRIBUTES)
    headings: dict[str, str] = {}
    cells = 0
    for element in root.iter("table", *_HEADINGS):
        if element.tag != "table":
            headings = {tag: text for tag, text in headings.items() if tag < element.tag}
            if (heading := text_of(element)) != "Contents":
                headings[element.tag] = heading
        elif not _FURNITURE.search(element.get("class", "")):
            caption = text_of(element.find("caption"))
            if not wanted([*headings.values(), caption]):
                continue
            grid = []
            for row in _rows(path, element):
                grid.append(row)
                if (cells := cells + len(row)) > MAX_CELLS:
                    raise InputError(path, f"its tables are over the limit of {MAX_CELLS:,} cells")
            yield Table(tuple(headings.values()), caption, grid)
