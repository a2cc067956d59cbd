"""The swing rule: voters have a past vote, and most of them keep it.

With anchor shares a, a voter in riding r who chose k now chooses j with probability

    T[r,k,j] ∝ (loyalty · [k = j] + (1 - loyalty) · affinity[k,j] · pull[r,j]) · exp(exposure[r,j] · c[j])
    pull[r,j] ∝ a[r,j] ^ local_pull · regional_a[j] ^ (1 - local_pull)

and the riding's share is the sum over k of a[r,k] · T[r,k,j]. Each region's constants c are solved for its pooled
vote. A falling party thus loses in proportion, and its voters go where they are inclined and where it counts.
"""

from dataclasses import dataclass

import numpy as np

from forecast_platform.ridings.geography import POLLED, Geography, normalise, shift_roots
from forecast_platform.ridings.parameters import Parameters

MAX_STEPS = 100
TOLERANCE = 1e-9
FLOOR = 1e-6
CONTENTION_GAP = 0.15
"""A party this far behind the leader is about one third in contention."""


@dataclass(frozen=True)
class Swing:
    """Riding shares that add up to the regional vote, and their derivatives by the regional constants."""

    shares: np.ndarray
    slopes: np.ndarray
    constants: np.ndarray


def regional_targets(anchor: np.ndarray, geography: Geography, regional: np.ndarray) -> np.ndarray:
    """The vote of every region among the parties that run there. The territories take the national swing."""
    before = geography.weights @ anchor
    change = np.sqrt(geography.national(regional)) - np.sqrt(geography.national(before[:POLLED]))
    return normalise(np.maximum(np.vstack([regional, shift_roots(before[POLLED], change)]), FLOOR) * (before > 0))


def solve_swing(
    anchor: np.ndarray,
    exposure: np.ndarray,
    geography: Geography,
    targets: np.ndarray,
    parameters: Parameters,
    start: np.ndarray | None = None,
) -> Swing:
    """Find each region's constants by Newton's method, from `start` if given."""
    count = anchor.shape[1]
    identity = np.eye(count)
    mean = np.maximum(geography.weights @ anchor, FLOOR)[geography.region]
    pull = normalise((anchor > 0) * mean * (np.maximum(anchor, FLOOR) / mean) ** parameters["local_pull"])
    loyalty = parameters["loyalty"]
    habit = (1 - loyalty) * parameters.affinity * pull[:, None, :] + loyalty * identity * (anchor > 0)[:, None, :]
    exposure = exposure * np.exp(-parameters["shelter"] * (anchor - mean))
    # Shares sum to 1, so one direction of the constants is free: hold their vote-weighted mean at zero.
    pinned = targets[:, :, None] * targets[:, None, :] + identity * (targets == 0)[:, :, None] + 1e-12 * identity
    constants = np.zeros_like(targets) if start is None else start
    for _ in range(MAX_STEPS):
        flows = habit * np.exp(exposure * constants[geography.region])[:, None, :]
        flows /= np.maximum(flows @ np.ones(count), 1e-300)[:, :, None]
        moved = (anchor[:, :, None] * flows).transpose(0, 2, 1)
        shares = moved @ np.ones(count)
        slopes = (shares[:, :, None] * identity - moved @ flows) * exposure[:, None, :]
        gap = targets - geography.weights @ shares
        if np.abs(gap).max() < TOLERANCE:
            break
        gap -= targets * (targets * constants).sum(axis=1, keepdims=True)
        step = np.linalg.solve(_by_region(slopes, geography) + pinned, gap[:, :, None])[:, :, 0]
        constants = constants + np.clip(step, -1, 1) / np.maximum(
            1, np.abs(step * (targets > 0.01)).max(axis=1, keepdims=True).clip(max=2)
        )
    return Swing(shares, slopes, constants)


def swing(
    anchor: np.ndarray,
    last: np.ndarray,
    exposure: np.ndarray,
    geography: Geography,
    regional: np.ndarray,
    parameters: Parameters,
    start: np.ndarray | None = None,
) -> Swing:
    """Swing to the regional vote, let voters react to the local race that this gives, and swing again."""
    targets = regional_targets(anchor, geography, regional)
    first = solve_swing(anchor, exposure, geography, targets, parameters, start)
    now = _contention(first.shares)
    closeness = np.sort(now, axis=1)[:, [-2]]
    shift = parameters["tactical"] * (now - _contention(last)) + parameters["squeeze"] * now * closeness
    return solve_swing(shift_roots(anchor, shift), exposure, geography, targets, parameters, first.constants)


def root_responses(swung: Swing, geography: Geography) -> np.ndarray:
    """[ridings, parties, parties]: derivative of a riding's root shares by its region's root shares."""
    by_share = swung.slopes @ np.linalg.pinv(_by_region(swung.slopes, geography), rcond=1e-9)[geography.region]
    regional = geography.weights @ swung.shares
    # Roots that do not keep the total at 1 are scaled back to it.
    keep_total = np.eye(regional.shape[1]) - regional[:, :, None]
    by_root = by_share @ (keep_total * np.sqrt(regional)[:, None, :])[geography.region]
    return by_root / np.sqrt(np.maximum(swung.shares, FLOOR))[:, :, None]


def _by_region(slopes: np.ndarray, geography: Geography) -> np.ndarray:
    return (geography.weights @ slopes.reshape(len(slopes), -1)).reshape(-1, *slopes.shape[1:])


def _contention(shares: np.ndarray) -> np.ndarray:
    return np.exp(-(((shares.max(axis=1, keepdims=True) - shares) / CONTENTION_GAP) ** 2))
