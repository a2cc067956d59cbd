"""Who wins a count of votes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def elected(counts: "pd.DataFrame", contest: Sequence[str] = ("riding",)) -> "pd.Series":
    """Whether each row has more `votes` than every other in its contest.

    A tie elects nobody, unless a column `declared` marks just one of those who are level as the source's winner.
    """
    contests = [counts[column] for column in contest]
    score = 2 * counts["votes"] + counts.get("declared", 0)
    ahead = score == score.groupby(contests).transform("max")
    return ahead & (ahead.groupby(contests).transform("sum") == 1)
