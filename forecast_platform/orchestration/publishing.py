"""Handing a finished forecast to the warehouse."""

import datetime as dt
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from forecast_platform.domain.case import BASELINE, REFERENCE
from forecast_platform.domain.regions import NATIONAL
from forecast_platform.domain.tables import Frames
from forecast_platform.evaluation.plausibility import forecast_problems
from forecast_platform.orchestration.provisions import scrape_lapse
from forecast_platform.orchestration.question import provenance, question
from forecast_platform.orchestration.run import Run
from forecast_platform.orchestration.stage import Stage, stack
from forecast_platform.orchestration.stages import forecasts, known, models, readers
from forecast_platform.sources.known.releases import inputs_table
from forecast_platform.warehouse import archive
from forecast_platform.warehouse.headline import departures, displaces, headline
from forecast_platform.warehouse.history import record_forecast
from forecast_platform.warehouse.schema import FORECAST_TABLES, SHARED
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
            write_table(table, stack(frames), files[table])
    return files


def _parties(run: Run) -> pd.DataFrame:
    parties = {code: run.calendar.parties[code] for code in run.election.parties}
    rows = [(code, party.name, party.colour, place) for place, (code, party) in enumerate(parties.items())]
    return pd.DataFrame(rows, columns=["party", "name", "colour", "position"])


def forecast_row(run: Run, polls: Entry) -> dict[str, object]:
    """The run's question with its provenance, given the polls as read."""
    rejects = polls.read("poll_rejects")
    return question(run) | provenance(run, set(rejects.row_text[rejects.source == f"home/{run.home.settings.name}"]))


@dataclass(frozen=True)
class _Recorder:
    """Records the simulations that share one view's inputs: a baseline and its scenario."""

    run: Run
    row: Mapping[str, object]
    files: Mapping[str, Path]
    origin: str
    scratch: Path

    def identify(self, *scenario: object) -> str:
        return f"{self.run.as_of}-{digest([self.origin, scenario])[:12]}"

    def keep(
        self, simulated: Entry, public_id: str | None, name: str = BASELINE, baseline_id: str | None = None
    ) -> str:
        """Record a baseline under this name or, given its `baseline_id`, the run's scenario."""
        scenario = self.run.scenario if baseline_id else None
        forecast_id = self.identify(baseline_id, name, scenario) if scenario else self.identify(name)
        ids = {"forecast_id": forecast_id, "baseline_id": baseline_id or forecast_id}
        row = {**self.row, **ids, "scenario": name, "scenario_description": scenario and scenario.description}
        own = _files({forecasts.simulated_elections: simulated}, {"forecast": pd.DataFrame([row])}, self.scratch)
        content = archive.digest_of(scenario.content) if scenario else None
        record_forecast(self.run.home, {**self.files, **own}, self.run.settings.keep_draws, public_id, content)
        return forecast_id


def _recorder(run: Run, entries: Mapping[Stage, Entry], requested_at: dt.datetime, scratch: Path) -> _Recorder:
    """A forecast's id is a hash of its question and of what it shows, so equal forecasts have one id in any home."""
    noted = [entries[stage] for stage in NOTED_READERS]
    extra = {
        "parties": _parties(run),
        "inputs": inputs_table(scrape_lapse(run)),
        **{table: entries[stage].read(table) for table, stage in READING_LOGS.items()},
        **{table: _stacked(table, noted) for table in ("reading_notes", "private_inputs")},
    }
    files = _files({stage: entries[stage] for stage in PUBLISHED_STAGES}, extra, scratch)
    simulation = forecasts.simulated_elections
    consumed = [entries[stage].version for stage in simulation.reads]
    shown = [file_digest(file) for table, file in files.items() if table in SHARED]
    seats = entries[known.known_results].rows("ridings")
    ages = entries[known.freshness].read("freshness").set_index(["input", "region"])
    row = forecast_row(run, entries[readers.polls]) | {
        "newest_poll": ages.newest_date["polls", NATIONAL],
        "seats": seats,
        "majority": seats // 2 + 1,
        "requested_at": requested_at,
    }
    return _Recorder(run, row, files, digest([question(run), simulation.code_version, consumed, shown]), scratch)


def _stacked(table: str, entries: list[Entry]) -> pd.DataFrame:
    return stack([entry.read(table) for entry in entries if entry.digest_of(table)])


class Recorded(NamedTuple):
    """The ids under which a view has recorded a run's baseline and its scenario."""

    baseline: str | None = None
    scenario: str | None = None


def record(run: Run, entries: Mapping[Stage, Entry], requested_at: dt.datetime, public: Recorded) -> Recorded:
    """Put a case's forecast into one view's history. `public` is what the public view has recorded of the same run.

    A scenario needs its baseline there too. That refreshes the headline if it answers the same question or the
    standing one, and passes its check. Otherwise it is recorded as `reference`, and only where the scenario is.
    """
    simulation = forecasts.simulated_elections
    with tempfile.TemporaryDirectory() as scratch:
        recorder = _recorder(run, entries, requested_at, Path(scratch))
        if run.case.scenario == BASELINE:
            return Recorded(recorder.keep(entries[simulation], public.baseline))
        baseline, _ = simulation.fetch(run.baseline, entries)
        refreshes = _refreshes_headline(run) and not incoherence(run.baseline, baseline)
        if not (refreshes or run.shows_scenario):
            return Recorded()
        baseline_id = recorder.keep(baseline, public.baseline, BASELINE if refreshes else REFERENCE)
        if not run.shows_scenario:
            return Recorded(baseline_id)
        return Recorded(
            baseline_id, recorder.keep(entries[simulation], public.scenario, run.case.scenario, baseline_id)
        )


def _refreshes_headline(run: Run) -> bool:
    asked, lead = question(run), headline(archive.manifests(run.home))
    if lead is None:
        return True
    same_day = lead.forecast["as_of"][:10] == str(run.as_of)
    return displaces(asked, lead.forecast) and (same_day or not departures(asked))
