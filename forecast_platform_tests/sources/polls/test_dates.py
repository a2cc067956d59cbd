import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecast_platform.sources.polls.dates import last_day

FORMS = [
    "{a:%B} {a.day}, {a.year} – {b:%B} {b.day}, {b.year}",
    "{a.day} {a:%b}–{b.day} {b:%b} {b.year}",
    "{a.day} {a:%b} {a.year} - {b.day} {b:%b}",
    "{a} to {b}",
    "{a}–{b}",
    "{b.day}-{b:%b}-{b.year}",
]


@given(st.dates(dt.date(2000, 1, 1), dt.date(2040, 1, 1)), st.integers(0, 60), st.sampled_from(FORMS))
def test_any_range_gives_its_last_day(start, days, form):
    end = start + dt.timedelta(days)
    assert last_day(form.format(a=start, b=end)) == end


@pytest.mark.parametrize(
    "text",
    ["April 25–27, 2025", "25-27 Apr 2025", "du 25 au 27 avril 2025", "Apr. 27th, 2025", "27-Apr-25", "25.–27.04.2025"],
)
def test_spellings(text):
    assert last_day(text) == dt.date(2025, 4, 27)


@pytest.mark.parametrize("text", ["March 30–2, 2025", "Mar–Apr 2021", "April 25-27-29, 2025", "1-3 April 25", "2025"])
def test_what_gives_no_last_day_is_refused(text):
    with pytest.raises(ValueError, match="date"):
        last_day(text)
