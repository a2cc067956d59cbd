import pytest

from forecast_platform.sources.polls.pages import accept_pages, page_problems
from forecast_platform_tests.sources.polls.markup import HEADINGS, daily_polls, heading, national, page, poll, table

ROWS = daily_polls(40)
NEW_TABLE = table(poll("B"), headings=["Who", *HEADINGS[1:]])


@pytest.fixture
def problems(write, tmp_path, calendar):
    def problems(markup):
        write("data/wikipedia/46.html", markup)
        return " ".join(page_problems(tmp_path / "data", calendar))

    return problems


@pytest.mark.parametrize(
    ("damaged", "problem"),
    [
        (page("<p>Blanked</p>"), "lost 40 of its 40 polls"),
        (national(*ROWS[:30]), "lost 10 of its 40 polls"),
        (
            national(*ROWS).replace("LPC", "X").replace("CPC", "LPC").replace(">X<", ">CPC<"),
            "40 polls read differently",
        ),
        (national(*ROWS).replace("Sample size", "People asked"), "read differently"),
        (page(heading("Campaign period"), NEW_TABLE, heading("Pre-campaign period"), table(*ROWS)), "changed layout"),
        (national(*[poll(date="soon")] * 9, *ROWS), "9 more unreadable rows"),
    ],
    ids=["blanked", "cut", "swapped", "column lost", "new table", "new rows"],
)
def test_damage_blocks_until_the_page_recovers(problems, damaged, problem):
    assert not problems(national(*ROWS, revision=1))
    assert problem in problems(damaged)
    assert "against revision 1" in problems(damaged.replace(":100,", ":101,"))
    assert not problems(national(*ROWS, revision=102))


def test_ordinary_edits_do_not_block(problems):
    assert not problems(national(*ROWS))
    assert not problems(national(poll("B"), *ROWS[2:]))
    assert not problems(national(*ROWS).replace("Firm A", "Firm A Research"))


def test_an_accepted_page_becomes_the_one_to_compare_with(problems, tmp_path, calendar):
    problems(national(*ROWS))
    assert problems(national(*ROWS[:20]))
    accept_pages(tmp_path / "data", calendar)
    assert not problems(national(*ROWS[:21]))


def test_a_first_copy_needs_a_table_but_no_polls_yet(problems):
    assert "no table of polls" in problems(page("<p>Blanked</p>"))
    assert not problems(national())


def test_good_copies_can_be_kept_outside_the_data_folder(write, tmp_path, calendar):
    saved = write("data/wikipedia/46.html", national(*ROWS))
    assert not page_problems(tmp_path / "data", calendar, tmp_path / "kept")
    saved.write_text(national(*ROWS[:3]))
    assert page_problems(tmp_path / "data", calendar, tmp_path / "kept")
    assert list(saved.parent.iterdir()) == [saved]
