"""Today's date. `FORECAST_TODAY` replaces it, to rehearse a day of the cycle."""

import datetime as dt
import os
from zoneinfo import ZoneInfo

from forecast_platform.domain.errors import ForecastError

# Election day starts first in Newfoundland, and every poll has closed by midnight in Toronto.
_ELECTION_DAY_ZONES = ("America/St_Johns", "America/Toronto")


def _rehearsed() -> dt.date | None:
    text = os.environ.get("FORECAST_TODAY")
    try:
        return dt.date.fromisoformat(text) if text else None
    except ValueError as error:
        raise ForecastError(f"FORECAST_TODAY is {text!r}, not a date like 2025-04-28") from error


def is_rehearsal() -> bool:
    """Whether `FORECAST_TODAY` stands in for the machine's date."""
    return _rehearsed() is not None


def today() -> dt.date:
    """The date on this machine."""
    return _rehearsed() or dt.date.today()


def dates_in_canada() -> set[dt.date]:
    """The dates that it is now where polling stations may be open, whatever this machine's time zone."""
    return {_rehearsed() or dt.datetime.now(ZoneInfo(zone)).date() for zone in _ELECTION_DAY_ZONES}
