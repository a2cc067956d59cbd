"""Which old ridings a new riding is made of, so that members and by-elections carry across a redistribution."""

import numpy as np
import pandas as pd
import shapely

from forecast_platform.ridings.geography import Geography, normalise
from forecast_platform.ridings.votes import Vote

BALANCING_ROUNDS = 20
SLIVER = 0.03


def overlap_by_area(new: Geography, old: Geography, new_outlines: pd.Series, old_outlines: pd.Series) -> np.ndarray:
    """[new, old]: the part of each new riding's voters who come from each old one.

    Voters are spread evenly over an old riding, and the flows are then balanced to both maps' vote totals.
    """
    after = shapely.make_valid(shapely.from_wkt(new_outlines[new.ridings].to_numpy()))
    before = shapely.make_valid(shapely.from_wkt(old_outlines[old.ridings].to_numpy()))
    rows, columns = shapely.STRtree(before).query(after, predicate="intersects")
    flows = np.zeros((len(after), len(before)))
    flows[rows, columns] = shapely.area(shapely.intersection(after[rows], before[columns]))
    flows *= new.ridings[:, None] // 1000 == old.ridings // 1000
    for _ in range(BALANCING_ROUNDS):
        flows = normalise(normalise(flows.T).T * old.votes) * new.votes[:, None]
    flows = normalise(flows)
    return normalise(flows * (flows > SLIVER))


def overlap_by_candidates(new: Geography, old: Vote, ballot: pd.DataFrame) -> np.ndarray:
    """The same without boundaries: a riding descends from those where its candidates last ran, or from none."""
    keys = ["province", "party", "person"]
    now, then = (
        rows[rows["person"] != ""].assign(province=rows["riding"] // 1000).drop_duplicates(keys, keep=False)
        for rows in (ballot[["riding", "party", "person"]], old.candidates)
    )
    again = now.merge(then, on=keys, suffixes=("", "_then"))
    again = again[again["riding"].isin(new.ridings) & (again["share"] > 0.1)]
    flows = np.zeros((len(new.ridings), len(old.geography.ridings)))
    cells = np.searchsorted(new.ridings, again["riding"]), np.searchsorted(old.geography.ridings, again["riding_then"])
    np.add.at(flows, cells, again["share"])
    return normalise(flows)
