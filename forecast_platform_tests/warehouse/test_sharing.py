"""Nothing private is in the shareable part of the database."""

import duckdb
import pandas as pd
import pytest

from forecast_platform.warehouse import schema
from forecast_platform.warehouse.history import record_forecast
from forecast_platform.warehouse.notices import record_notice
from forecast_platform.warehouse.publish import publish
from forecast_platform.warehouse.sharing import shareable
from forecast_platform_tests.warehouse.generated import PRIVATE_FIRM, filled, forecast_frames, record, stored


def all_text(connection):
    names = [name for name, table in schema.database_tables().items() if table.audience == "public"]
    return "".join(str(connection.execute(f"FROM {name}").fetchall()) for name in names if "draws" not in name)


def test_private_rows_tables_and_paths_stay_out(week):
    with shareable(week.home) as connection:
        text = all_text(connection)
        assert connection.execute("SELECT count(*) FROM polls").fetchone() == (len(week.latest["polls"]) - 1,)
        assert connection.execute("SELECT count(*) FROM poll_shares").fetchone() == (
            len(week.latest["poll_shares"]) - 6,
        )
        with pytest.raises(duckdb.CatalogException):
            connection.execute("FROM population")
    assert not [secret for secret in (PRIVATE_FIRM, "hush", "someone", "my polls") if secret in text]
    assert all(kept in text for kept in ("Firm A", "'public.csv'", "Read from profile.zip"))


def test_a_poll_made_private_later_leaves_old_forecasts_too(home):
    record(home, "before", "2026-12-26")
    frames = forecast_frames("after")
    frames["polls"].loc[0, "private"] = True
    frames["polls"].loc[2, ["firm", "election"]] = PRIVATE_FIRM, "2025"
    frames["synthetic_poll_fit"] = filled("synthetic_poll_fit", pd.DataFrame({"private": [True, False]}))
    record_forecast(home, stored(home, frames), 1)
    reasons = {
        "/srv/a b/46.html, row 3: see https://example.org/a/b": "46.html, row 3: see https://example.org/a/b",
        r"cannot read 'C:\Users\me\x.csv'; see ~/polls/y.csv": "cannot read 'x.csv'; see y.csv",
        f"{PRIVATE_FIRM.upper()} has LPC 99": "Withheld, since it concerns a private poll.",
        "polls/hush.csv, row 2: 61": "Withheld, since it concerns a private poll.",
    }
    for reason in reasons:
        record_notice(home, "blocked", reason)
    publish(home)
    with shareable(home) as connection:
        assert frames["polls"].poll_id[0] not in all_text(connection)
        assert PRIVATE_FIRM not in set(connection.execute("FROM house_effects").df().firm)
        assert len(connection.execute("FROM synthetic_poll_fit").fetchall()) == 1
        assert list(connection.execute("FROM notices").df().reason) == list(reasons.values())
