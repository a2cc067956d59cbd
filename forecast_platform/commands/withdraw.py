"""`forecast withdraw`."""

from pathlib import Path

import click

from forecast_platform.commands.options import home_option, last_home


@click.command()
@click.argument("forecast_id")
@click.option("--undo", is_flag=True, help="Publish it again.")
@home_option
def withdraw(forecast_id: str, undo: bool, home: Path | None) -> None:
    """Take a forecast or a scenario out of the database, the reports and later exports.

    A baseline takes its scenarios with it. If it is the headline, the one before it returns.
    """
    from forecast_platform.report.outputs import upgraded, write_outputs
    from forecast_platform.warehouse.selection import select
    from forecast_platform.warehouse.withdrawal import set_withdrawn

    found = upgraded(last_home(home))
    set_withdrawn(found, forecast_id, not undo)
    write_outputs(found)
    click.echo(
        f"{'Restored' if undo else 'Withdrew'} {forecast_id}. Earlier exports are unchanged until you export again."
    )
    lead = select(found.public_view).headline
    click.echo(f"The shared headline is {lead.id}." if lead else "No forecast is left to share.")
