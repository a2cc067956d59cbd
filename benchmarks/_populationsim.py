"""PopulationSim's balancer and integerizer on one riding after another. It needs NumPy 1, so an environment of its own.

Usage: python _populationsim.py SECONDS PROBLEM.npz ...; writes PROBLEM.out.npz for those finished within the time.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from populationsim.balancing.single_balancer import ListBalancer
from populationsim.core import inject
from populationsim.integerizing.wrappers import do_integerizing


def solve(incidence: np.ndarray, prior: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Use its compiled balancer and its default limit on iterations. The first control is the total."""
    table, importance = pd.DataFrame(incidence), np.where(np.arange(len(targets)) == 0, 1e9, 1e3)
    _, weights, _ = ListBalancer(
        table, pd.Series(prior), targets, importance, None, None, 0, 10_000, True, "float64"
    ).balance()
    spec = pd.DataFrame({"target": table.columns, "importance": importance, "seed_table": "households"})
    return do_integerizing("riding", spec, pd.Series(targets), table, weights["final"], 0)[0].to_numpy()


if __name__ == "__main__":
    inject.add_injectable("settings", {})
    solve(np.array([[1.0, 1], [1, 0], [1, 0]]), np.ones(3), np.array([4.0, 1]))  # Compiles.
    spent = 0.0
    for path in map(Path, sys.argv[2:]):
        problem = dict(np.load(path))
        start = time.process_time()
        copies = solve(**problem)
        seconds = time.process_time() - start
        np.savez(path.with_suffix(".out.npz"), copies=copies, seconds=seconds)
        if (spent := spent + seconds) > float(sys.argv[1]):
            break
