"""Handing a finished forecast to the warehouse."""

import datetime as dt
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from forecast_platform.domain import clock
from forecast_platform.domain.case import BASELINE, REFERENCE
from forecast_platform.domain.home import Home
from forecast_platform.domain.regions import NATIONAL
from forecast_platform.domain.tables import Frames
from forecast_platform.evaluation.plausibility import forecast_problems
from forecast_platform.orchestration.provisions import scrape_lapse
from forecast_platform.orchestration.run import Run
from forecast_platform.orchestration.stage import Stage
from forecast_platform.orchestration.stages import forecasts, known, models, readers
from forecast_platform.sources.known.releases import inputs_table
from forecast_platform.warehouse import archive
from forecast_platform.warehouse.history import record_forecast
from forecast_platform.warehouse.notices import Kind, record_notice
from forecast_platform.warehouse.publish import publish
from forecast_platform.warehouse.schema import FORECAST_TABLES
from forecast_platform.warehouse.store import Entry, digest, file_digest, write_table

# A table that several of these stages make is published as all of their rows.
PUBLISHED_STAGES = (
    *(known.known_polls, known.known_crosstabs, known.freshness, known.known_results, known.known_surveys),
    *(known.known_census, known.known_turnout, known.microdata, known.candidates, readers.boundaries),
    *(models.pool_scales, models.pooled_vote, models.synthetic_poll, models.population),
    *(models.vote_model, models.turnout_model, models.vote_update),
    *(forecasts.riding_parameters, forecasts.riding_anchors, forecasts.anchored_model, forecasts.riding_outlook),
    forecasts.calibrated_model,
)
READING_LOGS = {"poll_rejects": readers.polls, "poll_pages": readers.polls, "crosstab_rejects": readers.crosstabs}
NOTED_READERS = (readers.polls, readers.crosstabs, readers.results, readers.unread_files)
UPSTREAM = (*PUBLISHED_STAGES, *NOTED_READERS, forecasts.simulated_elections)
FREEZE = (
    "It is frozen for election day, when sections 326 to 328 of the Canada Elections Act restrict "
    "releasing new poll results."
)


def announce(home: Home, kind: Kind, reason: str, as_of: dt.date, at: dt.datetime | None = None) -> None:
    """Leave the last good forecast up, and have the database and the report say why it is not being refreshed."""
    from forecast_platform.report.page import write_report

    record_notice(home, kind, reason, as_of, at)
    if publish(home):
        write_report(home)


def is_frozen(run: Run) -> bool:
    """Whether it is election day, in Canada now or on the as-of date."""
    days = clock.dates_in_canada() | {run.as_of}
    vote_dates = {election.vote_date for election in run.whole_calendar.elections.values()}
    return run.settings.freeze_on_election_day and bool(days & vote_dates)


def incoherence(run: Run, simulated: Entry) -> list[str]:
    """What is wrong with a case's simulated elections."""
    seats, ridings, regions = map(simulated.read, ("seat_forecast", "riding_forecast", "region_forecast"))
    return forecast_problems(seats, ridings, regions, run.draws, swung=run.case.scenario != BASELINE)


def _files(entries: Mapping[Stage, Entry], extra: Frames, scratch: Path) -> dict[str, Path]:
    """A Parquet file for each published table of these stages and frames."""
    files = {}
    for table in FORECAST_TABLES:
        holders = [entry for stage, entry in entries.items() if table in stage.tables]
        if len(holders) == 1 and table not in extra:
            files[table] = holders[0].file(table)
        elif holders or table in extra:
            frames = [entry.read(table) for entry in holders] + ([extra[table]] if table in extra else [])
            files[table] = scratch / f"{table}.parquet"
            write_table(table, pd.concat([frame for frame in frames if len(frame)] or frames[:1]), files[table])
    return files


def _parties(run: Run) -> pd.DataFrame:
    parties = {code: run.calendar.parties[code] for code in run.election.parties}
    rows = [(code, party.name, party.colour, place) for place, (code, party) in enumerate(parties.items())]
    return pd.DataFrame(rows, columns=["party", "name", "colour", "position"])


def _question(run: Run, entries: Mapping[Stage, Entry]) -> dict[str, object]:
    """The columns of `forecast` that a baseline and its scenarios share."""
    ages = entries[known.freshness].read("freshness").set_index(["input", "region"])
    seats = entries[known.known_results].rows("ridings")
    return {
        "election": run.election.id,
        "as_of": run.as_of,
        "election_day": run.election_day,
        "horizon": "election_day" if run.election_day else "today",
        "data": run.source.label,
        "draws": run.draws,
        "seed": run.seed,
        "newest_poll": ages.newest_date["polls", NATIONAL],
        "seats": seats,
        "majority": seats // 2 + 1,
        "industry_corrected": run.settings.correct_industry_error,
        "live": run.as_of == run.today,
    }


def _asks_as_headline(home: Home, question: Mapping[str, object]) -> bool:
    """Whether the headline answers the same question, on whatever date; true also where there is no headline yet."""
    headline = archive.headline(archive.manifests(home))
    asked = ("election", "election_day", "draws", "seed")
    return not headline or all(str(headline.forecast[key])[:10] == str(question[key]) for key in asked)


def record(run: Run, entries: Mapping[Stage, Entry], requested_at: dt.datetime) -> str:
    """Put a case's forecast into history, and return its id.

    A scenario needs its baseline there too. If that baseline would replace the headline with the answer to another
    question, such as fewer draws, or would fail its check, it is recorded as `reference` instead.
    """
    question = _question(run, entries)
    simulation = forecasts.simulated_elections
    extra = {
        "parties": _parties(run),
        "inputs": inputs_table(scrape_lapse(run)),
        **{table: entries[stage].read(table) for table, stage in READING_LOGS.items()},
        "reading_notes": pd.concat([entries[stage].read("reading_notes") for stage in NOTED_READERS]),
    }
    with tempfile.TemporaryDirectory() as folder:
        shared = _files({stage: entries[stage] for stage in PUBLISHED_STAGES}, extra, Path(folder))
        consumed = [entries[stage].version for stage in simulation.reads]
        origin = [question, simulation.code_version, consumed, [file_digest(file) for file in shared.values()]]

        def identify(*scenario: object) -> str:
            return f"{run.as_of}-{digest([origin, scenario])[:12]}"

        def keep(entry: Entry, forecast_id: str, baseline_id: str, name: str, description: str | None = None) -> None:
            row = question | {"forecast_id": forecast_id, "baseline_id": baseline_id, "requested_at": requested_at}
            own = {"forecast": pd.DataFrame([row | {"scenario": name, "scenario_description": description}])}
            record_forecast(run.home, shared | _files({simulation: entry}, own, Path(folder)), run.settings.keep_draws)

        baseline_id = identify(BASELINE)
        if run.case.scenario == BASELINE:
            keep(entries[simulation], baseline_id, baseline_id, BASELINE)
            return baseline_id
        if not archive.manifest_file(run.home, baseline_id).exists():
            plain = replace(run, partition=run.case.model_copy(update={"scenario": BASELINE}))
            baseline, _ = simulation.fetch(plain, entries)
            name = BASELINE if _asks_as_headline(run.home, question) and not incoherence(plain, baseline) else REFERENCE
            baseline_id = identify(name)
            keep(baseline, baseline_id, baseline_id, name)
        forecast_id = identify(baseline_id, run.case.scenario, run.scenario)
        keep(entries[simulation], forecast_id, baseline_id, run.case.scenario, run.scenario.description)
        return forecast_id
