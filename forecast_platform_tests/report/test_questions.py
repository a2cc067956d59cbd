"""The commands in docs/questions.md."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from forecast_platform.cli import main
from forecast_platform_tests.warehouse.generated import week  # noqa: F401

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


@pytest.mark.slow
def test_the_whole_guide_on_real_data(real_data, tmp_path):
    def forecast(*words):
        command = [Path(sys.executable).with_name("forecast"), *words, "--home", tmp_path / "home"]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    (tmp_path / "ontario.toml").write_text(re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1])
    forecast("run", "--data", real_data, "--as-of", "2026-10-10")
    forecast("run")
    for words in COMMANDS:
        assert "(no rows)" not in forecast(*words), words
    assert (tmp_path / "for-publication" / "charts" / "scenarios.png").exists()
