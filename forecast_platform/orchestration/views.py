"""Computing and checking a stage in both views of a home.

The public view is the same pipeline without the private inputs. Where they make no difference, one result serves both.
A check that fails in the public view stops the run. One that fails in the private view alone holds only that view, so
that nothing shared depends on a private input, not even by being late.
"""

from collections.abc import Sequence
from typing import NamedTuple

import dagster as dg

from forecast_platform.orchestration.checks import Check
from forecast_platform.orchestration.stage import Stage
from forecast_platform.orchestration.step import Step
from forecast_platform.warehouse.store import Entry

PRIVATE_HOLD = "holds the private view"


class Computed(NamedTuple):
    """A stage's result in one view, and whether it was stored already."""

    step: Step
    entry: Entry
    reused: bool


def compute_views(step: Step, stage: Stage) -> list[Computed]:
    """The public result, and after it the private one if that differs and is not held."""
    public = step.public_view
    if not step.has(stage.reads):
        return [Computed(public, *public.compute(stage))]
    private = Computed(step, *step.compute(stage))
    if _depends_on_private(step, stage, private.entry):
        return [Computed(public, *public.compute(stage)), private]
    return [private._replace(step=public)]


def _depends_on_private(step: Step, stage: Stage, entry: Entry) -> bool:
    return (
        any(step.entry(other) != step.public_view.entry(other) for other in stage.reads)
        or ("with_private" in stage.parameters and entry.rows("private_inputs") > 0)
        or ("scenario" in stage.parameters and not step.public_view.run.shows_scenario)
    )


def check_and_release(
    step: Step, stage: Stage, results: Sequence[Computed], checks: Sequence[Check]
) -> list[dg.AssetCheckResult]:
    """Run the checks, and let later assets read the results that have passed."""
    outcomes = [_evaluate(check, results) for check in checks]
    stopped = any(map(_blocks, outcomes))
    held = stopped or not step.has(stage.reads) or any(PRIVATE_HOLD in outcome.metadata for outcome in outcomes)
    step.public_view.release(stage, None if stopped else results[0].entry)
    step.release(stage, None if held else results[-1].entry)
    return outcomes


def _blocks(outcome: dg.AssetCheckResult) -> bool:
    return outcome.severity == dg.AssetCheckSeverity.ERROR


def _evaluate(check: Check, results: Sequence[Computed]) -> dg.AssetCheckResult:
    """A check that only warns speaks to the home's owner, and so looks at the fuller view alone."""
    first, *private = results if check.blocking else results[-1:]
    outcome = check.evaluate(first.step, first.entry)
    if _blocks(outcome) or not private:
        return outcome
    own = check.evaluate(private[0].step, private[0].entry)
    if _blocks(own):
        return own._replace(severity=dg.AssetCheckSeverity.WARN, metadata={PRIVATE_HOLD: dg.MetadataValue.bool(True)})
    return outcome if own.passed else own
