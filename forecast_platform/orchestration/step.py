"""What the body of an asset works with."""

import datetime as dt
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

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
    runs: dict[str | None, Run]


def session_resource(home: Home) -> dg.ResourceDefinition:
    """The resource for a home. Settings are read once a run, so that an edit cannot reach half of the assets."""
    override = dg.Field(str, default_value="", description="Why to publish although a check fails. This is logged.")

    @dg.resource(config_schema={"override": override}, description="The home folder.")
    def session(context: dg.InitResourceContext) -> Iterator[Session]:
        with alive(home, context.run.run_id if context.run else "none"):
            yield Session(home, context.resource_config["override"].strip(), {})

    return session


@dataclass(frozen=True)
class Step:
    """One asset's turn in a run."""

    context: dg.AssetExecutionContext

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
        return self.session.runs[self.key]

    @property
    def started_at(self) -> dt.datetime:
        """When the run began to read its inputs, in UTC. Of two forecasts for one date, the later start wins."""
        record = self.context.instance.get_run_record_by_id(self.context.run.run_id)
        return in_utc(record.start_time if record else None)

    def _case_of(self, stage: Stage) -> str | None:
        return None if stage in READERS else self.key

    def entry(self, stage: Stage) -> Entry:
        """The stored result of an upstream stage."""
        return take_over(self.run.home, self.context.run.run_id, self._case_of(stage), stage.name)

    def compute(self, stage: Stage) -> tuple[Entry, bool]:
        """Bring a stage up to date, and say whether it already was."""
        return stage.fetch(self.run, {other: self.entry(other) for other in stage.reads})

    def release(self, stage: Stage, entry: Entry | None) -> None:
        """Let later assets read a result. None, for one that a check has blocked, withdraws the last one too."""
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
