"""Charts of a bank and of its desirability ratings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from forcedchoice.arrays import Floats
from forcedchoice.bank import Bank
from forcedchoice.charts import style
from forcedchoice.desirability import Desirability

MOST_POINTS = 3000
MOST_TRAITS_WITH_NUMBERS = 12
NAME_WIDTH = 28
NAME_WIDTH_ON_MAPS = 18


def thinned(count: int) -> slice:
    """Every n-th point of a cloud too dense for a browser to draw."""
    return slice(None, None, -(-count // MOST_POINTS) or 1)


def point_label(item: str, text: str) -> str:
    return f"<b>{style.label(item)}</b><br>{style.label(text, 50)}"


def short_labels(names: Sequence[str], width: int = NAME_WIDTH) -> list[str]:
    """For an axis, where a long name would leave the chart no room."""
    return style.labels(name if len(name) <= width else f"{name[: width - 1]}…" for name in names)


def name_axis(names: Sequence[str], width: int = NAME_WIDTH) -> dict[str, Any]:
    """Traces give the whole labels, so that two names with the same beginning stay apart."""
    return {"type": "category", "tickvals": style.labels(names), "ticktext": short_labels(names, width)}


def loading_against_desirability(bank: Bank) -> go.Figure | None:
    """None if no statement has both."""
    shown = [one for one in bank.statements if one.loading is not None and one.desirability is not None]
    if not shown:
        return None
    traces = []
    for index, trait in enumerate(bank.traits):
        own = [one for one in shown if one.trait == trait][thinned(len(shown))]
        traces.append(
            go.Scatter(
                x=[one.desirability for one in own],
                y=[one.loading for one in own],
                text=[point_label(one.item, one.text) for one in own],
                name=style.label(trait),
                mode="markers",
                marker=style.marker(index),
                hovertemplate="%{text}<br>Loading %{y:.2f}, desirability %{x:.2f}",
            )
        )
    legend = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top"}
    return style.figure(
        traces, "Desirability", "Loading", 460, yaxis_range=(-1, 1), showlegend=True, legend=legend
    )


def correlation_map(traits: Sequence[str], matrix: Floats, errors: Floats | None = None) -> go.Figure:
    names = style.labels(traits)
    error = "" if errors is None else ", SE %{customdata:.3f}"
    cells = go.Heatmap(
        x=names,
        y=names,
        z=np.where(np.eye(len(traits)), np.nan, matrix).round(3),
        zmin=-1,
        zmax=1,
        colorscale=style.DIVERGING,
        colorbar={"thickness": 12, "outlinewidth": 0},
        xgap=2,
        ygap=2,
        hoverongaps=False,
        texttemplate="%{z:.2f}" if len(traits) <= MOST_TRAITS_WITH_NUMBERS else None,
        customdata=errors,
        hovertemplate="%{y} with %{x}: %{z:.2f}" + error + "<extra></extra>",
    )
    axis = name_axis(traits, NAME_WIDTH_ON_MAPS) | {"showgrid": False}
    height = max(360, style.height_for(len(traits)))
    return style.figure([cells], height=height, xaxis=axis, yaxis=axis | {"autorange": "reversed"})


def spread_against_mean(summary: Desirability, texts: Sequence[str], categories: int) -> go.Figure:
    shown = thinned(len(texts))
    points = go.Scatter(
        x=summary.means[shown],
        y=summary.spreads[shown],
        text=list(map(point_label, summary.items[shown], texts[shown])),
        mode="markers",
        marker=style.marker(0),
        hovertemplate="%{text}<br>Mean %{x:.2f}, SD %{y:.2f}<extra></extra>",
    )
    return style.figure(
        [points],
        "Mean rating",
        "Standard deviation",
        xaxis_range=(0.8, categories + 0.2),
        yaxis_rangemode="tozero",
    )
