import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecast_platform.sources.cells import parse_count, parse_date, parse_number, tidy


@given(st.integers(0, 10**9), st.sampled_from(["", ",", ".", " ", "\xa0", "\u202f", "'", "’"]))
def test_any_thousands_separator(count, separator):
    assert parse_count(f"{count:,}".replace(",", separator)) == count


@pytest.mark.parametrize(("text", "number"), [("41,5 %", 41.5), (".8", 0.8), ("−2", -2), ("n/a", None), ("—", None)])
def test_numbers(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize(
    ("parse", "text"),
    [(parse_number, "inf"), (parse_number, "1,2,3"), (parse_count, "12.5"), (parse_count, "1.2345E3")],
)
def test_what_is_no_number_is_refused(parse, text):
    with pytest.raises(ValueError, match=text):
        parse(text)


@given(
    st.dates(dt.date(2001, 1, 1), dt.date(2040, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d 00:00:00", "%Y%m%d", "%B %d, %Y", "%d-%b-%y", "%A %d %B %Y"]),
)
def test_unambiguous_dates(day, form):
    assert parse_date(day.strftime(form)) == day


@given(st.dates(dt.date(2001, 1, 1), dt.date(2040, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y"]))
def test_a_numeric_date_is_never_misread(day, form):
    text = day.strftime(form)

    try:
        assert parse_date(text) == day
    except ValueError as error:
        assert "ambiguous" in str(error)


@pytest.mark.parametrize("text", ["1er février 2026", "1 févr. 2026", "46054"])
def test_french_and_serial_dates(text):
    assert parse_date(text) == dt.date(2026, 2, 1)


def test_text_loses_what_cannot_be_seen():
    assert tidy("\x1b[32mLe\u0301\u200bger\x1b[0m\n\tInc\x07") == "Léger Inc"
