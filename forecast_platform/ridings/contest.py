"""A contest: all that is known of the ridings before an election, and the anchor that it gives.

Past contests are built by the same code as the coming one, so what is learned from them applies to it.
"""

from dataclasses import dataclass

import numpy as np

from forecast_platform.ridings.careers import Careers
from forecast_platform.ridings.geography import Geography, normalise, shift_roots
from forecast_platform.ridings.parameters import Parameters
from forecast_platform.ridings.slates import impute

SHELTER = 0.8
"""A personal vote escapes this much of its party's swing; not all, so that any regional vote can be reached."""
MOST_DEPARTED = 0.95
"""Some of a riding's OTH vote always belongs to its minor parties."""


@dataclass(frozen=True)
class Contest:
    """Arrays over [ridings, parties]."""

    geography: Geography
    last: np.ndarray
    running: np.ndarray
    missing: np.ndarray
    """The part of the riding in which a party that now runs did not last time."""
    pattern: np.ndarray
    """Its relative strength there, from the election before or from the party that it is like."""
    careers: Careers
    surprise: np.ndarray
    """The root shares at the last election that neither swing, candidates nor like ridings explained."""
    byelection_surprise: np.ndarray


@dataclass(frozen=True)
class Anchor:
    """The electorate's past vote, as the new candidates would have found it. A party that has left still has voters."""

    shares: np.ndarray
    running: np.ndarray
    following: np.ndarray
    """The share that stays with a sitting member whatever becomes of the party."""
    exposure: np.ndarray
    """Less than 1 where the vote is an independent's or a defector's own, of which the party's polls say little."""


def anchor_contest(contest: Contest, parameters: Parameters) -> Anchor:
    """Adjust the last result for who has come and gone, for what was passing in it, and for by-elections."""
    careers, geography = contest.careers, contest.geography
    shares = _without_departed(contest.last, careers.departed, parameters["homecoming"])
    shares = impute(
        shares, contest.missing, contest.pattern, geography, parameters["returning"], parameters["borrowing"]
    )
    local_strength = np.maximum(geography.centred(np.sqrt(contest.last)), 0)
    shares = shift_roots(
        shares,
        parameters["first_term"] * careers.first_term
        + parameters["leader"] * careers.leader
        - parameters["retirement"] * careers.retired * local_strength
        + parameters["byelection"] * contest.byelection_surprise
        - parameters["fading"] * contest.surprise,
    )
    defected = shares[:, :, None] * parameters["defection"] * careers.defections
    carried = shares[:, :, None] * parameters["crossing"] * careers.crossings + defected
    shares = normalise(np.maximum(shares + carried.sum(axis=1) - carried.sum(axis=2), 0))
    gain = np.maximum(careers.arrived - shares, 0)
    shares = gain + shares * (1 - gain.sum(axis=1, keepdims=True))
    personal = defected.sum(axis=1)
    personal[:, -1] += careers.staying
    return Anchor(
        shares=shares,
        running=contest.running,
        following=parameters["following"] * careers.defending * np.maximum(geography.centred(shares), 0),
        exposure=1 - SHELTER * np.minimum(personal / np.maximum(shares, 1e-9), 1),
    )


def _without_departed(last: np.ndarray, departed: np.ndarray, homecoming: float) -> np.ndarray:
    """Send part of each departed independent's vote to the former party, and spread the rest."""
    room = MOST_DEPARTED * last[:, -1] / np.maximum(departed.sum(axis=1), 1e-9)
    departed = departed * np.minimum(room, 1)[:, None]
    shares = last + homecoming * departed * (last > 0)
    shares[:, -1] = last[:, -1] - departed.sum(axis=1)
    return normalise(shares)
