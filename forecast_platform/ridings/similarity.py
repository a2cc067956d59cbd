"""Which ridings move together: those of one province, neighbours, and those with like people and past vote."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from forecast_platform.ridings.geography import Geography

GROUPS = [
    "degree_share",
    "visible_minority_share",
    "immigrant_share",
    "french_share",
    "under_35_share",
    "over_65_share",
]
"""The census groups that the simulation shocks."""
TRAITS = [*GROUPS, "indigenous_share", "detached_share", "median_income", "log_density"]
CIRCLE = 8
"""A riding's weight on another falls by a factor of e with every so many that are nearer."""


def similarities(
    geography: Geography, last: np.ndarray, on_map: str, riding_profiles: pd.DataFrame, boundaries: pd.DataFrame
) -> dict[str, np.ndarray]:
    """[ridings, ridings] covariances with a mean variance of 1, apart from regional means.

    Ranks stand for distances, so that a neighbourhood is as many ridings in Toronto as on the Prairies. A kind that
    the data cannot give is left out.
    """
    province = geography.ridings // 1000
    factors = {"province": (province[:, None] == np.unique(province)).astype(float)}
    places = _on_map(boundaries, on_map, geography)[["x_km", "y_km"]].to_numpy(float)
    if np.isfinite(places).all():
        factors["neighbours"] = _circles(places)
    profile = _on_map(riding_profiles.sort_values("profile"), on_map, geography)
    density = (profile["population"] / profile["area_km2"]).to_numpy(float)
    traits = profile.assign(log_density=np.log1p(density))[TRAITS].astype(float)
    traits = traits.loc[:, traits.std() > 0]
    traits = traits.fillna(traits.mean())
    descriptions = [geography.centred(np.sqrt(last)), (traits / traits.std()).to_numpy()]
    factors["similar"] = _circles(np.hstack([_unit(part) for part in descriptions if part.size]))
    if (groups := group_shares(geography, on_map, riding_profiles)).size:
        factors["groups"] = groups
    scaled = {kind: _unit(geography.centred(factor)) for kind, factor in factors.items()}
    scaled["province"] = geography.centred(factors["province"])
    return {kind: factor @ factor.T for kind, factor in scaled.items()}


def group_shares(geography: Geography, on_map: str, riding_profiles: pd.DataFrame) -> np.ndarray:
    """[ridings, groups]: the size of each census group that the profile has, less its size in the region."""
    groups = _on_map(riding_profiles.sort_values("profile"), on_map, geography)[GROUPS].astype(float)
    groups = groups.loc[:, groups.std() > 0]
    return geography.centred(groups.fillna(groups.mean()).to_numpy())


def _on_map(table: pd.DataFrame, on_map: str, geography: Geography) -> pd.DataFrame:
    rows = table[table["map"] == on_map].drop_duplicates("riding", keep="last")
    return rows.set_index("riding").reindex(geography.ridings)


def _unit(features: np.ndarray) -> np.ndarray:
    return features / max(np.sqrt(features.var(axis=0).sum()), 1e-9)


def _circles(points: np.ndarray) -> np.ndarray:
    return np.exp(-cdist(points, points).argsort(axis=1, kind="stable").argsort(axis=1) / CIRCLE)
