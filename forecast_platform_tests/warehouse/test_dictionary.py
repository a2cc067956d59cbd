from pathlib import Path

from forecast_platform.warehouse.dictionary import data_dictionary

PAGE = Path(__file__).parents[2] / "docs" / "data-dictionary.md"


def test_the_page_is_current():
    renew = "run: python -m forecast_platform.warehouse.dictionary > docs/data-dictionary.md"
    assert PAGE.read_text(encoding="utf-8") == data_dictionary(), renew


def test_an_export_does_not_describe_what_it_lacks():
    assert "### population\n" in data_dictionary()
    assert "### population\n" not in data_dictionary(shared=True)
