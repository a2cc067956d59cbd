"""`forecast stack`."""

import importlib.util
from pathlib import Path

import click

from forecast_platform.commands.options import data_option, home_option, port_option
from forecast_platform.commands.ui import home_to_serve
from forecast_platform.domain.errors import ForecastError


@click.command()
@data_option
@home_option
@port_option
@click.option("--workers", type=click.IntRange(1, 64), default=2, show_default=True, help="Celery worker processes.")
def stack(data: str | None, home: Path | None, port: int, workers: int) -> None:
    """Like `ui`, but with runs on Celery workers, Redis and PostgreSQL."""
    if not all(importlib.util.find_spec(name) for name in ("dagster_celery", "dagster_postgres", "redis")):
        raise ForecastError("the stack needs the optional extra; in a checkout, run: pip install '.[scale]'")
    from forecast_platform.orchestration.serving import dagster_variables, serve, until_stopped
    from forecast_platform.orchestration.stack import services

    opened = home_to_serve(home, data, port)
    folder = opened.root / "stack"
    folder.mkdir(mode=0o700, exist_ok=True)
    with until_stopped(), services(folder, workers, dagster_variables(opened, folder)) as (variables, groups):
        click.echo(f"Workers (process groups): {' '.join(map(str, groups))}\nLogs: {folder}")
        serve(folder, port, variables)
