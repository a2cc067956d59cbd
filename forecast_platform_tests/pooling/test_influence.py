"""What one firm, or one claim about its sample, can do to the pool."""

import pytest

from benchmarks.simulated_polls import FIRMS
from forecast_platform_tests.pooling.test_pool import lead

FALSE_SWING = -0.08


@pytest.fixture(scope="module")
def steady(poll):
    """Polls of the nation and of Ontario until day 99."""
    days = list(enumerate(range(3, 100, 3)))
    return [poll(day, FIRMS[index % len(FIRMS)], region=region) for index, day in days for region in ("CA", "ON")]


@pytest.mark.parametrize(
    ("firm", "region", "claims"),
    [
        ("Unheard Of", "CA", {}),
        (FIRMS[0], "CA", {}),
        (FIRMS[0], "CA", {"sample_size": 1_000_000, "fresh_fraction": 1}),
        (FIRMS[0], "ON", {"sample_size": 1_000_000}),
    ],
)
def test_one_firms_flood_moves_little_where_many_firms_are_followed(known, poll, steady, firm, region, claims):
    def moved(firms):
        flood = [poll(140 + day, firms[day % len(firms)], FALSE_SWING, region, **claims) for day in range(30)]
        return lead(known(steady + flood, 170))[0][region] - before

    before = lead(known(steady, 170))[0][region]
    assert abs(moved([firm])) < 0.035
    assert moved(FIRMS) < FALSE_SWING


def test_a_firm_that_two_others_bear_out_is_not_bounded(known, poll, steady, monkeypatch):
    shift = known([*steady, *(poll(167 + day, FIRMS[-day], -0.2) for day in range(3))], 170)
    bounded = lead(shift)[0]["CA"]
    monkeypatch.setattr("forecast_platform.pooling.influence.MOST_PULL", 1000)
    assert bounded == lead(shift)[0]["CA"]
