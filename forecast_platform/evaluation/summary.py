"""The README's accuracy table."""

import pandas as pd

EVE = 1
MODELS = {
    "microsimulation": "**This model**",
    "wikipedia_only": "This model, on Wikipedia's polls alone",
    "uniform_swing": "Uniform swing",
    "proportional_swing": "Proportional swing",
    "no_change": "No change",
}
PUBLISHED_ELECTIONS = ["2019", "2021", "2025"]
PUBLISHED = "| Best published | 909 (299, 311, 299) | about 97 | 4.0 | about 0.20 | | |"
PUBLISHED_NOTE = (
    "The published calls and seat error are 338Canada's, as is the Brier score, which is for 2025 and derived from its "
    "margins. The share error is the mean of Calculated Politics' in 2019 and 2021 and 338Canada's in 2025. Those were "
    "live forecasts."
)


def accuracy_markdown(backtest_scores: pd.DataFrame) -> str:
    """Eve-of-election scores over all the elections that were backtested, and how to read them."""
    eve = backtest_scores[backtest_scores["days_out"] == EVE]
    elections = sorted(eve.loc[eve["model"] == "microsimulation", "election"].unique())
    if not elections:
        return "No election has been backtested on its eve.\n"
    scores = eve[eve["election"].isin(elections)].pivot(index=["model", "election"], columns="metric", values="value")
    ridings = scores.loc["microsimulation", "ridings"].sum()
    lines = [
        f"| On the eve of {', '.join(elections)} | Ridings right, of {ridings:,.0f} | Seat error | Share error, points "
        "| Brier score | Log score | 80% share intervals cover |",
        "|---|---|---|---|---|---|---|",
    ]
    for model, label in MODELS.items():
        if model in scores.index and len(rows := scores.loc[model]) == len(elections):
            right, mean = rows["ridings_right"], rows.mean()
            each = ", ".join(f"{count:.0f}" for count in right)
            lines.append(
                f"| {label} | {right.sum():,.0f} ({each}) | {rows['seat_error'].sum():.0f} | {mean['share_error']:.2f} "
                f"| {mean['brier']:.3f} | {mean['log_score']:.3f} | {mean['share_coverage']:.0%} |"
            )
    notes = [
        "Ours is a backtest: each forecast learns only from earlier elections, but the design was chosen with these "
        "elections in view. The swing rules get the same pooled polls and slates."
    ]
    if elections == PUBLISHED_ELECTIONS:
        lines.append(PUBLISHED)
        notes.append(PUBLISHED_NOTE)
    return "\n".join([*lines, "", " ".join(notes), ""])
