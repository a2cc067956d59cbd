"""Holding a refresh back, and telling readers why the headline is stale."""

import datetime as dt

from forecast_platform.domain import clock
from forecast_platform.domain.case import BASELINE
from forecast_platform.domain.home import Home
from forecast_platform.orchestration.question import question
from forecast_platform.orchestration.run import Run
from forecast_platform.report.outputs import write_outputs
from forecast_platform.warehouse.history import would_lead
from forecast_platform.warehouse.notices import Kind, record_notice

FREEZE = (
    "It is frozen for election day, when sections 326 to 328 of the Canada Elections Act restrict "
    "releasing new poll results."
)


def announce(home: Home, kind: Kind, reason: str, as_of: dt.date, at: dt.datetime | None = None) -> None:
    """Leave the last good forecast up, and have the database and the reports say why it is not being refreshed."""
    record_notice(home, kind, reason, as_of, at)
    write_outputs(home)


def is_for_headline(run: Run) -> bool:
    """Whether the run's baseline would become its view's headline."""
    return not run.case.variant and would_lead(run.home, question(run))


def hold(run: Run, kind: Kind, reason: str) -> None:
    """Announce that a run is not published, if it would have become its view's headline."""
    if run.case.scenario == BASELINE and is_for_headline(run):
        announce(run.home, kind, reason, run.as_of)


def is_frozen(run: Run) -> bool:
    """Whether it is election day, in Canada now or on the as-of date."""
    days = clock.dates_in_canada() | {run.as_of}
    vote_dates = {election.vote_date for election in run.whole_calendar.elections.values()}
    return run.settings.freeze_on_election_day and bool(days & vote_dates)
