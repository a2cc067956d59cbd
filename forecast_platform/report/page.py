"""`report.html`: one self-contained page, made from the shareable part of the database alone."""

import gzip
import hashlib
import zlib
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from forecast_platform.domain.bundled import bundled
from forecast_platform.domain.files import replacing, write_text
from forecast_platform.domain.home import Home
from forecast_platform.warehouse.archive import publishing
from forecast_platform.warehouse.database import cautions
from forecast_platform.warehouse.publish import checksum, substance
from forecast_platform.warehouse.sharing import shareable

PACKAGE = Path(__file__).parent


def write_report(home: Home) -> None:
    """Write the report, unless it is whole and was made from this database by this code, or there is no headline."""
    with publishing(home):
        if not home.database.exists():
            return
        sources = sorted([*PACKAGE.glob("*.py"), *PACKAGE.glob("templates/*"), *bundled("sql").rglob("*.sql")])
        made_from = repr([substance(home), *map(checksum, sources)])
        if home.report.exists():
            seal, _, page = home.report.read_text(encoding="utf-8", errors="replace").partition("\n")
            if seal == _first_line(page, made_from):
                return
        with shareable(home) as connection:
            if connection.execute("FROM forecast").fetchone() is None:
                return
            # Altair takes most of a second to import, which a run that changes nothing should not pay.
            from forecast_platform.report.render import render

            page = render(connection, cautions(home, connection), _vega(home))
        write_text(home.report, f"{_first_line(page, made_from)}\n{page}\n")


def _first_line(page: str, made_from: str) -> str:
    """The doctype, and a hash of the rest and of its sources. Line ends are left out, as they vary by system."""
    return f"<!DOCTYPE html><!-- {hashlib.sha256(' '.join([*page.splitlines(), made_from]).encode()).hexdigest()} -->"


def _vega(home: Home) -> str:
    """Vega, Vega-Lite and Vega-Embed as one script. Bundling takes seconds, so the home keeps the result."""
    kept = home.root / f".vega-{version('vl-convert-python')}-{version('altair')}.js.gz"
    with suppress(OSError, EOFError, zlib.error):
        if script := gzip.decompress(kept.read_bytes()).decode():
            return script
    import vl_convert

    from forecast_platform.report.style import VEGA_LITE

    script = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;", vl_version=VEGA_LITE)
    with replacing(kept) as partial:
        partial.write_bytes(gzip.compress(script.encode()))
    return script
