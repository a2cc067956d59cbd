"""What the body of an asset works with."""

import datetime as dt
import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import dagster as dg

from forecast_platform.domain.case import Case
from forecast_platform.domain.errors import ForecastError
from forecast_platform.domain.home import Home
from forecast_platform.orchestration.handover import alive, hand_over, take_over
from forecast_platform.orchestration.run import Run
from forecast_platform.orchestration.stage import Stage
from forecast_platform.orchestration.stages.readers import READERS
from forecast_platform.warehouse.store import Entry

CASES = dg.DynamicPartitionsDefinition(name="case")
PARTITION_TAG = "dagster/partition"
NO_CHARTS_TAG = "forecast/no_charts"
progress = logging.getLogger("forecast_platform.progress")


def in_utc(timestamp: float | None) -> dt.datetime:
    """One of Dagster's timestamps, or else the present, as history keeps times."""
    return dt.datetime.fromtimestamp(timestamp or time.time(), dt.UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class Session:
    """The resource that every asset shares. It lasts as long as the run."""

    home: Home
    override: str
    runs: dict[str | None, Run] = field(default_factory=dict)
    entries: dict[tuple[str | None, bool, str], Entry | None] = field(default_factory=dict)
    """The results that the run has made or verified, by case, view and asset."""


def session_resource(home: Home) -> dg.ResourceDefinition:
    """The resource for a home. Settings are read once a run, so that an edit cannot reach half of the assets."""
    override = dg.Field(str, default_value="", description="Why to publish although a check fails. This is logged.")

    @dg.resource(config_schema={"override": override}, description="The home folder.")
    def session(context: dg.InitResourceContext) -> Iterator[Session]:
        with alive(home, context.run.run_id if context.run else "none"):
            yield Session(home, context.resource_config["override"].strip())

    return session


@dataclass(frozen=True)
class Step:
    """One asset's turn in a run, in the private view unless it says otherwise."""

    context: dg.AssetExecutionContext
    public: bool = False

    @property
    def public_view(self) -> "Step":
        return replace(self, public=True)

    def views(self, upstream: Iterable[Stage]) -> list["Step"]:
        """The public view, and then the private one unless a check has held it."""
        return [self.public_view, self] if self.has(upstream) else [self.public_view]

    @property
    def session(self) -> Session:
        return self.context.resources.session

    @property
    def key(self) -> str | None:
        return self.context.run.tags.get(PARTITION_TAG)

    @property
    def run(self) -> Run:
        if self.key not in self.session.runs:
            self.session.runs[self.key] = Run(self.session.home, Case.parse(self.key) if self.key else None)
        run = self.session.runs[self.key]
        return run.public_view if self.public else run

    @property
    def started_at(self) -> dt.datetime:
        """When the run began to read its inputs, in UTC. Of two forecasts for one date, the later start wins."""
        record = self.context.instance.get_run_record_by_id(self.context.run.run_id)
        return in_utc(record.start_time if record else None)

    def _case_of(self, stage: Stage) -> str | None:
        return None if stage in READERS else self.key

    def _find(self, stage: Stage) -> Entry | None:
        case, entries = self._case_of(stage), self.session.entries
        if (case, self.public, stage.name) not in entries:
            entries[case, self.public, stage.name] = take_over(self.run.home, self.context.run.run_id, case, stage.name)
        return entries[case, self.public, stage.name]

    def has(self, stages: Iterable[Stage]) -> bool:
        """Whether all of these upstream stages have a result that may be used."""
        return all(map(self._find, stages))

    def entry(self, stage: Stage) -> Entry:
        """The stored result of an upstream stage."""
        if entry := self._find(stage):
            return entry
        raise ForecastError(
            f"{stage.name} has no usable result for this case; materialise it too, or run the refresh job"
        )

    def compute(self, stage: Stage) -> tuple[Entry, bool]:
        """Bring a stage up to date, and say whether it already was."""
        return stage.fetch(self.run, {other: self.entry(other) for other in stage.reads})

    def release(self, stage: Stage, entry: Entry | None) -> None:
        """Let later assets read a result. None, for one that a check has blocked, withdraws the last one too."""
        self.session.entries[self._case_of(stage), self.public, stage.name] = entry
        hand_over(self.run.home, self.context.run.run_id, self._case_of(stage), stage.name, entry)


@contextmanager
def working(context: dg.AssetExecutionContext) -> Iterator[Step]:
    """Report progress, and show a failure that the user can put right as its one line."""
    name, start = context.asset_key.to_user_string(), time.perf_counter()
    progress.info(name, extra={"seconds": None})
    try:
        yield Step(context)
    except (ForecastError, OSError) as error:
        message = str(ForecastError.of(error) if isinstance(error, OSError) else error)
        raise dg.Failure(message, allow_retries=False) from None
    progress.info(name, extra={"seconds": time.perf_counter() - start})
