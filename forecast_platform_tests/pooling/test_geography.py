import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks.simulated_polls import PARTIES, WEIGHTS
from forecast_platform.pooling.geography import election_result, expected_shares, regional_shares


def test_with_no_swing_every_region_repeats_its_result(last):
    np.testing.assert_allclose(last.weights, WEIGHTS, atol=1e-6)
    np.testing.assert_allclose(expected_shares(last.shares("CA"), last), last.pattern, atol=1e-4)


@given(swing=arrays(float, 5, elements=st.floats(0.6, 1.5)), drift=arrays(float, (6, 4), elements=st.floats(-0.2, 0.2)))
def test_regions_add_up_to_the_nation_and_the_bloc_stays_in_quebec(last, swing, drift):
    national = last.shares("CA") * swing / (last.shares("CA") @ swing)
    regional = regional_shares(national, drift, last)
    np.testing.assert_allclose(WEIGHTS @ regional, national, atol=5e-4)
    np.testing.assert_allclose(regional.sum(axis=1), 1)
    assert np.flatnonzero(regional[:, PARTIES.index("BQ")]).tolist() == [1]


def test_a_transposed_count_is_not_added_to_the_real_one(truth, last):
    transposed = truth.results.assign(stage="transposed", votes=truth.results["votes"] // 3 + 1000)
    both = election_result(pd.concat([truth.results, transposed]), truth.election.previous, PARTIES, truth.calendar)
    assert both.votes.equals(last.votes)
