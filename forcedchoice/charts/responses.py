"""How a form was answered."""

from itertools import zip_longest

import plotly.graph_objects as go

from forcedchoice.charts import style
from forcedchoice.tables.tallies import Tally


def answer_distribution(tally: Tally, graded: bool) -> go.Figure:
    totals = [sum(counts) for counts in zip_longest(*(block.counts for block in tally.blocks), fillvalue=0)]
    names = [str(number) for number in range(1, len(totals) + 1)]
    if graded:
        names[0] += "<br>first fits"
        names[-1] += "<br>second fits"
    bars = go.Bar(
        x=names,
        y=[total / max(sum(totals), 1) for total in totals],
        customdata=totals,
        marker_color=style.PRIMARY,
        texttemplate="%{y:.0%}",
        textposition="outside",
        cliponaxis=False,
        hovertemplate="%{customdata:,} answers<extra></extra>",
    )
    x = "Category" if graded else "Position of the statement ranked first"
    return style.figure([bars], x, "Share of answers", 300, xaxis_type="category", yaxis_tickformat=".0%")


def skipped_by_block(tally: Tally) -> go.Figure:
    skipped = [tally.respondents - block.answered for block in tally.blocks]
    shares = [count / tally.respondents for count in skipped]
    bars = go.Bar(
        x=style.labels(block.block for block in tally.blocks),
        y=shares,
        customdata=skipped,
        marker_color=style.SECONDARY,
        hovertemplate="Block %{x}: skipped by %{customdata:,}<extra></extra>",
    )
    axis = {"tickformat": ".0%", "range": [0, max(0.05, 1.1 * max(shares))]}
    return style.figure([bars], "Block", "Skipped by", 300, xaxis_type="category", yaxis=axis)
