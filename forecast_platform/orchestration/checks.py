"""Asset checks. A blocking check that fails stops publication, and the last good forecast stays up with the reason."""

from collections.abc import Callable
from typing import NamedTuple

import dagster as dg
import pandas as pd

from forecast_platform.domain.regions import NATIONAL
from forecast_platform.evaluation import plausibility
from forecast_platform.evaluation.holds import cycle_polls
from forecast_platform.evaluation.problems import Problem
from forecast_platform.orchestration import overrides, provisions, vetting
from forecast_platform.orchestration.holding import hold
from forecast_platform.orchestration.publishing import incoherence
from forecast_platform.orchestration.stage import Stage
from forecast_platform.orchestration.stages import forecasts, known, models, readers
from forecast_platform.orchestration.step import Step
from forecast_platform.sources.known.results import final_result
from forecast_platform.sources.polls.pages import accept_pages
from forecast_platform.sources.unused import own_unused
from forecast_platform.warehouse.store import Entry

ESTIMATOR_AGREEMENT = 0.01
MOST_SHOWN = 20


def pages_intact(step: Step, entry: Entry) -> list[str]:
    """No Wikipedia page has lost many polls, or changed its layout, against its good copies of the last days."""
    problems = provisions.damaged_pages(step.run)
    if problems and step.session.override:
        accept_pages(step.run.data, step.run.whole_calendar, provisions.good_pages(step.run))
    return [Problem(problem, [f"{entry.version}: {problem}"]) for problem in problems]


def rows_accepted(step: Step, entry: Entry) -> list[str]:
    """Every file, sheet, column and row of the user's own could be used."""
    rejects = [entry.read(table) for table in ("poll_rejects", "crosstab_rejects") if entry.digest_of(table)]
    return own_unused(entry.read("reading_notes"), rejects)


def no_wild_poll(step: Step, entry: Entry) -> list[str]:
    """None of the latest national polls is far from the rest. The pool gives such a poll little weight."""
    known_polls, election = step.entry(known.known_polls), step.run.election
    polls = cycle_polls(known_polls.read("polls"), known_polls.read("poll_shares"), election)
    far = f"is over {plausibility.WILD_POINTS} points from other recent polls"
    wild = plausibility.wild_polls(polls, election.parties)
    return [f"{poll.firm}, {poll.end_date:%Y-%m-%d}, {far}." for poll in wild.itertuples()]


def shares_plausible(step: Step, entry: Entry) -> list[str]:
    """No polls move the pooled vote further than the pool finds credible, and it is not far from the last result."""
    intention = entry.read("vote_intention")
    pooled = intention[(intention.region == NATIONAL) & (intention.date == pd.Timestamp(step.run.as_of))]
    last = final_result(step.entry(known.known_results).read("results"), str(step.run.election.previous))
    last_shares = last.groupby("party").votes.sum() / last.votes.sum()
    return [*vetting.poll_problems(step), *plausibility.share_problems(pooled.set_index("party")["mean"], last_shares)]


def pool_fitted(step: Step, entry: Entry) -> list[str]:
    """Every diagnostic of the poll pool is within its limit."""
    return plausibility.diagnostic_problems(entry.read("pool_diagnostics"))


def population_matches(step: Step, entry: Entry) -> list[str]:
    """99% of control cells are within half a point of the riding's share."""
    quality = entry.read("population_quality")
    close = 1 - quality.cells_missed.sum() / quality.cells.sum()
    return [] if close >= 0.99 else [f"Only {close:.1%} of the population's control cells are within 0.5 points."]


def estimators_agree(step: Step, entry: Entry) -> list[str]:
    """Newton's method and Biogeme find the same coefficients."""
    gap = entry.read("estimator_gap").largest_gap.iloc[0]
    return [] if gap <= ESTIMATOR_AGREEMENT else [f"Newton's and Biogeme's coefficients differ by up to {gap:.3g}."]


def forecast_coherent(step: Step, entry: Entry) -> list[str]:
    """Each riding has one winner in each draw, and the simulated vote agrees with the pooled vote."""
    return incoherence(step.run, entry)


class Check(NamedTuple):
    """A function that lists the problems with a stage's result."""

    stage: Stage
    problems: Callable[[Step, Entry], list[str]]
    blocking: bool

    @property
    def spec(self) -> dg.AssetCheckSpec:
        name, description = self.problems.__name__, self.problems.__doc__
        return dg.AssetCheckSpec(name, asset=self.stage.name, description=description, blocking=self.blocking)

    def evaluate(self, step: Step, entry: Entry) -> dg.AssetCheckResult:
        problems = self.problems(step, entry)
        more = len(problems) - MOST_SHOWN
        blocks = self.blocking and _still_blocking(step, problems)
        return dg.AssetCheckResult(
            check_name=self.problems.__name__,
            passed=not problems,
            severity=dg.AssetCheckSeverity.ERROR if blocks else dg.AssetCheckSeverity.WARN,
            description="\n".join([*problems[:MOST_SHOWN], *[f"And {more:,} more."] * (more > 0)]) or None,
        )


def _still_blocking(step: Step, problems: list[str]) -> bool:
    """Log an override, or else tell readers why the forecast is stale."""
    if standing := overrides.standing(step, problems):
        hold(step.run, "blocked", " ".join(standing))
    return bool(standing)


CHECKS = (
    Check(readers.polls, pages_intact, blocking=True),
    Check(readers.polls, rows_accepted, blocking=False),
    Check(readers.crosstabs, rows_accepted, blocking=False),
    Check(readers.results, rows_accepted, blocking=False),
    Check(readers.unread_files, rows_accepted, blocking=False),
    Check(known.candidates, rows_accepted, blocking=False),
    Check(models.pooled_vote, no_wild_poll, blocking=False),
    Check(models.pooled_vote, shares_plausible, blocking=True),
    Check(models.pooled_vote, pool_fitted, blocking=True),
    Check(models.population, population_matches, blocking=False),
    Check(models.estimator_comparison, estimators_agree, blocking=False),
    Check(forecasts.simulated_elections, forecast_coherent, blocking=True),
)
