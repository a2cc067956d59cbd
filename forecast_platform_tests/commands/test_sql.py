"""`forecast sql`."""

import csv
import io
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from forecast_platform.cli import main
from forecast_platform_tests.warehouse.generated import week  # noqa: F401


@pytest.fixture
def sql(week):  # noqa: F811
    return lambda *words: CliRunner().invoke(main, ["sql", "--home", str(week.home.root), *words])


def test_a_table_is_printed_and_the_demo_is_named_apart(sql):
    result = sql("SELECT party, 0.5::DOUBLE AS odds, '1e3' AS text, NULL AS nothing FROM parties LIMIT 1")
    assert result.stdout.splitlines()[2].split() == ["LPC", "0.5000", "1e3"]
    assert result.stderr.startswith("Demo:")
    assert "(no rows)" in sql("FROM find_riding('nowhere')").stdout
    assert "the first 1,000 rows" in sql("FROM riding_draws").stdout


def test_json_has_every_column_as_plain_values(sql):
    result = sql("SELECT as_of, 1.5 AS a, 'nan'::DOUBLE AS a, 'é' AS b FROM forecast", "--format", "json")
    assert json.loads(result.stdout) == [{"as_of": "2027-01-02", "a": 1.5, "a_1": None, "b": "é"}]
    assert json.loads(sql("SELECT 1 WHERE false", "--format", "json").stdout) == []


def test_csv_holds_no_formula(sql):
    result = sql("""SELECT '=1+1' AS "@a", ' -2' AS b, -2 AS c, 'x,"y' AS d""", "--format", "csv")
    assert list(csv.reader(io.StringIO(result.stdout))) == [["'@a", "b", "c", "d"], ["'=1+1", "' -2", "-2", 'x,"y']]


@pytest.mark.parametrize(
    ("query", "cause"),
    [("DELETE FROM polls", "read-only"), ("FROM who_win", "who_wins"), ("SELEC 1", "syntax"), ("", "empty")],
)
def test_a_failure_is_one_line(sql, query, cause):
    result = sql(query)
    assert result.exit_code == 1
    _, error = result.stderr.splitlines()
    assert cause in error


@pytest.mark.parametrize(("content", "advice"), [(None, "makes one"), (b"rubbish" * 999, "builds it again")])
def test_a_missing_or_damaged_database_says_what_to_do(tmp_path, content, advice):
    if content:
        (tmp_path / "forecast.duckdb").write_bytes(content)
    assert advice in CliRunner().invoke(main, ["sql", "--home", str(tmp_path), "SELECT 1"]).stderr


def test_no_heavy_library_is_imported(week):  # noqa: F811
    script = (
        "import sys; from forecast_platform.cli import main; main(standalone_mode=False);"
        "sys.exit(bool({'pandas', 'numpy', 'pyarrow', 'dagster'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script, "sql", "--home", week.home.root, "FROM who_wins"], check=True)
