"""Whatever labels a table, it is read as national only if it is."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forecast_platform_tests.sources.polls.markup import HEADINGS, heading, national, page, poll, row, table

SHARES = (45, 40, 12, "")
TABLE = table(poll("B", shares=SHARES))


def across(text):
    return row(f'<th colspan="9">{text}</th>')


def banner(text):
    top = row(*(f'<th rowspan="2">{name}</th>' for name in HEADINGS[:3]), f'<th colspan="4">{text}</th>', "", "")
    return f"<table>{top}{row(*HEADINGS[3:], tag='th')}{poll('B', shares=SHARES)}</table>"


PLACES = {
    "heading": lambda text: heading(text, 3) + TABLE,
    "caption": lambda text: TABLE.replace("<tbody>", f"<caption>{text}</caption><tbody>"),
    "title row": lambda text: TABLE.replace("<tbody>", f"<tbody>{across(text)}"),
    "stacked": lambda text: table(across(text), row(*HEADINGS, tag="th"), poll("B", shares=SHARES)),
    "over the parties": banner,
    "bold": lambda text: f"<p><b>{text}</b>\n</p>{TABLE}",
    "paragraph": lambda text: f"<p>{text}:</p><figure><figcaption>A graph</figcaption></figure>{TABLE}",
    "block": lambda text: f"<div>{text}</div>{TABLE}",
    "term": lambda text: f"<dl><dt>{text}</dt></dl>{TABLE}",
    "details": lambda text: f"<details><summary>{text}</summary>{TABLE}</details>",
    "box": lambda text: f'<div class="mw-collapsible"><div>{text}</div><div class="hidden-content">{TABLE}</div></div>',
    "outer table": lambda text: f"<table>{row(text, tag='th')}{row(TABLE)}</table>",
}
REGIONS = {
    "Quebec": "QC",
    "Polls in Nova Scotia (2026)": "NS",
    "Sondages au Québec": "QC",
    "Intentions de vote fédérales en Colombie-Britannique": "BC",
    "Newfoundland and Labrador only": "NL",
    "Atlantic provinces": "ATL",
    "ON polls": "ON",
    "Federal polls conducted in the province of Alberta": "AB",
}
OTHER_SUBJECTS = [
    "Hypothetical polling",
    "With Pat Doe as Conservative leader",
    "If Pat Doe led the Liberals",
    "Sondages hypothétiques",
    "Seat projections",
    "Durham by-election",
    "By-election polls",
    "Women",
    "Voters aged 18 to 34",
]
UNKNOWN = ["Toronto", "Quebec City", "Northern Ontario", "Rest of Canada", "18–34", "55+", "Ontario general election"]
UNKNOWN += ["Ontario provincial polls", "Riding polls", "Canada outside Quebec", "Union members", "Western Canada"]
UNKNOWN += ["Early voters", "55+ (March 2026)"]
HARMLESS = ["Opinion polls since the 2025 election", "Decided voters (%)", "Graphical summary", "January–March 2026"]
HARMLESS += ["Table 2: national voting intention", "Sondages nationaux", "Parties", "2025–26"]


@pytest.fixture
def second(read):
    """Read a national table and then more markup, and give the reading and the regions of firm B's polls."""

    def second(*markup):
        reading = read(page(heading("National polls"), table(poll("A")), *markup))
        assert [found.region for found in reading.polls if found.firm == "A"] == ["CA"]
        return reading, [found.region for found in reading.polls if found.firm != "A"]

    return second


@pytest.mark.parametrize("place", PLACES)
def test_a_label_is_heeded_wherever_it_stands(second, place):
    for text, region in (REGIONS | dict.fromkeys(HARMLESS, "CA")).items():
        reading, regions = second(PLACES[place](text))
        assert (text, regions, reading.rejects) == (text, [region], [])
    for text in OTHER_SUBJECTS:
        reading, regions = second(PLACES[place](text))
        assert (text, regions, reading.rejects, reading.unread_tables) == (text, [], [], [])
        assert any(text in (note.reason or "") for note in reading.notes)
    for text in UNKNOWN:
        reading, regions = second(PLACES[place](text))
        assert (text, regions, len(reading.rejects)) == (text, [], 1)


@pytest.mark.parametrize(
    ("prose", "regions"),
    [
        ("The following polls were conducted in Quebec only.", ["QC"]),
        ("Quebec.", ["QC"]),
        ("The following polls were conducted in Toronto.", []),
        ("Several firms have published surveys of voters in Ontario since the budget.", []),
        ("Firms differ a great deal. These asked how people would vote if Pat Doe were Liberal leader.", []),
        ("Some firms asked how people would vote with Pat Doe as leader of the Liberals.", []),
        ("The polls below are hypothetical and do not reflect the present leaders.", []),
        ("These polls were taken among first-time voters.", []),
        ("Two firms polled the riding ahead of the by-election.", []),
        ("Ces sondages supposent un autre chef, si Pat Doe dirigeait le parti.", []),
        ("The following surveys tested alternative leaders (see the notes).", []),
        ("The figures below are for British Columbia and are drawn from national surveys.", []),
        ("Some firms have also published surveys of voters in Alberta and its neighbours:", []),
        ("Under Pat Doe.", []),
        ("Quebec subsample (n = 400).", ["QC"]),
        ("The polls of Birch Research are rolling averages.", ["CA"]),
        ("Results for Quebec are given in the regional section.", ["CA"]),
        ("The Bloc Québécois runs only in Quebec. The leader in each poll is shaded.", ["CA"]),
        ("For riding polls, see the article on constituency polls.", ["CA"]),
        ("Hypothetical polls are listed in a separate section.", ["CA"]),
        ("Polls with hypothetical leaders are not included.", ["CA"]),
        ("Figures are among decided voters, as the firms published them in March.", ["CA"]),
        ("Most polls leave out the territories, and some take extra interviews in Quebec.", ["CA"]),
        ("If a firm gives two figures, the one that led the release is used.", ["CA"]),
        ("Polls are conducted in English and French.", ["CA"]),
        ("Source: the firms' releases", ["CA"]),
    ],
)
def test_prose_counts_only_if_it_describes_the_polls(second, prose, regions):
    assert second(f"<p>{prose}</p>", TABLE)[1] == regions


def test_a_label_holds_until_another_gainsays_it_or_its_box_or_section_ends(second):
    tables = [table(poll(f"B{day}", f"March {day}, 2026", SHARES)) for day in range(1, 8)]
    markup = [
        f"<details><summary>Alberta</summary>{tables[0]}</details>{tables[1]}",
        f"<dl><dt>Quebec</dt></dl>{tables[2]}<p><b>2026</b></p>{tables[3]}",
        f"<p><b>National</b></p>{tables[4]}",
        f"<p><b>Hypothetical</b></p><dl><dt>Quebec</dt></dl>{TABLE}<dl><dt>Ontario</dt></dl>{TABLE}",
        heading("Campaign period", 3) + tables[5],
    ]
    assert second(*markup)[1] == ["AB", "CA", "QC", "QC", "CA", "CA"]


def test_the_text_around_an_article_labels_nothing(read):
    around = '<p>Free for all to edit</p><h1>Polls</h1><p>From an encyclopedia</p><div class="mw-parser-output">'
    assert [found.region for found in read(page(around, table(poll()), "</div>")).polls] == ["CA"]


@pytest.mark.parametrize(
    ("headings", "region"),
    [
        (["Regional polls", "Central Canada", "Ontario"], "ON"),
        (["Sub-national polls", "Western Canada", "Prairies", "Manitoba", "2026"], "MB"),
        (["Atlantic Canada", "Nova Scotia"], "NS"),
        (["Regional polls", "Western Canada"], None),
        (["Regional polls", "Ontario", "Northern"], None),
        (["Regional polls", "Ontario", "Toronto"], None),
        (["Union members", "Ontario"], None),
    ],
)
def test_nested_regions(second, headings, region):
    reading, regions = second(*(heading(text, level) for level, text in enumerate(headings, 2)), TABLE)
    assert (regions, len(reading.rejects)) == (([region], 0) if region else ([], 1))


def test_only_a_table_that_may_be_national_counts_as_unread(second):
    assert "'Union members' is not understood" in second(PLACES["caption"]("Union members"))[0].unread_tables[0]
    assert second(heading("Regional polls"), heading("Toronto", 3), TABLE)[0].unread_tables == []


def test_a_spanning_row_is_a_title_for_the_rows_below_unless_it_is_an_event(read):
    texts = ["Pat Doe is elected leader", "Quebec election", "By-elections", "Polls in Ontario close"]
    texts += ["Quebec", "Budget", "Pat Doe as leader", "National"]
    rows = [across(text) + poll(f"F{day}", f"March {day}, 2026", SHARES) for day, text in enumerate(texts, 1)]
    reading = read(national(*rows))
    assert ([found.region for found in reading.polls], reading.rejects) == (["CA"] * 4 + ["QC", "QC", "CA"], [])
    reading = read(national(poll("A"), across("Toronto"), poll("B")))
    assert ([found.firm for found in reading.polls], "'Toronto'" in reading.rejects[0].reason) == (["A"], True)


@pytest.mark.parametrize(
    ("column", "cells", "regions"),
    [
        ("Hypothetical leader", ["Pat Doe", "Sam Roe"], []),
        ("Liberal leader", ["Pat Doe", "Sam Roe", ""], []),
        ("Scenario", ["1", "2"], []),
        ("Scenario", ["Current", "A merger", ""], ["CA", "CA"]),
        ("Leader", ["LPC", "Liberal +6", "Tie"], ["CA"] * 3),
        ("Area", ["Canada", "Quebec", "Toronto"], ["CA", "QC"]),
        ("City", ["Halifax", "—"], ["CA"]),
        ("Electoral district", ["Ottawa Centre"], []),
        ("Days to election", ["152", "153"], ["CA", "CA"]),
        ("Group", ["All", "Women", "18–34"], ["CA"]),
        ("Population", ["Adults 18+", "LV", "Likely voters"], ["CA"] * 3),
        ("Notes", ["For a newspaper", "Quebec only", "With Pat Doe as leader"], ["CA", "QC"]),
    ],
)
def test_a_column_may_set_rows_apart(second, column, cells, regions):
    rows = [row(f"B{day}", f"March {day}, 2026", cell, *SHARES, 900, 5) for day, cell in enumerate(cells, 1)]
    assert second(table(*rows, headings=[*HEADINGS[:2], column, *HEADINGS[3:]]))[1] == regions


@pytest.mark.parametrize(
    ("firm", "regions"),
    [("B (Quebec)", ["QC"]), ("B (with Pat Doe as leader)", []), ("B (Le Journal de Québec)", ["CA"])],
)
def test_brackets_may_set_a_row_apart(second, firm, regions):
    assert second(table(poll(firm, shares=SHARES)))[1] == regions


def test_a_region_column_does_not_excuse_an_unknown_title(second):
    by_row = table(row("B", "March 2, 2026", "Canada", *SHARES), headings=[*HEADINGS[:2], "Region", *HEADINGS[3:7]])
    assert second(heading("With Pat Doe", 3), by_row)[1] == []
    assert second(heading("Regional polls"), heading("Union members", 3), by_row)[1] == []
    assert second(heading("Riding polls"), heading("Toronto", 3), by_row.replace("Canada", "35110"))[1] == ["35110"]
    assert second(heading("Regional polls"), by_row.replace("Canada", "Alberta"))[1] == ["AB"]


def test_an_unlabelled_poll_of_quebec_is_not_national(second):
    reading, regions = second(table(poll("B", shares=(38, 20, 8, 33))))
    assert (regions, ["Quebec" in reject.reason for reject in reading.rejects]) == ([], [True])


def test_with_named_parties_a_labelled_table_is_read_under_its_label(read):
    markup = page(heading("National polls"), table(poll("A")), PLACES["title row"]("Hypothetical"))
    assert [found.region for found in read(markup, ["LPC", "CPC"]).polls] == ["CA", "National polls > Hypothetical"]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([*OTHER_SUBJECTS, *UNKNOWN, *REGIONS]),
    st.sampled_from(list(PLACES)),
    st.lists(st.sampled_from([text for text in HARMLESS if "national" not in text and "nationaux" not in text])),
)
def test_no_harmless_label_makes_a_labelled_table_national(second, text, place, harmless):
    terms = "".join(f"<dl><dt>{term}</dt></dl>" for term in harmless[:5])
    markup = PLACES[place](text).replace(TABLE, terms + TABLE)
    assert "CA" not in second(terms, markup)[1]
