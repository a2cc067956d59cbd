"""Vetting a run's polls: the cached verdict, and the copies of accepted polls that later runs are compared with.

One copy is kept for each as-of date, the first that passed, so that polls added one run at a time are judged together.
"""

import datetime as dt
import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow as pa

from forecast_platform.domain.files import replacing
from forecast_platform.evaluation.holds import LATER_DAYS, compared_days, cycle_polls, incredible_polls
from forecast_platform.evaluation.problems import Problem
from forecast_platform.orchestration import overrides
from forecast_platform.orchestration.holding import is_for_headline
from forecast_platform.orchestration.run import Run
from forecast_platform.orchestration.stage import code_digest
from forecast_platform.orchestration.stages import known, models, readers
from forecast_platform.orchestration.step import Step
from forecast_platform.warehouse import archive
from forecast_platform.warehouse.store import Entry, digest, fetch

_POLLS, _PROBLEMS = "polls.parquet", "problems.json"


def poll_problems(step: Step) -> list[Problem]:
    """Why the run's polls should be held. If there is no reason, or the run overrides it, they are accepted.

    A side question leaves no copy, or one dated ahead would push today's out.
    """
    run, trusted = step.run, overrides.covered(step)
    polls, results, scales = map(step.entry, (known.known_polls, known.known_results, models.pool_scales))
    every_poll, hindsight = step.entry(readers.polls), min(run.today, run.as_of + LATER_DAYS)
    with archive.publishing(run.home):
        copies = _copies(run) or _copies(run.public_view)  # The private view has none before its first private poll.
        earlier = {day: _read(copies[day]) for day in compared_days(copies)}

    def fill(folder: Path) -> None:
        table = cycle_polls(polls.read("polls"), polls.read("poll_shares"), run.election)
        later = _later_polls(every_poll, run, hindsight)
        model = results.read("results"), scales.read("pool_scales"), run.calendar, run.election
        problems = incredible_polls(table, earlier, later, trusted, *model)
        table.to_parquet(folder / _POLLS, compression="zstd")
        (folder / _PROBLEMS).write_text(json.dumps([(one, sorted(one.subjects)) for one in problems]), encoding="utf-8")

    tables = [polls.version, every_poll.version, results.digest_of("results"), scales.version]
    marks = [sorted(trusted), [(day, list(table["mark"])) for day, table in earlier.items()]]
    key = digest([code_digest("pooling", "evaluation"), run.calendar, run.as_of, hindsight, tables, marks])
    verdict, _ = fetch(run.home.store / "vetted_polls", key, fill)
    problems = [Problem(*one) for one in json.loads((verdict.folder / _PROBLEMS).read_bytes())]
    if (not problems or step.session.override) and is_for_headline(run):
        _accept(run, verdict.folder / _POLLS, afresh=bool(problems))
    return problems


def _later_polls(every_poll: Entry, run: Run, last: dt.date) -> pd.DataFrame:
    """The cycle's polls that became known after the as-of date. They can lift a hold, and never enter a forecast."""
    polls = every_poll.read("polls")
    later = polls["known_date"].between(pd.Timestamp(run.as_of), pd.Timestamp(last), inclusive="right")
    return cycle_polls(polls[later], every_poll.read("poll_shares"), run.election)


def _folder(run: Run) -> Path:
    """Polls of other data, or folded into other parties, cannot be compared."""
    return run.home.records / "accepted_polls" / "-".join([run.source.label, run.election.id, *run.election.parties])


def _copies(run: Run) -> dict[dt.date, Path]:
    """The copies up to the as-of date. A weakened model, which may see fewer polls, has none."""
    files = [] if run.case.variant else archive.finished(_folder(run), ".parquet")
    return {dt.date.fromisoformat(file.stem): file for file in files if file.stem <= str(run.as_of)}


def _read(copy: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(copy)
    except (pa.ArrowException, OSError) as error:
        raise archive.damaged(copy, "comparing the polls with that day's") from error


def _accept(run: Run, polls: Path, afresh: bool) -> None:
    """Keep the day's first copy, and drop those that no run will be compared with. An override starts `afresh`."""
    with archive.publishing(run.home):
        copies = _copies(run)
        if afresh or run.as_of not in copies:
            with replacing(_folder(run) / f"{run.as_of}.parquet") as partial:
                shutil.copyfile(polls, partial)
        oldest = run.as_of if afresh else min(compared_days([*copies, run.as_of]))
        for day, file in copies.items():
            if day < oldest:
                file.unlink()
