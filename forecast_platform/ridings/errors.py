"""How far ridings stray from their expected shares, once the regional vote is known.

Each two parties in a riding exchange an unforeseen number of votes, with variance

    V[j,k] = (s[j] s[k]) ^ error_power · affinity[j,k] ^ error_affinity · (error_size² + u[j] + u[k]) · place²
    u[j] = (error_swing · swing[j])² + (error_upheaval · anchor change[j])²

where changes are of root shares. The exchanges sum to zero, and are largest between the parties that are large and
close. Standardised errors follow Student's t, and are correlated between ridings that are alike.
"""

import numpy as np
from scipy.special import gammaln

from forecast_platform.ridings.geography import POLLED, Geography
from forecast_platform.ridings.parameters import Parameters

SMALLEST_SHARE = 1e-6
LEAST_OWN_VARIANCE = 0.1


def error_covariance(
    last: np.ndarray, anchor: np.ndarray, shares: np.ndarray, geography: Geography, parameters: Parameters
) -> np.ndarray:
    """[ridings, parties, parties]: the squared scale of the errors in root shares."""
    roots, anchored = np.sqrt(shares), np.sqrt(anchor)
    unsettled = (parameters["error_swing"] * (roots - anchored)) ** 2
    unsettled += (parameters["error_upheaval"] * (anchored - np.sqrt(last))) ** 2
    size = (shares > 0) * np.maximum(shares, SMALLEST_SHARE) ** parameters["error_power"]
    place = (geography.votes / np.median(geography.votes)) ** -parameters["error_electorate"]
    size *= np.where(geography.region == POLLED, parameters["error_territories"], place)[:, None]
    exchange = size[:, :, None] * size[:, None, :] * parameters.affinity ** parameters["error_affinity"]
    exchange *= parameters["error_size"] ** 2 + unsettled[:, :, None] + unsettled[:, None, :]
    by_share = exchange.sum(axis=2)[:, :, None] * np.eye(shares.shape[1]) - exchange
    slope = 0.5 / np.sqrt(np.maximum(shares, SMALLEST_SHARE))
    return by_share * slope[:, :, None] * slope[:, None, :]


def error_scales(covariance: np.ndarray) -> np.ndarray:
    """[ridings, parties]: the scale of each party's error."""
    return np.sqrt(np.maximum(np.diagonal(covariance, axis1=1, axis2=2), 1e-12))


def log_density(errors: np.ndarray, scales: np.ndarray, tails: float) -> np.ndarray:
    """Student's t log density, up to a constant."""
    constant = gammaln((tails + 1) / 2) - gammaln(tails / 2) - np.log(tails) / 2
    return constant - np.log(scales) - (tails + 1) / 2 * np.log1p((errors / scales) ** 2 / tails)


def error_correlation(similarities: dict[str, np.ndarray], parameters: Parameters) -> tuple[np.ndarray, np.ndarray]:
    """The covariance that ridings' standardised errors share, and the variance that is left as each one's own."""
    shared = np.sum([parameters[f"correlation_{kind}"] * alike for kind, alike in similarities.items()], axis=0)
    return shared, np.maximum(1 - np.diag(shared), LEAST_OWN_VARIANCE)
