"""All Dagster definitions for one home."""

import dagster as dg

from forecast_platform.domain.home import Home
from forecast_platform.orchestration.assets import ASSETS
from forecast_platform.orchestration.automation import schedules, sensors
from forecast_platform.orchestration.jobs import JOBS
from forecast_platform.orchestration.step import session_resource


def build_definitions(home: Home) -> dg.Definitions:
    """Steps run in one process: most take milliseconds, and the heavy ones use every core themselves."""
    return dg.Definitions(
        assets=ASSETS,
        jobs=JOBS,
        schedules=schedules(home),
        sensors=sensors(home),
        resources={"session": session_resource(home)},
        executor=dg.in_process_executor,
    )
