"""The backtest's scores as Markdown, for the terminal, the README and the manual."""

import pandas as pd

EVE = 1
MODELS = {
    "microsimulation": "**This model**",
    "wikipedia_only": "This model, on Wikipedia's polls alone",
    "uniform_swing": "Uniform swing",
    "proportional_swing": "Proportional swing",
    "no_change": "No change",
}
_BY_ELECTION = {"ridings_right": "{:.0f}", "brier": "{:.3f}"}
PUBLISHED_ELECTIONS = ["2019", "2021", "2025"]
PUBLISHED = "| Best published | 909 (299, 311, 299) | about 97 | 4.0 | about 0.20 | | | |"
PUBLISHED_NOTE = (
    "The published calls and seat error are 338Canada's, as is the Brier score, which is for 2025 and derived from its "
    "margins. The share error is the mean of Calculated Politics' in 2019 and 2021 and 338Canada's in 2025. Those were "
    "live forecasts."
)


def _head(title: str) -> list[str]:
    columns = (
        "Ridings right | Seat error | Share error, points | Brier score | Log score | Shares in 80% | Seats in 80%"
    )
    return [f"| {title} | {columns} |", "|---" * 8 + "|"]


def _row(label: str, scores: pd.DataFrame) -> str:
    """One model over some elections, with each election's calls and Brier score in brackets."""
    total, mean = scores.sum(), scores.mean()
    calls, briers = (", ".join(scores[metric].map(form.format)) for metric, form in _BY_ELECTION.items())
    return (
        f"| {label} | {total.ridings_right:,.0f} ({calls}) | {total.seat_error:.0f} | {mean.share_error:.2f} "
        f"| {mean.brier:.3f} ({briers}) | {mean.log_score:.3f} | {mean.share_coverage:.0%} | {mean.seat_coverage:.0%} |"
    )


def details_markdown(backtest_scores: pd.DataFrame) -> str:
    """The longer horizons, and the eve with each part of the model removed."""
    scores = backtest_scores.pivot(index=["days_out", "model", "election"], columns="metric", values="value")
    tables = []
    for days, rows in scores.groupby("days_out"):
        models = rows.droplevel("days_out").groupby("model")
        parts = {name: name.replace("_", " ").capitalize() for name in models.groups if name.startswith("without_")}
        labels = {"microsimulation": MODELS["microsimulation"]} | parts if days == EVE else MODELS
        lines = [_row(label, models.get_group(name)) for name, label in labels.items() if name in models.groups]
        if len(lines) > 1:
            tables.append("\n".join([*_head("On the eve" if days == EVE else f"{days} days out"), *lines]))
    return "\n\n".join(tables)


def accuracy_markdown(backtest_scores: pd.DataFrame, demo: bool = False) -> str:
    """Eve-of-election scores over all the elections that were backtested, and how to read them."""
    eve = backtest_scores[backtest_scores["days_out"] == EVE]
    elections = sorted(eve.loc[eve["model"] == "microsimulation", "election"].unique())
    if not elections:
        return "No election has been backtested on its eve.\n"
    scores = eve[eve["election"].isin(elections)].pivot(index=["model", "election"], columns="metric", values="value")
    ridings = scores.loc["microsimulation", "ridings"].sum()
    lines = _head(f"On the eve of {', '.join(elections)} ({ridings:,.0f} ridings)")
    for model, label in MODELS.items():
        if model in scores.index and len(rows := scores.loc[model]) == len(elections):
            lines.append(_row(label, rows))
    notes = [
        "Ours is a backtest: each forecast learns only from earlier elections, but the design was chosen with these "
        "elections in view. The swing rules get the same pooled polls and slates."
    ]
    if elections == PUBLISHED_ELECTIONS and not demo:
        lines.append(PUBLISHED)
        notes.append(PUBLISHED_NOTE)
    warning = ["DEMO: a generated country. None of these scores is real.", ""] * demo
    return "\n".join([*warning, *lines, "", " ".join(notes), ""])
