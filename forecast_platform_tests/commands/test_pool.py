import pandas as pd
import pytest
from click.testing import CliRunner

from benchmarks.jackman import australian_polls
from forecast_platform.commands.pool import pool
from forecast_platform.domain.errors import ForecastError

POLLS = "firm,end_date,sample_size,Reds\n=cmd(),2020-02-01,1000,31\nBeta,2020-03-01,,35\nBeta,2019-03-01,800,0\n"


def run(file, party, *dates):
    options = [f"--{name}={vote}" for name, vote in zip(("start", "end"), dates, strict=False)]
    arguments = [str(file), "--party", party, *options, "--out", "out"]
    return CliRunner().invoke(pool, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "polls.csv").write_text(POLLS)


def test_the_australian_example_gives_the_daily_models_figures(tmp_path):
    polls = australian_polls()
    polls.assign(ALP=100 * polls.pop("share")).round({"sample_size": 0, "ALP": 1}).to_csv("polls.csv", index=False)
    printed = run("polls.csv", "ALP", "2004-10-09=37.64", "2007-11-24=43.38").stdout
    expected = {
        "Morgan, F2F": 0.0318,
        "Newspoll": 0.0167,
        "Nielsen": 0.0147,
        "Morgan, Phone": 0.0104,
        "Galaxy": -0.0078,
    }
    assert pd.read_csv("out/house_effects.csv", index_col="firm")["mean"].to_dict() == pytest.approx(
        expected, abs=0.001
    )
    assert float(printed.split("sigma ")[1].split(",")[0]) == pytest.approx(0.0042, abs=0.0002)
    intention = pd.read_csv("out/intention.csv", index_col="date")["mean"]
    assert intention[["2004-10-09", "2007-11-23"]].tolist() == pytest.approx([0.3764, 0.4338], abs=0.0005)
    assert [plot.read_bytes()[:4] for plot in (tmp_path / "out").glob("*.png")] == [b"\x89PNG"] * 2


def test_without_a_second_election_the_trend_ends_at_the_last_poll_and_assumptions_are_told():
    result = run("polls.csv", "Reds", "2020-01-01=30")
    assert pd.read_csv("out/intention.csv")["date"].iloc[-1] == "2020-03-01"
    assert pd.read_csv("out/house_effects.csv")["firm"].tolist() == ["'=cmd()", "Beta"]
    assert "not between the elections: 1" in result.stderr
    assert "no sample size" in result.stderr


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["2020-01-01"], "write a date and a percentage"),
        (["2020-01-01=130"], "write a date and a percentage"),
        (["soon=30"], "--start soon=30"),
        (["2020-01-01=30", "2019-01-01=30"], "after --start"),
        (["2021-01-01=30"], "no national poll of Reds"),
        (["1900-01-01=30"], "the limits are"),
    ],
)
def test_bad_options_are_refused_with_their_cause(dates, cause):
    with pytest.raises(ForecastError, match=cause):
        run("polls.csv", "Reds", *dates)


@pytest.mark.slow
def test_the_liberals_from_the_saved_page(real_data):
    printed = run(real_data / "wikipedia" / "2019.html", "LPC", "2015-10-19=39.5", "2019-10-21=33.1").stdout
    assert "from 481 polls" in printed
    intention = pd.read_csv("out/intention.csv", index_col="date")["mean"]
    assert intention["2016-06-01"] > 0.44 > 0.33 > intention["2019-05-01"]
