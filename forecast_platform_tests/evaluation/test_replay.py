"""The check for false polls, on the real ones."""

import datetime as dt
from functools import cache

import pandas as pd
import pytest

from benchmarks.poll_holds import replay
from benchmarks.pool_record import Record
from forecast_platform_tests.conftest import TODAY

pytestmark = pytest.mark.slow
CYCLES = ("2019", "2021", "2025", "46")


@pytest.fixture(scope="module")
def held(real_data):
    record = Record(real_data)
    return cache(lambda key: replay(record, key, TODAY))


def test_the_liberal_surge_is_never_held(held):
    surge = held("2025")[dt.date(2025, 1, 1) :]
    assert len(surge) == 118 and not surge.any()


@pytest.mark.parametrize("key", ["2019", "2021", "46"])
def test_no_hold_of_real_polls_lasts_a_fortnight(held, key):
    assert held(key).rolling(14).sum().max() < 14


def test_real_polls_are_held_on_at_most_one_day_in_200(held):
    days = pd.concat(map(held, CYCLES))
    assert days.index[0] == dt.date(2015, 10, 20) and len(days) == (TODAY - days.index[0]).days + 1
    assert days.mean() <= 1 / 200
