"""What one firm's riding polls can do."""

import pandas as pd

from forecast_platform_tests.ridings.world import HERE, USUAL, at, forecast, outlines, polled, result

DECEMBER = pd.date_range("2026-12-01", periods=30).astype(str)


def ndp_gain(rows, **columns):
    polls = polled(*rows)
    polls["polls"] = polls["polls"].assign(**columns)
    before, after = (forecast(result(), boundaries=outlines(), **given) for given in (polled(), polls))
    return at(after, "share")["NDP"] - at(before, "share")["NDP"]


def test_a_firm_gains_little_by_repeating_itself_or_claiming_a_huge_sample():
    rows = [(HERE, day, USUAL | {"LPC": USUAL["LPC"] - 6, "NDP": USUAL["NDP"] + 6}) for day in DECEMBER]
    one, flood = ndp_gain(rows[-1:]), ndp_gain(rows, sample_size=1_000_000)
    assert one < flood < 1.4 * one
    assert ndp_gain(rows, firm=DECEMBER) > 1.5 * flood


def test_a_flood_of_wild_polls_pulls_no_more_than_a_plausible_poll():
    def reading(points):
        return USUAL | {"LPC": USUAL["LPC"] - points, "NDP": USUAL["NDP"] + points}

    flood = [(HERE + index % 3, day, reading(33 + index % 2)) for index, day in enumerate(DECEMBER)]
    assert ndp_gain(flood) < ndp_gain([(HERE, DECEMBER[-1], reading(16))])
