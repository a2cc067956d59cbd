"""Laying ridings out as equal tiles: a block for each province, with its ridings roughly where they lie."""

import math

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

Stack = tuple[int, float, tuple[str, ...]]
"""Provinces one above the other: their width in tiles, the row that the first starts on, and their codes."""

_WEST: list[Stack] = [(5, 1, ("YT", "BC")), (4, 0, ("NT", "AB")), (2, 5, ("SK",)), (2, 3, ("NU", "MB"))]
_EAST: list[Stack] = [(11, 2, ("ON",)), (8, 1, ("QC",)), (4, 1, ("NL", "PE", "NB", "NS"))]
WIDE, NARROW = [_WEST + _EAST], [_WEST, _EAST]
_GAP, _LABEL = 0.7, 1.0


def tile_layout(ridings: pd.DataFrame, bands: list[list[Stack]]) -> pd.DataFrame:
    """Add each riding's `column` and `row`, from `province` and, where known, `x_km` and `y_km`."""
    blocks, top = [], 0.0
    for band in bands:
        left, bottom = 0.0, top
        for width, start, provinces in band:
            row = top + start
            for province in provinces:
                block = ridings[ridings["province"] == province]
                cells = _cells(block, width)
                blocks.append(block.assign(column=left + cells[:, 0], row=row + _LABEL + cells[:, 1]))
                row += _LABEL + math.ceil(len(block) / width)
            left, bottom = left + width + _GAP, max(bottom, row)
        top = bottom
    return pd.concat(blocks)


def _cells(block: pd.DataFrame, width: int) -> np.ndarray:
    """The cell of each riding. The assignment with the least squared distance keeps a city's ridings together."""
    rows, columns = np.divmod(np.arange(len(block)), width)
    cells = np.column_stack([columns, rows.max(initial=0) - rows])  # The short row is the thinly settled north.
    places = block[["x_km", "y_km"]].to_numpy(float) * [1, -1]
    if block.empty or np.isnan(places).any():
        return cells
    return cells[linear_sum_assignment(places @ cells.T, maximize=True)[1]]
