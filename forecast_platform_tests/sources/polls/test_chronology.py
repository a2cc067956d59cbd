import datetime as dt
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecast_platform.sources.polls.chronology import lend_years, stray_years
from forecast_platform_tests.sources.polls.markup import heading, national, page, poll, row, table

STARTS = st.dates(dt.date(2005, 1, 1), dt.date(2030, 1, 1))
ORDERS = st.sampled_from([1, -1])


def series(start, gaps, order):
    return [start + dt.timedelta(days) for days in accumulate(gaps, initial=0)][::order]


@given(STARTS, st.lists(st.integers(0, 20), min_size=6, max_size=40), ORDERS, st.data())
def test_mistyped_years_are_found_anywhere_in_a_table_of_either_order(start, gaps, order, data):
    dates = series(start, [10, 10, 10, *gaps], order)
    rows = data.draw(st.sets(st.integers(0, len(dates) - 1), max_size=2))
    for at in rows:
        dates[at] += dt.timedelta(round(365.25 * data.draw(st.sampled_from([-10, -1, 1, 2]))))
    assert set(stray_years(dates)) == rows


@given(STARTS, st.lists(st.integers(0, 300), max_size=30), ORDERS)
def test_a_table_in_order_with_no_gap_of_a_year_has_no_strays(start, gaps, order):
    assert stray_years(series(start, gaps, order)) == {}


@pytest.mark.parametrize(
    ("dates", "strays"),
    [
        ("2026-01-08 2026-01-04 2026-12-28 2026-12-20 2026-12-11", [0, 1]),
        ("2026-12-11 2026-12-20 2026-12-28 2026-01-04", [3]),
        ("2027-01-08 2027-01-04 2027-12-28 2026-12-20", [2]),
        ("2026-10-20 2026-10-15 2025-10-09", [2]),
        ("2026-10-01 2026-06-01 2025-03-01 2025-12-01 2025-09-01", [2]),
        ("2026-10-20 2026-10-02 2026-10-15 2026-09-30", []),
        ("2026-10-20 2025-10-18", []),
        ("2026-10-01 2026-05-01 2026-01-01 2025-01-01", []),
        ("2026-10-01 2026-05-01 2025-06-01 " * 4, []),
        ("2026-12-30 2026-01-30 2026-01-27 2026-01-20 2026-01-12", []),
    ],
    ids=["top", "oldest first", "december", "bottom", "sparse", "jumbled", "two", "yearly", "grouped", "resumed"],
)
def test_strays(dates, strays):
    assert sorted(stray_years([dt.date.fromisoformat(text) for text in dates.split()])) == strays


def test_a_stray_is_rejected_and_its_neighbours_are_kept(read):
    days = ["October 20, 2026", "October 18, 2025", "October 15, 2026", "October 12, 2027", "October 9, 2026"]
    reading = read(national(*(poll(firm, day) for firm, day in zip("ABCDE", days, strict=True))))
    assert [found.firm for found in reading.polls] == ["E", "C", "A"]
    assert [(reject.row_text[0], "check its year" in reject.reason) for reject in reading.rejects] == [
        ("B", True),
        ("D", True),
    ]


@given(STARTS, st.lists(st.integers(1, 100), min_size=1, max_size=20), ORDERS, st.data())
def test_one_year_is_lent_to_a_whole_table(start, gaps, order, data):
    dates = series(start, gaps, order)
    given_at = data.draw(st.integers(0, len(dates) - 1))
    rows = [(day, True) if at == given_at else (day.replace(year=2000), False) for at, day in enumerate(dates)]
    assert lend_years(rows, [False] * len(rows)) == dates


def test_polls_take_the_year_of_the_election_that_follows_them_but_not_of_the_last(read):
    polls = [poll("A", "2–4 Jan"), poll("B", "20 Dec")]
    before = read(national(poll("Election", "14 January 2023"), *polls), ["LPC"])
    assert [str(found.end_date) for found in before.polls] == ["2022-12-20", "2023-01-04"]
    after = read(national(*polls, poll("Election", "1 December 2019")), ["LPC"])
    assert (after.polls, ["no year" in reject.reason for reject in after.rejects]) == ([], [True, True])


def test_a_caption_or_a_spanning_row_may_give_the_year(read):
    rows = [poll("A", "2 March"), row('<th colspan="9">2025</th>'), poll("B", "2 June")]
    markup = page(heading("Polls"), table(*rows).replace("<tbody>", "<caption>Polls in 2026</caption><tbody>"))
    assert [str(found.end_date) for found in read(markup).polls] == ["2025-06-02", "2026-03-02"]
