import zipfile

import openpyxl
import pytest
import xlwt

from forecast_platform.sources import workbook
from forecast_platform.sources.spreadsheet import read_sheets

SHOWN = [["name", "size", "scrap"], ["shown", "", "x"], ["hidden", "", ""], ["flat", "", ""], ["sized", "9", ""]]
COVERED = [["name"], ["covered"]]


def xlsx(path):
    book = openpyxl.Workbook()
    first, second = book.active, book.create_sheet()
    for sheet, rows in ((first, SHOWN), (second, COVERED)):
        for row in rows:
            sheet.append(row)
    first.row_dimensions.group(3, 3, hidden=True)
    first.row_dimensions[4].height = 0.1
    first.column_dimensions.group("B", "C", hidden=True)
    second.sheet_state = "veryHidden"
    book.save(path)


def xls(path):
    book = xlwt.Workbook()
    first, second = book.add_sheet("a"), book.add_sheet("b")
    for sheet, rows in ((first, SHOWN), (second, COVERED)):
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                sheet.write(number, column, cell)
    first.row(2).hidden = first.col(1).hidden = first.col(2).hidden = second.visibility = 1
    first.row(3).height = 0
    book.save(str(path))


def ods(path):
    def row(cells, attributes=""):
        text = "".join(
            f'<table:table-cell office:value-type="string"><text:p>{c}</text:p></table:table-cell>' for c in cells
        )
        return f"<table:table-row {attributes}>{text}</table:table-row>"

    names = ("office", "table", "text", "style")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    filtered = 'table:visibility="filter"'
    content = (
        f'<office:document-content {spaces}><office:automatic-styles><style:style style:name="off" '
        'style:family="table"><style:table-properties table:display="false"/></style:style></office:automatic-styles>'
        '<office:body><office:spreadsheet><table:table table:name="a"><table:table-column/>'
        '<table:table-column table:visibility="collapse" table:number-columns-repeated="2"/>'
        + row([""], 'table:number-rows-repeated="3"')
        + f"{row(SHOWN[0])}{row(SHOWN[1])}{row(SHOWN[2], filtered)}"
        f'<table:table-row-group table:display="false">{row(SHOWN[3])}</table:table-row-group>{row(SHOWN[4])}'
        f'</table:table><table:table table:name="b" table:style-name="off">{"".join(map(row, COVERED))}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)


def hidden(path, aliases=None):
    return {row.get("name"): row.hidden for sheet in read_sheets(path, ["name"], aliases) for row in sheet.rows}


@pytest.mark.parametrize("save", [xlsx, xls, ods])
def test_every_format_tells_what_it_hides(tmp_path, save):
    save(path := tmp_path / "book")
    assert hidden(path) == {"shown": False, "hidden": True, "flat": True, "sized": False, "covered": True}
    assert hidden(path, {"size": []}) == hidden(path) | {"sized": True}
    assert read_sheets(path, ["name"])[0].hidden_columns == {"size", "scrap"}


def test_where_hidden_rows_cannot_be_seen_every_row_counts_as_hidden(tmp_path, monkeypatch):
    xlsx(path := tmp_path / "book")
    monkeypatch.setattr(workbook, "hidden_cells", lambda content: {})
    assert all(hidden(path).values())
    assert any("save it as .xlsx" in (note.reason or "") for note in read_sheets(path, ["name"])[0].notes("book"))
