"""Writes small pages in Wikipedia's markup."""

import datetime as dt

HEADINGS = ["Polling firm", "Last date of polling", "Link", "LPC", "CPC", "NDP", "BQ", "Sample size", "Lead"]


def row(*cells, tag="td"):
    """A cell that starts with `<td` or `<th` is taken as it is."""
    texts = map(str, cells)
    return "<tr>" + "".join(c if c.startswith(("<td", "<th")) else f"<{tag}>{c}</{tag}>" for c in texts) + "</tr>"


def poll(firm="Firm A", date="March 2, 2026", shares=(42, 36, 12, 7), sample="1,500"):
    return row(firm, date, "HTML", *shares, sample, 6)


def daily_polls(count):
    days = (dt.date(2026, 1, 1) + dt.timedelta(day) for day in range(count))
    return [poll(date=f"{day:%B} {day.day}, {day.year}", shares=(40 + day.day % 3, 36, 12, 7)) for day in days]


def table(*rows, headings=HEADINGS):
    return f'<table class="wikitable"><tbody>{row(*headings, tag="th")}{"".join(rows)}</tbody></table>'


def heading(text, level=2):
    return f'<div class="mw-heading"><h{level}>{text}</h{level}></div>'


def page(*parts, revision=100):
    script = f'<script>RLCONF={{"wgRevisionId":{revision},"wgArticleId":7}}</script>'
    return f"<!DOCTYPE html><html><head>{script}</head><body>{''.join(parts)}</body></html>"


def national(*rows, revision=100, headings=HEADINGS):
    return page(heading("National polls"), table(*rows, headings=headings), revision=revision)
