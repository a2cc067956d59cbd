"""The log of refreshes that were not published, and of overridden checks."""

import datetime as dt
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from forecast_platform.domain.files import write_text
from forecast_platform.domain.home import Home
from forecast_platform.warehouse import archive

Kind = Literal["blocked", "override", "frozen", "failed"]


class Notice(BaseModel):
    """A row of the table `notices`."""

    noticed_at: dt.datetime
    kind: Kind
    reason: str
    as_of: dt.date | None = None


def record_notice(
    home: Home, kind: Kind, reason: str, as_of: dt.date | None = None, at: dt.datetime | None = None
) -> None:
    """Log a notice, which the next `publish` shows.

    All but an override mark the headline as stale until a headline asked for later is published. Give the run's
    `as_of`, so that trouble with a past-dated run is logged without marking today's forecast. `at` is when it
    happened, in UTC, if that was earlier than now.
    """
    with archive.publishing(home):
        now = dt.datetime.now(dt.UTC).replace(tzinfo=None)
        notice = Notice(noticed_at=at or now, kind=kind, reason=reason, as_of=as_of)
        write_text(home.history / "notices" / f"{now:%Y%m%dT%H%M%S%f}-{kind}.json", notice.model_dump_json(indent=1))


def read_notices(home: Home) -> list[dict[str, Any]]:
    """Every notice, oldest first, with dates as ISO text."""
    return [_read(file).model_dump(mode="json") for file in archive.finished(home.history / "notices", ".json")]


def _read(file: Path) -> Notice:
    try:
        return Notice.model_validate_json(file.read_bytes())
    except ValueError as error:
        raise archive.damaged(file, "this one notice") from error
