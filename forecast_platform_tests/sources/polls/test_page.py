import datetime as dt
import gzip

import pytest

from forecast_platform.domain.errors import InputError
from forecast_platform_tests.sources.polls.markup import HEADINGS, heading, national, page, poll, row, table

SHARES = {"LPC": 42, "CPC": 36, "NDP": 12, "BQ": 7}


def test_a_row_becomes_a_poll_with_its_revision(read):
    (found,) = read(national(poll("Leger", sample="1,500 (1/3)"), revision=77)).polls
    assert (found.firm, found.end_date, found.region, found.shares) == ("Léger", dt.date(2026, 3, 2), "CA", SHARES)
    assert (found.sample_size, found.fresh_fraction, found.revision) == (1500, pytest.approx(1 / 3, 1e-5), "77")


def test_columns_are_matched_by_heading(read):
    headings = ["Last day of survey", "BQ", "Conservative", "Liberal", "NDP", "Pollster"]
    (found,) = read(national(row("2 March 2026", 7, 36, 42, 12, "Firm A"), headings=headings)).polls
    assert found.shares == SHARES


def test_only_vote_intention_sections_are_read(read):
    sections = [
        (["National polls", "Campaign period"], "A"),
        (["National polls", "With Somebody as Liberal leader"], "B"),
        (["Regional polls", "Quebec"], "C"),
        (["Hypothetical polls", "Quebec"], "D"),
        (["Seat projections"], "E"),
        (["Government approval polls"], "F"),
        (["Regional polls", "Toronto"], "G"),
        (["Table of polls"], "H"),
    ]
    markup = ""
    for texts, firm in sections:
        markup += "".join(heading(text, level) for level, text in enumerate(texts, 2)) + table(poll(firm))
    reading = read(page(markup))
    assert {(p.firm, p.region) for p in reading.polls} == {("A", "CA"), ("C", "QC"), ("H", "CA")}
    assert ["Toronto" in reject.reason for reject in reading.rejects] == [True]


def test_events_elections_rules_and_repeated_headers_are_not_polls(read):
    reading = read(
        national(
            row("", "March 3, 2026", '<td colspan="7">A leader resigns</td>'),
            row('<td colspan="9"></td>'),
            row('<td colspan="9">Writs issued (March 1, 2026)</td>'),
            poll(),
            poll("2025 election", "April 28, 2025", sample="19,641,663"),
            poll("Election results", "April 28, 2025"),
            row(*HEADINGS, tag="th"),
        )
    )
    assert (len(reading.polls), reading.rejects) == (1, [])


def test_a_repeated_header_may_reorder_the_parties(read):
    swapped = [{"LPC": "CPC", "CPC": "LPC"}.get(name, name) for name in HEADINGS]
    polls = read(national(poll(), row(*swapped, tag="th"), poll("Firm B", shares=(36, 42, 12, 7)))).polls
    assert [found.shares for found in polls] == [SHARES, SHARES]


def test_footnotes_sort_keys_and_collapsed_detail_are_unseen(read):
    reading = read(
        national(
            poll(
                '<a href="x">Firm A</a><sup class="reference">[3]</sup>',
                '<span class="sortkey">000000002026-09-09</span><span style="display: none">9</span>March 2, 2026[a]',
                (
                    "<style>.x{top:1px}</style><b>42</b>",
                    '<div class="hidden-title">36%</div><div class="hidden-content">Other 2%</div>',
                    "&lt;1",
                    '<span aria-hidden="true">—</span><span class="sr-only">N/a</span>',
                ),
            )
        )
    )
    assert [(p.firm, p.end_date.day, p.shares) for p in reading.polls] == [
        ("Firm A", 2, {"LPC": 42, "CPC": 36, "NDP": 0.5})
    ]


@pytest.mark.parametrize("span", ["2", "2;", " 2px", "02", "0", "900"])
def test_row_spans_even_malformed_and_across_parsoid_empty_rows(read, span):
    rows = [
        poll(f'<td rowspan="{span}">Firm A</td>'),
        '<tr class="mw-empty-elt"></tr>',
        row("March 1, 2026", '<td colspan="x">HTML</td>', 41, 37, 12, 7, 900, 4),
    ]
    assert [(p.firm, p.shares["LPC"]) for p in read(national(*rows)).polls] == [("Firm A", 41), ("Firm A", 42)]


def test_old_headings_and_a_year_given_only_there(read):
    old = '<h2><span class="mw-headline">2026</span><span class="mw-editsection">[edit source page now]</span></h2>'
    (found,) = read(page(old, table(poll(date="30 Dec – 2 Jan")))).polls
    assert found.end_date == dt.date(2026, 1, 2)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (poll(date="March 2026"), "not a date"),
        (poll(date="2 September"), "no year"),
        (poll(date="February 30, 2026"), "not a day"),
        (poll(date="March 2, 2062"), "outside"),
        (poll(firm=""), "no firm"),
        (poll(shares=(72, 36, 12, 7)), "add up to 127"),
        (poll(shares=(4, 36, 12, 7)), "add up to 59"),
        (poll(shares=("lots", 36, 12, 7)), "LPC: 'lots'"),
        (poll(shares=("", "", "", "")), "no party has a share"),
        (poll(shares=('<td colspan="2">78</td>', 12, 7)), "shares one figure"),
        (poll(shares=(42, 36, 12)), "count, not a share"),
        (poll(shares=(42, 36, 12, 7, 1)), "more cells"),
    ],
)
def test_a_bad_row_is_listed_with_its_reason(read, bad, reason):
    reading = read(national(bad, poll("Firm B")))
    assert [found.firm for found in reading.polls] == ["Firm B"]
    assert [reason in reject.reason for reject in reading.rejects] == [True]


def test_a_second_question_to_the_same_respondents_is_not_another_poll(read):
    first = poll('<td rowspan="2">A</td>', '<td rowspan="2">March 2, 2026</td>', sample='<td rowspan="2">900</td>')
    reading = read(national(first, row("HTML", 38, 40, 12, 7, 2)))
    assert ([found.shares for found in reading.polls], len(reading.rejects)) == ([SHARES], 1)


def test_a_new_party_counts_under_other_but_a_margin_does_not(read):
    headings = ["Polling firm", "Date", "LPC", "CPC", "NDP", "CFP", "Others", "ME", "Lead"]
    (found,) = read(national(row("A", "March 2, 2026", 42, 36, 12, 3, 1, 2.5, 6), headings=headings)).polls
    assert found.shares == {"LPC": 42, "CPC": 36, "NDP": 12, "OTH": 4}


def test_a_figure_that_spans_a_party_and_others_belongs_to_others(read):
    headings = ["Polling firm", "Date", "LPC", "CPC", "PPC", "Others"]
    (found,) = read(national(row("A", "March 2, 2026", 50, 44, '<td colspan="2">6</td>'), headings=headings)).polls
    assert found.shares == {"LPC": 50, "CPC": 44, "OTH": 6}


def test_named_parties_are_read_from_every_table_of_any_country(read):
    headings = ["Fieldwork date", "Pollster", "Red", "Blue", "Grün"]
    markup = page(
        heading("Opinion polling"),
        table(row("17.04.29–17.04.30", "A", "40%", "30%", "9%"), row("17.01.02", "B", 1, 2, 3), headings=headings),
        heading("North"),
        table(row("17.03.10", "C", 20, 50, 5), headings=headings),
        table(row("17.03.10", "D", 20, 50), headings=headings[:-1]),
    )
    polls = read(gzip.compress(markup.encode()), ["red", "Grun"]).polls
    assert [(p.firm, str(p.end_date), p.region, p.shares["red"]) for p in polls] == [
        ("B", "2017-01-02", "CA", 1),
        ("C", "2017-03-10", "North", 20),
        ("A", "2017-04-30", "CA", 40),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (national(poll())[:-30], "cut short"),
        (national(row('<td colspan="99999999999">x</td>')), "over the limit of 1,000"),
        (national(row(*['<td colspan="999">x</td>'] * 9)), "2,000 columns"),
        (national(*[row('<td colspan="999">x</td>')] * 4000), "3,000,000 cells"),
        (page("<div>" * 5000, table(poll())), "cannot be read"),
        (gzip.compress(b" " * 21_000_000), "over the limit of 20 MB"),
        (gzip.compress(national(poll()).encode())[:-20], "damaged"),
        (page("<p>Nothing.</p>"), "no table of polls"),
    ],
    ids=["truncated", "span", "width", "cells", "depth", "unpacked", "gzip", "blank"],
)
def test_an_unusable_page_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
