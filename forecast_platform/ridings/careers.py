"""What the names on a ballot say: who defends a seat, retires, leads a party, changes sides or runs alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_platform.domain.parties import OTHER
from forecast_platform.ridings.geography import Geography
from forecast_platform.ridings.votes import Vote, person_key

STRONG_SHARE = 0.05
"""From this share, an OTH candidate's vote is taken to be personal."""


@dataclass(frozen=True)
class Careers:
    """Arrays over [ridings, parties], or [ridings, from party, to party] for votes that move."""

    effects: dict[str, np.ndarray]
    """The extent, from 0 to 1, to which each candidate effect applies; -1 for a leader who has left."""
    crossings: np.ndarray
    defections: np.ndarray
    departed: np.ndarray
    """Shares of strong independents who have left, by their former party; OTH if they had none."""
    staying: np.ndarray
    """[ridings]: shares of strong independents who run again."""


def leads(rows: pd.DataFrame, leaders: Mapping[str, Sequence[str]]) -> np.ndarray:
    """Which rows are of a party's leader."""
    known = {(party, person_key(name)) for party, names in leaders.items() for name in names}
    return np.array([pair in known for pair in zip(rows["party"], rows["person"], strict=True)], bool)


def trace_careers(
    ballot: pd.DataFrame,
    previous: Vote,
    byelection_winners: pd.DataFrame,
    earlier_runs: pd.DataFrame,
    overlap: np.ndarray,
    geography: Geography,
    parties: Sequence[str],
) -> Careers:
    """Follow the last election's candidates, and by-election winners since, to the new ballot.

    `ballot` has the `chance` that each person does run. It and the last election's candidates have `leader`.
    `earlier_runs` are the candidates of the elections before the last, oldest first.
    """
    then = previous.candidates.assign(general=True)
    runs = then
    if len(byelection_winners):
        runs = pd.concat([then, byelection_winners.assign(general=False, elected=True, incumbent=False, leader=False)])
    runs = runs[runs["person"] != ""].rename(columns={"riding": "old_riding", "party": "old_party"})
    runs = runs[["old_riding", "old_party", "person", "share", "elected", "incumbent", "general"]]
    again = ballot[["riding", "party", "person", "chance"]].merge(runs, on="person")
    cells = (
        np.searchsorted(geography.ridings, again["riding"]),
        np.searchsorted(previous.geography.ridings, again["old_riding"]),
    )
    again = again.assign(extent=overlap[cells] * again["chance"]).query("extent > 0")
    loyal = again[again["party"] == again["old_party"]]

    def now(rows: pd.DataFrame) -> np.ndarray:
        return np.minimum(geography.grid(rows, "extent", parties), 1)

    def before(rows: pd.DataFrame, column: str = "extent") -> np.ndarray:
        return overlap @ previous.geography.grid(rows.assign(extent=1.0), column, parties)

    def gone(condition: str) -> np.ndarray:
        stay = again.query(f"general and {condition}").assign(party=again["old_party"]).dropna(subset="extent")
        return np.maximum(before(then.query(condition)) - now(stay), 0)

    effects = {
        "first_term": now(loyal.query("elected and not incumbent")),
        "veteran": now(loyal.query("elected and incumbent")),
        "rerun": now(loyal.query("not elected")),
        "retirement": gone("elected"),
        "defeated_member": gone("incumbent and not elected"),
        "leader": now(ballot[ballot["leader"]].assign(extent=1.0)) - before(then[then["leader"]]),
    }
    for effect in effects.values():
        effect[:, -1] = 0

    moves = np.zeros((len(geography.ridings), len(parties), len(parties)))
    for move in again[again["elected"] & (again["party"] != again["old_party"])].itertuples():
        riding = np.searchsorted(geography.ridings, move.riding)
        moves[riding, parties.index(move.old_party), parties.index(move.party)] = move.extent
    alone = (previous.shares.sum(axis=0) == 0) | (np.array(parties) == OTHER)

    strong = then[(then["party"] == OTHER) & (then["share"] >= STRONG_SHARE)]
    former = earlier_runs[earlier_runs["party"] != OTHER]
    homes = dict(zip(zip(former["riding"] // 1000, former["person"], strict=True), former["party"], strict=True))
    home = [homes.get(key, OTHER) for key in zip(strong["riding"] // 1000, strong["person"], strict=True)]
    stays = again[again["general"] & (again["old_party"] == OTHER) & (again["share"] >= STRONG_SHARE)]
    stays = stays.assign(share=stays["share"] * stays["extent"])
    staying = geography.grid(stays[stays["party"] == OTHER], "share", parties)[:, -1]
    personal = before(strong.assign(party=home), "share")
    left = np.maximum(1 - staying / np.maximum(personal.sum(axis=1), 1e-9), 0)
    return Careers(effects, moves * ~alone, moves * alone, personal * left[:, None], staying)
