"""The ballot of the election being forecast: what is known of it, and what is assumed."""

import numpy as np
import pandas as pd

from forecast_platform.domain.calendar import Calendar, Election
from forecast_platform.domain.parties import OTHER
from forecast_platform.domain.regions import REGIONS
from forecast_platform.ridings.careers import leads
from forecast_platform.ridings.geography import Geography
from forecast_platform.ridings.votes import Vote, person_key, with_people

COLUMNS = ["riding", "party", "candidate", "person", "incumbent", "chance"]


def full_ballot(candidates: pd.DataFrame, parties: tuple[str, ...]) -> pd.DataFrame:
    """The ballot when every candidate is known."""
    return with_people(candidates, parties).assign(
        incumbent=candidates["incumbent"].eq(True).fillna(False).astype(bool), chance=1.0
    )[COLUMNS]


def assumed_ballot(
    candidates: pd.DataFrame,
    members: pd.DataFrame,
    previous: Vote,
    overlap: np.ndarray,
    geography: Geography,
    calendar: Calendar,
    election: Election,
    standing_again: float,
) -> pd.DataFrame:
    """Fill in a partial list of candidates.

    Parties run in all of their regions. Members probably run again, for their party of today, in the riding that
    takes most of their old one. Leaders run where they sit, or else where they last ran.
    """
    parties = election.parties
    led = {person_key(name): party for party, names in election.leaders.items() for name in names if party in parties}
    full_names = {person_key(name): name for names in election.leaders.values() for name in names}
    sitting = with_people(members.dropna(subset="party").rename(columns={"member": "candidate"}), parties)
    sitting = sitting.assign(incumbent=True, chance=standing_again)
    founders = sitting["candidate"] == sitting["person"].map(full_names)
    sitting.loc[founders, "party"] = sitting["person"].map(led)
    sitting.loc[leads(sitting, election.leaders), "chance"] = 1.0
    unseated = previous.candidates[leads(previous.candidates, election.leaders)]
    unseated = unseated[~unseated["person"].isin(sitting["person"][sitting["chance"] == 1])]
    expected = pd.DataFrame(
        [*_records(sitting), *_records(unseated.assign(incumbent=False, chance=1.0))], columns=COLUMNS
    )
    heirs = overlap[:, np.searchsorted(previous.geography.ridings, expected["riding"].to_numpy(int))]
    expected = expected.assign(riding=geography.ridings[heirs.argmax(axis=0)])[heirs.any(axis=0)]

    stated = full_ballot(candidates, parties).assign(running=candidates["running"], member=candidates["incumbent"])
    rows = {(row["riding"], row["party"]): row for row in _records(expected)}
    allowed = {party: calendar.parties[party].regions or REGIONS for party in parties}
    for riding, region in zip(geography.ridings, geography.region, strict=True):
        for party in parties:
            if REGIONS[region] in allowed[party]:
                rows.setdefault((riding, party), _unnamed(riding, party))
    independents = []
    for row in stated.to_dict("records"):
        key = row["riding"], row["party"]
        held = rows.get(key, _unnamed(*key))
        same = row["person"] in ("", held["person"])
        if not row["running"]:
            if row["party"] != OTHER:
                rows.pop(key, None)
            elif same:
                rows[key] = _unnamed(*key)
        elif held["incumbent"] and (row["incumbent"] or (row["person"] and same)):
            rows[key] = held | {"chance": 1.0}
        elif row["party"] == OTHER and not same:
            independents.append(row)
        elif row["person"] or pd.notna(row["member"]):
            rows[key] = row
        else:
            rows[key] = held
    ballot = pd.DataFrame([*rows.values(), *independents], columns=COLUMNS)
    # Someone whom the user places in another riding or party has left the old one.
    placed = stated[stated["running"] & (stated["person"] != "")]
    moved = ballot["candidate"].isin(placed["candidate"]) & ~pd.MultiIndex.from_frame(ballot[["riding", "party"]]).isin(
        list(zip(placed["riding"], placed["party"], strict=True))
    )
    ballot.loc[moved, ["candidate", "person", "incumbent"]] = [None, "", False]
    return ballot


def _records(rows: pd.DataFrame) -> list[dict]:
    return rows[COLUMNS].to_dict("records")


def _unnamed(riding: int, party: str) -> dict:
    return dict(zip(COLUMNS, (riding, party, None, "", False, 1.0), strict=True))
