"""The commands in docs/questions.md."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from forecast_platform.cli import main
from forecast_platform_tests.warehouse.generated import query, week  # noqa: F401

GUIDE = (Path(__file__).parents[2] / "docs" / "questions.md").read_text(encoding="utf-8")
COMMANDS = [
    shlex.split(command)
    for block in re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL)
    for command in re.split(r"(?m)^forecast ", block)[1:]
]


@pytest.mark.parametrize("words", [words for words in COMMANDS if words[0] == "sql"], ids=lambda words: words[1][:30])
def test_each_query_has_an_answer(week, words):  # noqa: F811
    result = CliRunner().invoke(main, [*words, "--home", str(week.home.root)])
    assert result.exit_code == 0, result.output
    assert len(result.stdout.splitlines()) > 1
    assert "(no rows)" not in result.stdout


@pytest.fixture
def scenario_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ontario.toml").write_text(re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1])


def test_the_scenario_reaches_the_private_report(demo_home, forecast, scenario_file):
    forecast(*next(words for words in COMMANDS if words[0] == "run"), "--home", demo_home.root)
    assert query(demo_home, "FROM scenario_effects WHERE party = 'LPC'").vote_share_change[0] > 0.01
    assert "Five points move" in demo_home.private_report.read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_whole_guide_on_real_data(real_home, forecast, scenario_file):
    forecast("run", "--as-of", "2026-10-10", "--home", real_home.root)
    for words in COMMANDS:
        assert "(no rows)" not in forecast(*words, "--home", real_home.root).stdout, words
    assert Path("for-publication/charts/seats.png").exists()
