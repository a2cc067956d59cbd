"""Workbooks as a user would save them."""

import openpyxl


def save_workbook(path, hidden_sheets=(), **sheets):
    """Write each sheet from comma-separated text. A line that starts with `~` is a hidden row."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden_sheets else "visible"
        for number, line in enumerate(text.splitlines(), 1):
            sheet.append(line.removeprefix("~").split(","))
            sheet.row_dimensions[number].hidden = line.startswith("~")
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path)
