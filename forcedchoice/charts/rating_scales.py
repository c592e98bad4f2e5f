"""Charts of the graded response model and of multi-rater data."""

import numpy as np
import plotly.graph_objects as go

from forcedchoice.charts import style
from forcedchoice.dfit.report import Raters, Scale
from forcedchoice.graded.items import Items

THETAS = np.linspace(-4, 4, 81)
EIGENVALUES_SHOWN = 12


def _items(scale: Scale) -> Items:
    return Items.from_table(scale.parameters.values[:, 0], scale.parameters.values[:, 1:])


def category_curves(scale: Scale, item: int) -> go.Figure:
    chances = _items(scale).probabilities(THETAS)[item].round(3)
    traces = [
        go.Scatter(x=THETAS, y=chances[category], name=name, mode="lines", line=style.line(category))
        for category, name in enumerate(scale.labels[item])
    ]
    legend = {"itemwidth": 30, "font": {"size": 11}}
    return style.figure(traces, "Trait (SDs)", "Probability", 250, yaxis_range=[0, 1.02], legend=legend)


def information(scale: Scale) -> go.Figure:
    total = _items(scale).information(THETAS).sum(axis=0)
    trace = go.Scatter(
        x=THETAS,
        y=total,
        customdata=(1 + total) ** -0.5,
        hovertemplate="At %{x:.1f}: information %{y:.1f}, standard error %{customdata:.2f}<extra></extra>",
        mode="lines",
        line=style.line(0),
        fill="tozeroy",
        fillcolor=style.BAND,
    )
    return style.figure([trace], "Trait (SDs)", "Information", 300)


def scree(scale: Scale) -> go.Figure:
    values = scale.eigenvalues[:EIGENVALUES_SHOWN]
    trace = go.Bar(
        x=np.arange(len(values)) + 1, y=values, marker_color=style.PRIMARY, yhoverformat=".2f", name=""
    )
    return style.figure([trace], "Component", "Eigenvalue", 300, xaxis_dtick=1)


def item_intraclass(scale: Scale, raters: Raters) -> go.Figure:
    names = style.labels(scale.parameters.items)
    trace = go.Bar(
        x=names, y=raters.item_intraclass.tolist(), marker_color=style.PRIMARY, yhoverformat=".3f", name=""
    )
    return style.figure([trace], y="ICC(1)", height=320, xaxis_type="category")


def one_against_all(raters: Raters) -> go.Figure:
    traces = []
    for index, length in enumerate(sorted({cell.length for cell in raters.cells})):
        own = [cell for cell in raters.cells if cell.length == length]
        traces.append(
            go.Scatter(
                x=[cell.size for cell in own],
                y=[cell.mean_ncdif for cell in own],
                name=f"{length} items",
                mode="lines+markers",
                line=style.line(index),
                marker=style.marker(index),
                yhoverformat=".4f",
            )
        )
    return style.figure(
        traces, "Ratings in each sample", "Mean NCDIF", 320, yaxis_rangemode="tozero", showlegend=True
    )
