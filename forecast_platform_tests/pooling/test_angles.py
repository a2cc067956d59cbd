import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from forecast_platform.pooling.angles import rounding_variance, sample_angles, sampling_variance, to_angles, to_shares

SHARES = np.array([0.36, 0.33, 0.18, 0.08, 0.05])


@given(arrays(float, st.integers(1, 8), elements=st.floats(-10, 10)))
def test_any_angles_give_shares(angles):
    shares = to_shares(angles)
    assert shares.min() >= 0
    assert np.isclose(shares.sum(), 1)


@given(arrays(float, st.integers(2, 8), elements=st.floats(0, 100)).filter(lambda votes: votes.sum() > 1e-3))
def test_shares_survive_the_round_trip(votes):
    np.testing.assert_allclose(to_shares(to_angles(votes)), votes / votes.sum(), atol=1e-9)


def test_a_samples_angles_are_unbiased_independent_and_of_the_stated_variance():
    samples = np.random.default_rng(1).multinomial(200, SHARES, 40_000) / 200
    angles = sample_angles(samples, np.full(len(samples), 200))
    np.testing.assert_allclose(angles.mean(axis=0), to_angles(SHARES), atol=7e-4)
    np.testing.assert_allclose(angles.var(axis=0), sampling_variance(SHARES[None], np.array([200]))[0], rtol=0.05)
    np.testing.assert_allclose(np.corrcoef(angles.T), np.eye(4), atol=0.02)


def test_rounding_variance_is_what_rounding_adds():
    shares = np.random.default_rng(2).dirichlet(3000 * SHARES, 20_000)
    added = (to_angles(shares.round(2)) - to_angles(shares)).var(axis=0)
    np.testing.assert_allclose(added, rounding_variance(SHARES[None], np.array([0.01]))[0], rtol=0.12)
