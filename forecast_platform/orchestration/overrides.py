"""What overrides cover.

A problem about particular polls or pages names them as its subjects, and an override covers those for good, as they
read then. Any other problem is covered word for word, for one election and for a week.
"""

import datetime as dt
from collections.abc import Sequence

from pydantic import BaseModel

from forecast_platform.domain.files import write_text
from forecast_platform.domain.home import Home
from forecast_platform.evaluation.problems import Problem
from forecast_platform.orchestration.step import Step
from forecast_platform.warehouse import archive
from forecast_platform.warehouse.notices import record_notice

WORDS_LAST = dt.timedelta(days=7)


class Override(BaseModel):
    """The subjects of one problem that was overridden."""

    subjects: list[str]
    lapses_at: dt.datetime | None


def _subjects(step: Step, problem: str) -> frozenset[str]:
    return problem.subjects if isinstance(problem, Problem) else frozenset([f"{step.run.case.election}: {problem}"])


def _read(home: Home) -> list[Override]:
    overrides = []
    for file in archive.seen_by(home, "overrides", ".json"):
        try:
            overrides.append(Override.model_validate_json(file.read_bytes()))
        except ValueError as error:
            raise archive.damaged(file, "this one override") from error
    return overrides


def covered(step: Step) -> frozenset[str]:
    """The subjects of every override in force."""
    in_force = [one for one in _read(step.run.home) if not one.lapses_at or one.lapses_at > step.started_at]
    return frozenset(subject for one in in_force for subject in one.subjects)


def standing(step: Step, problems: Sequence[str]) -> list[str]:
    """The problems that no override covers. The run's own override covers them all, and is logged."""
    if not problems:
        return []
    if not step.session.override:
        subjects = covered(step)
        return [problem for problem in problems if not _subjects(step, problem) <= subjects]
    home = step.run.home
    for problem in problems:
        record_notice(home, "override", f"{problem} Published anyway: {step.session.override}", step.run.as_of)
        lapses_at = None if isinstance(problem, Problem) else step.started_at + WORDS_LAST
        override = Override(subjects=sorted(_subjects(step, problem)), lapses_at=lapses_at)
        with archive.publishing(home):
            name = f"{dt.datetime.now(dt.UTC):%Y%m%dT%H%M%S%f}.json"
            write_text(home.records / "overrides" / name, override.model_dump_json())
    return []
