"""Making riding shares add up to the regional vote."""

import numpy as np

from forecast_platform.ridings.geography import POLLED, Geography

LEAST_FACTOR = 0.05


def rake(shares: np.ndarray, exposure: np.ndarray, geography: Geography, regional: np.ndarray, rounds: int) -> None:
    """Scale the exposed part of shares [ridings, parties, draws], in place, to votes [polling regions, parties, draws].

    The territories are left as they are.
    """
    weights = geography.weights[:POLLED].astype(shares.dtype)
    factors = np.zeros((POLLED + 1, *shares.shape[1:]), shares.dtype)

    def total(values: np.ndarray) -> np.ndarray:
        return (weights @ values.reshape(len(values), -1)).reshape(regional.shape)

    for _ in range(rounds):
        exposed = shares * exposure[:, :, None]
        factors[:POLLED] = np.maximum((regional - total(shares)) / np.maximum(total(exposed), 1e-12), LEAST_FACTOR - 1)
        exposed *= factors[geography.region]
        shares += exposed
        shares /= shares.sum(axis=1, keepdims=True)
