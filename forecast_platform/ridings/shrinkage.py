"""Estimating parameters from a few elections, none of which is typical.

    parameter ~ Normal(prior, sd)        election's own value ~ Normal(parameter, BETWEEN_ELECTIONS · sd)

An election has hundreds of ridings, so it pins its own value down; but it is one observation of the parameter.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.special import expit, logit

from forecast_platform.ridings.parameters import Parameters, Prior

BETWEEN_ELECTIONS = 0.5
MAX_STEPS = 12
SETTLED = 0.03
NUDGE = 1e-3
_SCALES: dict[str, tuple[Callable, Callable]] = {
    "identity": (float, float),
    "log": (np.log, np.exp),
    "logit": (logit, expit),
}

Likelihood = Callable[[Parameters], np.ndarray]
"""One election's log likelihood, riding by riding."""


def estimate(
    parameters: Parameters, priors: Mapping[str, Prior], elections: Sequence[Likelihood]
) -> tuple[Parameters, dict[str, float]]:
    """The posterior mode of the parameters that have `priors`, and how much of each comes from the elections.

    Steps are Fisher scoring, with the information taken from the ridings' scores, in units of prior sd.
    """
    scales = [_SCALES[prior.scale] for prior in priors.values()]
    centre = np.array([forward(prior.value) for (forward, _), prior in zip(scales, priors.values(), strict=True)])
    sd = np.array([prior.sd for prior in priors.values()])
    identity = np.eye(len(priors))

    def at(point: np.ndarray) -> Parameters:
        values = zip(priors, scales, centre + sd * point, strict=True)
        return parameters.changed({name: float(back(value)) for name, (_, back), value in values})

    point = (
        np.array([forward(parameters[name]) for name, (forward, _) in zip(priors, scales, strict=True)]) - centre
    ) / sd
    for _ in range(MAX_STEPS):
        gradient, precision = -point, identity.copy()
        here, nudged = at(point), [at(point + NUDGE * direction) for direction in identity]
        for likelihood in elections:
            base = likelihood(here)
            scores = np.array([likelihood(other) - base for other in nudged]) / NUDGE
            information = scores @ scores.T
            discount = np.linalg.inv(identity + BETWEEN_ELECTIONS**2 * information)
            gradient = gradient + discount @ scores.sum(axis=1)
            precision += discount @ information
        step = np.linalg.solve(precision, gradient)
        point = point + step / max(1, np.abs(step).max())
        if np.abs(step).max() < SETTLED:
            break
    return at(point), dict(zip(priors, 1 - np.diag(np.linalg.inv(precision)), strict=True))


def pooled_mean(prior: float, values: Sequence[float]) -> tuple[float, float]:
    """The mean of one value for each election, with the prior counted as one more; and the elections' weight."""
    return (prior + sum(values)) / (1 + len(values)), len(values) / (1 + len(values))
