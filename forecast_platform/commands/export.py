"""`forecast export`."""

from pathlib import Path

import click

from forecast_platform.commands.options import home_option, last_home


@click.command()
@click.argument("names", nargs=-1)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Where to write. [default: HOME/export]")
@home_option
def export(names: tuple[str, ...], out: Path | None, home: Path | None) -> None:
    """Write the database, CSV files and charts for sharing, computed from public inputs alone.

    Given NAMES of tables, views or charts, write only those.
    """
    from forecast_platform.commands.outcome import deleted_polls
    from forecast_platform.report.export import write_export
    from forecast_platform.report.outputs import upgraded

    found = upgraded(last_home(home))
    folder = out or found.root / "export"
    written, cautions = write_export(found, folder, names)
    for caution in (*cautions, *deleted_polls(found)):
        click.echo(caution, err=True)
    click.echo("\n".join(map(str, written)) if names else f"Wrote {len(written)} files to {folder}")
