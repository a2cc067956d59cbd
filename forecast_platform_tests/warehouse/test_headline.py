"""A side question never displaces the headline, but fills a home that has nothing better."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecast_platform.warehouse.archive import Manifest
from forecast_platform.warehouse.headline import displaces, headline
from forecast_platform.warehouse.selection import select
from forecast_platform.warehouse.withdrawal import set_withdrawn
from forecast_platform_tests.warehouse.generated import record


def asked(side_question=None, as_of="2027-01-02", **row):
    live = not {"past", "future"} & set((side_question or "").split())
    usual = {"election": "46", "draws": 10_000, "rehearsal": False, "scenario": "baseline"}
    return usual | {"side_question": side_question, "as_of": as_of, "live": live} | row


STANDING = asked()
SIDE_QUESTIONS = [
    asked("past", "2026-12-01"),
    asked("past", "2021-09-19", election="2021"),
    asked("future", "2027-03-01"),
    asked("future", "2030-03-01", election="47"),
    asked("draws", draws=20),
    asked("seed"),
    asked("election_day"),
    asked(as_of="2027-06-01", rehearsal=True),
    asked(as_of="2025-04-27", election="2025", rehearsal=True),
]


@given(st.lists(st.sampled_from(SIDE_QUESTIONS), min_size=1), st.integers(0, 9))
def test_the_standing_question_wins_in_any_order(sides, place):
    def recorded(rows):
        ids = ({"forecast_id": str(n), "baseline_id": str(n), "requested_at": str(n)} for n in range(len(rows)))
        return [
            Manifest(forecast=row | own, digests={}, took_headline=True) for row, own in zip(rows, ids, strict=True)
        ]

    assert headline(recorded(sides)) is not None
    assert headline(recorded([*sides[:place], STANDING, *sides[place:]])).id == str(min(place, len(sides)))


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (asked("draws", draws=500), asked("draws", draws=20)),
        (asked("draws", draws=500), asked("draws seed", draws=500)),
        (asked("past", "2026-12-20"), asked("past", "2026-12-01")),
        (asked("past", "2026-12-01"), asked("future", "2027-03-01")),
        (asked("draws", draws=20), asked("past", "2021-09-19", election="2021")),
        (asked("past", "2025-04-30"), asked(as_of="2025-04-27", election="2025", live=False, side_question="past")),
    ],
)
def test_among_side_questions_the_nearer_wins(better, worse):
    assert displaces(better, worse) and not displaces(worse, better)


def test_of_two_rehearsals_the_later_request_wins():
    wrong, right = asked(as_of="2029-01-01", rehearsal=True), asked(rehearsal=True)
    assert displaces(wrong, right) and displaces(right, wrong)


def test_the_last_request_wins_whichever_is_recorded_last(home):
    record(home, "trial", draws=20, side_question="draws", requested_at="2027-01-02 12:00")
    record(home, "today", requested_at="2027-01-02 10:00")
    record(home, "scenario", scenario="surge", requested_at="2027-01-02 12:00")
    record(home, "slow", requested_at="2027-01-02 09:00")
    assert select(home).headline.id == "today"
    record(home, "slow", requested_at="2027-01-02 10:00:00.5")
    assert select(home).headline.id == "slow"
    record(home, "slow", requested_at="2027-01-02 08:00")
    assert select(home).headline.id == "slow"


def test_asking_for_the_headline_again_keeps_it(home):
    for name in ("past", "trial", "past"):
        record(home, name, **({"as_of": "2026-12-26"} if name == "past" else {"draws": 20, "side_question": "draws"}))
        assert select(home).headline.id == "past"


def test_withdrawing_the_headline_promotes_no_side_question(home):
    record(home, "today")
    record(home, "ahead", "2027-02-01", side_question="future")
    set_withdrawn(home, "today", True)
    assert select(home).headline is None
