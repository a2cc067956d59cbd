"""Today's House: the last election's winners, changed by each dated record since."""

from typing import Any

import pandas as pd

from forecast_platform.domain.calendar import Calendar, Election
from forecast_platform.domain.errors import InputError
from forecast_platform.domain.tables import TABLES


def sitting_members(
    results: pd.DataFrame,
    byelections: pd.DataFrame,
    house_changes: pd.DataFrame,
    calendar: Calendar,
    election: Election,
) -> pd.DataFrame:
    """Who holds each seat of the parliament that `election` will replace, on that parliament's own map."""
    start = pd.Timestamp(calendar.cycle_start(election.id))
    winners = results[(results.election == election.previous) & (results.stage != "transposed") & results.elected]
    seats: dict[Any, dict[str, Any]] = {
        winner.riding: {
            "riding": winner.riding,
            "member": winner.candidate,
            "party": winner.party,
            "elected_party": winner.party,
            "since_date": start,
            "change": "election",
        }
        for winner in winners.sort_values("stage", key=lambda stage: stage == "official").itertuples()
    }
    returned = byelections.sort_values("votes", ascending=False, kind="stable").drop_duplicates(["date", "riding"])
    records = [*house_changes.to_dict("records"), *returned.assign(change="byelection").to_dict("records")]
    for record in sorted(records, key=lambda record: record["date"]):
        day, seat = record["date"], seats.get(record["riding"])
        if seat is None or day <= start or (election.vote_date and day.date() >= election.vote_date):
            continue
        if record["change"] != "crossing":
            seat["member"] = record.get("candidate")
        elif seat["change"] == "vacancy":
            cause = f"riding {seat['riding']} is vacant on {day:%Y-%m-%d}, so nobody can cross: add its by-election"
            raise InputError("house_changes.csv", cause)
        seat |= {"party": record["party"], "since_date": day, "change": record["change"]}
    return TABLES["members"].conform(pd.DataFrame([seats[riding] for riding in sorted(seats)]))
