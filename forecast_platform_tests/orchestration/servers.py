"""Starting `forecast ui` or `forecast stack`, and asking Dagster what it has run."""

import os
import signal
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from subprocess import Popen

import psutil
import requests

from forecast_platform.orchestration.serving import free_port
from forecast_platform_tests.orchestration.homes import start, until

RUNS = "{ runsOrError { ... on Runs { results { id jobName status startTime endTime tags { key value } } } } }"


@dataclass
class Server:
    process: Popen
    port: int

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}"

    def is_up(self):
        assert self.process.poll() is None, self.process.stdout.read()
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.address}/server_info", timeout=60).ok

    def runs(self, job, *statuses):
        """Oldest first."""
        reply = requests.post(f"{self.address}/graphql", json={"query": RUNS}, timeout=60).json()
        runs = reply["data"]["runsOrError"]["results"][::-1]
        return [run for run in runs if run["jobName"] == job and run["status"] in (statuses or [run["status"]])]

    def listens_on(self):
        family = psutil.Process(self.process.pid).children(recursive=True)
        pids = {child.pid for child in family}
        return {one.laddr.ip for one in psutil.net_connections() if one.status == "LISTEN" and one.pid in pids}


@contextmanager
def serving(command, home, *options):
    port = free_port()
    server = Server(start(command, "--home", home.root, "--port", port, *options), port)
    try:
        until(server.is_up)
        yield server
    finally:
        server.process.terminate()
        server.process.wait()
        with suppress(ProcessLookupError):
            os.killpg(server.process.pid, signal.SIGKILL)
