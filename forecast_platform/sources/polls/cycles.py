"""Placing a poll in the electoral calendar."""

import datetime as dt
from dataclasses import replace

from forecast_platform.domain.calendar import Calendar
from forecast_platform.domain.regions import NATIONAL, REGION_OF_PROVINCE, region_of
from forecast_platform.sources.polls.poll import Poll, Reading

LONGEST_CYCLE = dt.timedelta(days=2010)
"""A House sits for five years at most; a campaign comes on top."""
STRAY_SHARE = 1.0
_DAY = dt.timedelta(days=1)


def place(poll: Poll, calendar: Calendar, expected: str | None = None) -> None:
    """Set the poll's election, or raise ValueError. `expected` is the election of the page that lists it."""
    day = poll.stated_date
    election = calendar.elections.get(expected) if expected else calendar.cycle_of(day)
    start = calendar.cycle_start(election.id) if election else day
    if election is None or not start < day <= (election.vote_date or start + LONGEST_CYCLE):
        cycle = f"the cycle of election {expected}" if expected else "every cycle in the calendar"
        raise ValueError(f"date {day} is outside {cycle}")
    poll.election = election.id
    if poll.mid_date and election.vote_date:
        # Fieldwork ends by the eve, so an estimated date never passes it.
        eve = max(election.vote_date - _DAY, day)
        poll.end_date, poll.known_date = min(poll.end_date, eve), poll.published or min(poll.known_date, eve)
    if poll.region != NATIONAL:
        region = region_of(int(poll.region)) if poll.region.isdigit() else REGION_OF_PROVINCE.get(poll.region)
        for party in list(poll.shares):
            regions = calendar.parties[party].regions
            if regions and (region or poll.region) not in regions and poll.shares.pop(party) > STRAY_SHARE:
                raise ValueError(f"{party} does not run in {poll.region}: are the columns in the right order?")


def placed(reading: Reading, calendar: Calendar, expected: str | None = None) -> Reading:
    """The reading with its polls placed, and those that cannot be moved to its rejects."""
    result = replace(reading, polls=[], rejects=list(reading.rejects))
    for poll in reading.polls:
        try:
            place(poll, calendar, expected)
            result.polls.append(poll)
        except ValueError as error:
            result.rejects.append(poll.rejected(str(error)))
    return result
