"""The code location that Dagster loads: the home that `FORECAST_HOME` names, else the one last run, else the demo's."""

from forecast_platform.domain.homes import last_run_home, open_home
from forecast_platform.orchestration.factory import build_definitions

defs = build_definitions(open_home(last_run_home(), None))
