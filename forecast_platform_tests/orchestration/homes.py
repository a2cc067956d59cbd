"""Looking into a home, and changing it as a user would."""

import subprocess
import sys
import time

import duckdb

COMMAND = [sys.executable, "-c", "from forecast_platform.cli import main; main()"]


def query(home, sql, *parameters):
    with duckdb.connect(home.database, read_only=True) as connection:
        return connection.execute(sql, parameters).df()


def value(home, sql, *parameters):
    return query(home, sql, *parameters).iloc[0, 0]


def headline(home):
    return query(home, "FROM forecast").iloc[0]


def share(home, party):
    return value(home, "SELECT vote_share_mean FROM seat_forecast WHERE party = ?", party)


def stored(home):
    """Every result in the store, as (asset, hash)."""
    return {(file.parts[-3], file.parts[-2]) for file in home.store.glob("*/*/manifest.json")}


def computed(home, before):
    return {asset for asset, _ in stored(home) - before}


def configure(home, text):
    home.settings.write_text(home.settings.read_text() + text + "\n")


def add_polls(home, name, *rows):
    """Each row is (firm, date, shares), with shares in per cent by party."""
    parties = list(rows[0][2])
    lines = [",".join(["firm,end_date,region,sample_size", *parties])]
    lines += [
        ",".join([firm, str(day), "CA", "2000", *(f"{shares[p]:.1f}" for p in parties)]) for firm, day, shares in rows
    ]
    (home.polls / name).parent.mkdir(exist_ok=True)
    (home.polls / name).write_text("\n".join(lines) + "\n")


def shifted(home, points):
    """Today's national shares in per cent, with some points moved from the Liberals to the Conservatives."""
    shares = 100 * query(home, "FROM seat_forecast").set_index("party").vote_share_mean.drop("OTH")
    return dict(shares.add(shares.index.map({"LPC": -points, "CPC": points}).fillna(0)))


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "start_new_session": True} | options
    return subprocess.Popen([*COMMAND, *map(str, arguments)], text=True, **options)


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (met := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.5)
    return met
