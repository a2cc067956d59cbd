"""`forecast ui`."""

import os
import socket
import sys
from pathlib import Path

import click

from forecast_platform.commands.options import data_option, home_option, port_option
from forecast_platform.domain.errors import ForecastError
from forecast_platform.domain.home import Home
from forecast_platform.domain.homes import data_source, last_run_home, open_home

LOOPBACK = "127.0.0.1"


def serve(home: Home, port: int) -> list[str]:
    """Say what is about to be served, and return the command that runs Dagster's webserver and daemon."""
    with socket.socket() as probe:
        if probe.connect_ex((LOOPBACK, port)) == 0:
            raise ForecastError(f"port {port} is in use; give another with --port")
    click.echo(
        f"Home: {home.root} (data: {data_source(home).name})\nDagster UI: http://{LOOPBACK}:{port} (Ctrl-C stops it)"
    )
    options = ["--host", LOOPBACK, "--port", str(port), "--log-level", "error", "--code-server-log-level", "error"]
    return [
        sys.executable,
        "-m",
        "dagster",
        "dev",
        "-m",
        "forecast_platform.definitions",
        "-d",
        str(home.dagster),
        *options,
    ]


def environment(home: Home, instance: Path) -> dict[str, str]:
    """The environment in which Dagster's processes find the home and their instance."""
    own = {"FORECAST_HOME": str(home.root), "DAGSTER_HOME": str(instance), "DAGSTER_DISABLE_TELEMETRY": "1"}
    return {"PYTHONWARNINGS": "ignore", **os.environ, **own}


def chosen_home(home: Path | None, data: str | None) -> Home:
    """The home named; else the data source's default; else the one last run."""
    return open_home(home or (None if data else last_run_home()), data)


@click.command()
@data_option
@home_option
@port_option
def ui(data: str | None, home: Path | None, port: int) -> None:
    """Serve the Dagster UI on this machine, and keep the forecast current."""
    from forecast_platform.domain.case import choose_case
    from forecast_platform.domain.settings import load_settings
    from forecast_platform.orchestration.launching import launcher

    opened = chosen_home(home, data)
    with launcher(opened) as jobs:
        jobs.add_case(choose_case(load_settings(opened.settings)[1]))
    command = serve(opened, port)
    os.chdir(opened.dagster)
    os.execve(sys.executable, command, environment(opened, opened.dagster))
