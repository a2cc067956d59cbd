"""The code location that Dagster loads: the home that `FORECAST_HOME` names, else the one last run, else the demo's."""

import os

from forecast_platform.domain.homes import last_run_home, open_home
from forecast_platform.orchestration.factory import build_definitions

home = open_home(last_run_home(), None, remember=False)
os.environ["FORECAST_HOME"] = str(home.root)  # The server's runs keep to this home, whichever is run meanwhile.
defs = build_definitions(home)
