"""Filling the report's templates. Jinja escapes all text, and charts travel as JSON data."""

from collections import defaultdict

import duckdb
import jinja2

from forecast_platform.domain.regions import POLLING_REGIONS, PROVINCES, REGION_NAMES
from forecast_platform.report import style, wording
from forecast_platform.report.edition import figures, meaning, read_edition, records
from forecast_platform.report.record import METRICS, draws_scored, track_record

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= wording.FILTERS


def render(connection: duckdb.DuckDBPyConnection, cautions: list[str], vega: str, private: bool) -> str:
    """The page, from a view's tables, the notices for its top and Vega's script. A `private` page says so."""
    frames = read_edition(connection)
    charts = figures(frames)
    specifications = {name: style.specification(figure.draw) for name, figure in charts.items()}
    specifications |= {f"{name} narrow": style.specification(one.narrow) for name, one in charts.items() if one.narrow}
    plotted_only = {"seat_counts", "odds", "intention", "plotted_polls", "groups", "house_effects"}
    rows = {name: records(frame) for name, frame in frames.items() if name not in plotted_only}
    races = defaultdict(list)
    for race in rows["races"]:
        races[race.riding].append(race)
    forecast = rows["forecast"][0]
    return _TEMPLATES.get_template("report.html").render(
        rows,
        forecast=forecast,
        races=races,
        searchable=dict(rows["searchable"]),
        parties={party.party: party for party in rows["parties"]},
        meaning=meaning(forecast),
        verdict=wording.verdict(rows["seats"]),
        cautions=cautions,
        record=track_record(frames["scores"]),
        draws_scored=draws_scored(frames["scores"]),
        metrics=[heading for heading, _ in METRICS.values()],
        charts=charts,
        specifications=specifications,
        vega=vega,
        private=private,
        provinces=PROVINCES,
        region_names=REGION_NAMES,
        polling_regions=POLLING_REGIONS,
    )
