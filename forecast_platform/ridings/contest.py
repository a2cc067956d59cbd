"""A contest: all that is known of the ridings before an election, and the anchor that it gives.

Past contests are built by the same code as the coming one, so what is learned from them applies to it.
"""

from dataclasses import dataclass

import numpy as np

from forecast_platform.ridings.careers import Careers
from forecast_platform.ridings.geography import Geography, normalise, shift_roots
from forecast_platform.ridings.parameters import Parameters
from forecast_platform.ridings.slates import impute, stand_down
from forecast_platform.ridings.swing import Swing, swing

LEAST_EXPOSURE = 0.2


@dataclass(frozen=True)
class Contest:
    """Arrays over [ridings, parties]. Surprises are differences of root shares."""

    geography: Geography
    last: np.ndarray
    running: np.ndarray
    missing: np.ndarray
    """The part of the riding in which a party that now runs did not last time."""
    pattern: np.ndarray
    """Its relative strength there, from the election before or from the party that it is like."""
    careers: Careers
    own_surprise: np.ndarray
    shared_surprise: np.ndarray
    byelection_surprise: np.ndarray


@dataclass(frozen=True)
class Anchor:
    """Shares before any swing, and the part of them that candidates hold in person."""

    shares: np.ndarray
    personal: np.ndarray

    @property
    def exposure(self) -> np.ndarray:
        """A personal vote hardly follows its party's polls, which for OTH say nothing of one independent."""
        return np.maximum(1 - self.personal / np.maximum(self.shares, 1e-9), LEAST_EXPOSURE)


def anchor_contest(contest: Contest, parameters: Parameters) -> Anchor:
    """Turn the last result into the result that the new ballot would have given."""
    careers, shares = contest.careers, contest.last.copy()
    departed = (
        careers.departed * np.minimum(0.95 * shares[:, -1] / np.maximum(careers.departed.sum(axis=1), 1e-9), 1)[:, None]
    )
    shares[:, -1] -= departed.sum(axis=1)
    shares[:, :-1] += parameters["homecoming"] * departed[:, :-1]
    shares = impute(
        normalise(shares),
        contest.missing,
        contest.pattern,
        contest.geography,
        parameters["returning"],
        parameters["borrowing"],
    )
    shift = (
        sum(parameters[name] * extent for name, extent in careers.effects.items())
        + parameters["byelection"] * contest.byelection_surprise
        - parameters["fading"] * contest.own_surprise
        - parameters["shared_fading"] * contest.shared_surprise
    )
    shares = shift_roots(shares, shift)
    carried = shares[:, :, None] * (
        parameters["crossing"] * careers.crossings + parameters["defection"] * careers.defections
    )
    personal = (carried * (careers.defections > 0)).sum(axis=1)
    personal[:, -1] += careers.staying
    shares = np.maximum(shares + carried.sum(axis=1) - carried.sum(axis=2), 0)
    shares, _ = stand_down(shares, contest.running, parameters.affinity, parameters["stay_home"])
    return Anchor(shares, np.minimum(personal, shares))


def project(
    contest: Contest, regional: np.ndarray, parameters: Parameters, start: np.ndarray | None = None
) -> tuple[Anchor, Swing]:
    """Anchor a contest and swing it to a regional vote."""
    anchor = anchor_contest(contest, parameters)
    return anchor, swing(anchor.shares, contest.last, anchor.exposure, contest.geography, regional, parameters, start)
