from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forecast_platform.domain.errors import InputError
from forecast_platform.sources.polls.page import read_page
from forecast_platform.sources.polls.parties import Parties
from forecast_platform_tests.sources.polls.markup import HEADINGS, heading, national, page, poll, row, table


def two_parties(*headings):
    return national(row("A", "2 March 2024", 50, 39), headings=["Polling firm", "Fieldwork date", *headings])


@pytest.mark.parametrize("span", ["", ' rowspan="1"', ' rowspan="2"'])
@pytest.mark.parametrize(
    "form",
    [
        "{0}<br><small>{0[0]}P</small>",
        "<div>{0[0]}P</div><div>{0}</div>",
        '<a href="/wiki/x" title="{0}"><img src="x.png"></a>',
        '<a href="/wiki/x" title="{0}"><img alt="{0[0]} logo.svg"></a>',
        '<img alt="{0}">',
    ],
)
def test_a_party_is_found_on_any_line_of_its_heading_or_behind_its_logo(read, form, span):
    markup = two_parties(*(f"<th{span}>{form.format(party)}</th>" for party in ("Red", "Blue")))
    markup = markup.replace("</tr>", "</tr>" + row("", "", tag="th") * ("2" in span), 1)
    assert [found.shares for found in read(markup, ["Red", "Blue"]).polls] == [{"Red": 50, "Blue": 39}]


def test_a_coalition_is_not_taken_for_its_parties(read):
    with pytest.raises(InputError, match="headings are 'Polling firm', 'Fieldwork date', 'Red Blue', 'Red Green'"):
        read(two_parties("Red<br>Blue", "Red<br>Green"), ["Blue"])


def test_the_date_of_publication_stands_in_only_for_a_missing_one(read):
    headings = ["Polling agency", "Date published", "Red", "Blue"]
    reading = read(national(row("A", "9 March 2024", 50, 39), headings=headings), ["Red"])
    assert [found.end_date.day for found in reading.polls] == [9]
    assert ("end_date", "no date of fieldwork") in [(note.read_as, note.reason) for note in reading.notes]
    both = national(row("A", "9 March 2024", 50, 39, "2 March 2024"), headings=[*headings, "Fieldwork"])
    assert [found.end_date.day for found in read(both, ["Red"]).polls] == [2]


def test_fieldwork_ends_in_the_column_headed_end(read):
    top = row('<th rowspan="2">Pollster</th>', '<th colspan="2">Fieldwork</th>', '<th rowspan="2">Red</th>')
    markup = page(f"<table>{top}{row('Start', 'End', tag='th')}{row('A', '1 May 2024', '4 May 2024', 50)}</table>")
    assert [found.end_date.day for found in read(markup, ["Red"]).polls] == [4]


def test_an_unknown_heading_of_firms_is_blamed_and_not_the_parties(read):
    markup = national(row("A", "2 March 2024", 50), headings=["Who asked", "Date", "Red"])
    with pytest.raises(InputError, match="no column headed firm; its headings are 'Who asked', 'Date', 'Red'"):
        read(markup, ["Red"])


def test_a_column_that_may_be_a_missing_party_stops_its_table(read):
    reading = read(national(poll(), headings=[{"BQ": "QCB"}.get(name, name) for name in HEADINGS]))
    assert (reading.polls, ["'QCB'" in reason for reason in reading.unread_tables]) == ([], [True])


def test_rows_under_a_new_header_that_cannot_be_read_are_rejected(read):
    merged = [{"LPC": "Pat Doe", "CPC": "Sam Roe", "NDP": "Lee Poe", "BQ": "Kim Moe"}.get(n, n) for n in HEADINGS]
    reading = read(national(poll("A"), row(*merged, tag="th"), poll("B"), row(*HEADINGS, tag="th"), poll("C")))
    assert [found.firm for found in reading.polls] == ["A", "C"]
    assert ["header above it has no party column" in reject.reason for reject in reading.rejects] == [True]


def test_every_table_column_and_row_is_accounted_for(read):
    headings = ["Pollster", "Date", "LPC", "CPC", "NDP", "Maverick", "Lead"]
    rows = [row("", "March 3, 2026", '<td colspan="5">A debate</td>'), row("A", "March 2, 2026", 45, 40, 12, 2, 5)]
    rest = [heading("Seat projections"), table(poll()), '<table class="navbox"></table>']
    notes = read(page(heading("Polls"), table(*rows, headings=headings), *rest)).notes
    assert [(note.part, note.name.removesuffix(" (table 1)"), note.read_as) for note in notes] == [
        ("table", "1: Polls", "polls of CA"),
        ("column", "Pollster", "firm"),
        ("column", "Date", "end_date"),
        *(("column", party, party) for party in ("LPC", "CPC", "NDP")),
        ("column", "Maverick", "OTH"),
        ("column", "Lead", None),
        ("row", "March 3, 2026 | A debate", None),
        ("table", "2: Seat projections", None),
        ("table", "3: Seat projections", None),
    ]
    assert all(note.reason for note in notes if note.read_as in (None, "OTH"))


ROWS = [
    lambda mark: poll(mark),
    lambda mark: poll(mark, "2 March"),
    lambda mark: poll(mark, "March 2, 2027"),
    lambda mark: poll(f"{mark} (Quebec)"),
    lambda mark: poll(mark, shares=(90, 36, 12, 7)),
    lambda mark: poll(f"{mark} by-election"),
    lambda mark: row("", "March 2, 2026", f'<td colspan="7">{mark} resigns</td>'),
    lambda mark: row(f'<td colspan="9">Hypothetical: {mark}</td>'),
    lambda mark: row(f'<td colspan="9">Polls in {mark}</td>'),
]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(ROWS), min_size=1, max_size=12))
def test_no_row_is_lost_or_both_read_and_rejected(calendar, kinds):
    marks = [f"Mark{letter}" for letter in "ABCDEFGHIJKL"[: len(kinds)]]
    markup = national(poll(), *(kind(mark) for kind, mark in zip(kinds, marks, strict=True)))
    reading = read_page(Path("page"), markup, "page", Parties.of(calendar))
    fates = [each.row_text for each in (*reading.polls, *reading.rejects)]
    fates += [note.name for note in reading.notes if not (note.read_as and note.reason)]
    assert [sum(mark in fate for fate in fates) for mark in marks] == [1] * len(marks)
