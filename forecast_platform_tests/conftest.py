"""Fixtures that tests of every package share."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from forecast_platform.domain.calendar import load_calendar

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder that FORECAST_TEST_DATA names, holding real data (`data/`) and saved pages (`pages/`)."""
    folder = os.environ.get("FORECAST_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set FORECAST_TEST_DATA to test on real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real_data(reference):
    return reference / "data"


@pytest.fixture(scope="session")
def calendar():
    return load_calendar()
