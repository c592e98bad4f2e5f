"""Charts of a fit's scores and parameters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from forcedchoice.arrays import Floats
from forcedchoice.charts import style
from forcedchoice.charts.banks import point_label, short_labels
from forcedchoice.diagnostics.comparison import Comparison
from forcedchoice.diagnostics.dashboard import Z_95, Dashboard, between_traits
from forcedchoice.diagnostics.sentences import GOOD_RELIABILITY
from forcedchoice.scores import Scores
from forcedchoice.thurstonian import Fit

CLOUD = {"color": style.PRIMARY, "size": 6, "opacity": 0.45}
FAINT = {"color": "rgba(102, 112, 133, 0.35)", "width": 1}


def guide(made: go.Figure, x: float, text: str, colour: str = style.MUTED) -> go.Figure:
    """A labelled upright line to read the chart against."""
    made.add_shape(
        type="line",
        x0=x,
        x1=x,
        y0=0,
        y1=1,
        yref="paper",
        line={"color": colour, "dash": "dash", "width": 1.5},
    )
    return made.add_annotation(
        x=x, y=1, yref="paper", yanchor="bottom", text=text, showarrow=False, font_color=colour
    )


def by_row(traces: Sequence[Any], names: Sequence[str], x: str, **layout: Any) -> go.Figure:
    """A row for each name, from the top. Traces give the row's number as y."""
    axis = {
        "tickvals": list(range(len(names))),
        "ticktext": short_labels(names),
        "range": (len(names) - 0.4, -0.6),
        "showgrid": False,
        "zeroline": False,
    }
    return style.figure(traces, x, "", _height(len(names)), yaxis=axis, **layout)


def _height(rows: int) -> int:
    return max(style.height_for(rows), 240 if rows < 3 else 340)


def trait_bars(
    traits: Sequence[str], values: Floats, name: str, colour: str = style.PRIMARY, digits: int = 2
) -> go.Bar:
    return go.Bar(
        x=values,
        y=list(range(len(traits))),
        customdata=style.labels(traits),
        name=name,
        orientation="h",
        marker_color=colour,
        texttemplate=f"%{{x:.{digits}f}}",
        insidetextanchor="start",
        textangle=0,
        constraintext="none",
        hovertemplate="%{customdata}: %{x:.3f}",
    )


def _trait_marks(traits: Sequence[str], values: Floats, name: str) -> go.Scatter:
    return go.Scatter(
        x=values,
        y=list(range(len(traits))),
        customdata=style.labels(traits),
        name=name,
        mode="markers",
        marker=style.marker(1) | {"symbol": "diamond", "size": 12},
        hovertemplate="%{customdata}: %{x:.3f}",
    )


def reliability(board: Dashboard) -> go.Figure:
    traces = [trait_bars(board.traits, board.reliabilities, "Reported")]
    if board.truth:
        traces.append(_trait_marks(board.traits, board.truth.reliabilities, "True"))
    made = by_row(traces, board.traits, "Reliability", xaxis_range=(0, 1))
    return guide(made, GOOD_RELIABILITY, f"{GOOD_RELIABILITY:.2f}")


def standard_errors(board: Dashboard) -> go.Figure:
    """With more traits than colours, only the most and least precise stand out."""
    ends = [int(board.typical_errors.argmin()), int(board.typical_errors.argmax())]
    many = len(board.traits) > len(style.COLOURS)
    traces = [
        go.Scatter(
            x=board.curve_scores[:, index],
            y=board.curve_errors[:, index],
            name=style.label(trait),
            mode="lines",
            line=style.line(index) if not many else style.line(ends.index(index)) if index in ends else FAINT,
            showlegend=not many or index in ends,
            hovertemplate="Score %{x:.1f}: standard error %{y:.2f}",
        )
        for index, trait in enumerate(board.traits)
    ]
    span = max(board.curve_errors.min() - 0.1, 0), board.curve_errors.max() + 0.05
    height = _height(len(board.traits))
    return style.figure(
        traces, "Score (SD)", "Standard error", height, yaxis_range=span, xaxis_zeroline=False
    )


def intercorrelations(board: Dashboard) -> go.Figure:
    rows = {
        **({"True scores": board.truth.correlations} if board.truth else {}),
        "Traits, estimated": board.correlations,
        "Model scores": board.score_correlations,
        "Classical scores": board.classical_correlations,
    }
    names = style.labels(board.traits)
    pairs = [
        f"{names[one]} with {names[other]}"
        for one, other in zip(*np.triu_indices(len(names), 1), strict=True)
    ]
    values = np.array([between_traits(matrix) for matrix in rows.values()])
    dots = go.Scatter(
        x=values.ravel().round(3),
        y=(np.arange(len(rows))[:, None] + _scatter(len(pairs), 0.25)).ravel().round(2),
        text=pairs * len(rows),
        name="A pair of traits",
        mode="markers",
        marker=CLOUD | {"size": 7 if len(pairs) < 50 else 4},
        hovertemplate="%{text}: %{x:.2f}<extra></extra>",
    )
    means = _trait_marks(list(rows), values.mean(axis=1), "Mean")
    reach = min(max(np.nanmax(np.abs(values)), -board.ipsative_correlation) + 0.1, 1.1)
    made = by_row([dots, means], list(rows), "Correlation", xaxis_range=(-reach, reach), legend_y=1.1)
    return guide(made, board.ipsative_correlation, "Ipsative: −1/(T − 1)", style.WARNING)


def recovery(board: Dashboard) -> go.Figure:
    """Respondents in order of their mean score. The taller the band, the less that order means."""
    levels = board.scores.mean(axis=1)
    order = np.argsort(levels)
    places, levels, margins = (
        np.linspace(0, 100, len(order)).round(1),
        levels[order],
        Z_95 * board.level_errors[order],
    )
    band = go.Scatter(
        x=np.concatenate([places, places[::-1]]),
        y=np.concatenate([levels + margins, (levels - margins)[::-1]]).round(3),
        name="95% interval",
        mode="none",
        fill="toself",
        fillcolor=style.BAND,
        hoverinfo="skip",
    )
    hover = "%{y:.2f}"
    traces = [
        band,
        go.Scatter(
            x=places, y=levels, name="Mean score", mode="lines", line=style.line(0), hovertemplate=hover
        ),
    ]
    if board.truth:
        marker = CLOUD | {"color": style.SECONDARY, "size": 4}
        true = board.truth.levels[order]
        traces.insert(
            1,
            go.Scatter(
                x=places, y=true, name="True level", mode="markers", marker=marker, hovertemplate=hover
            ),
        )
    return style.figure(
        traces,
        "Respondents, from lowest to highest",
        "Mean across traits (SD)",
        340,
        xaxis_ticksuffix="%",
        xaxis_range=(0, 100),
    )


def classical(board: Dashboard, trait: int) -> go.Figure:
    points = go.Scatter(
        x=board.classical[:, trait],
        y=board.scores[:, trait],
        mode="markers",
        marker=CLOUD,
        hovertemplate="%{x:.1f} points, score %{y:.2f}<extra></extra>",
    )
    return style.figure([points], "Classical score (points)", "Model score (SD)", 380)


def loadings(fit: Fit) -> go.Figure:
    columns, traits = fit.item_columns(), fit.form.traits
    values, errors, flags = (np.asarray(columns[name]) for name in ("loading", "loading_se", "flag"))
    first_use = {
        item: at for at, item in reversed(list(enumerate(columns["item"]))) if np.isfinite(values[at])
    }
    rows = np.array([traits.index(trait) for trait in columns["trait"]]) + _scatter(len(values), 0.3)
    traces = []
    for name, colour, flagged in (
        ("Statement", style.PRIMARY, False),
        ("Contradicts its key", style.WARNING, True),
    ):
        if own := [at for at in first_use.values() if bool(flags[at]) == flagged]:
            traces.append(
                go.Scatter(
                    x=values[own],
                    y=rows[own].round(2),
                    text=[point_label(columns["item"][at], columns["text"][at]) for at in own],
                    customdata=errors[own],
                    name=name,
                    mode="markers",
                    marker=style.marker(0) | {"color": colour},
                    hovertemplate="%{text}<br>Loading %{x:.2f} (SE %{customdata:.2f})<extra></extra>",
                )
            )
    made = by_row(traces, traits, "Standardised loading", xaxis_range=(-1, 1))
    between_rows = {"tick0": 0.5, "dtick": 1, "showgrid": True, "gridcolor": style.GRID}
    return made.update_yaxes(minor=between_rows)


def locations(fit: Fit) -> go.Figure:
    """The thresholds of a form of pairs, and otherwise the intercepts."""
    columns = fit.item_columns()
    blocks, positions = np.array(style.labels(columns["block"])), np.asarray(columns["position"])
    if fit.form.all_pairs:
        count = fit.key.categories - 1
        series = {f"{k} | {k + 1}": (f"threshold_{k}", positions == 1) for k in range(1, count + 1)}
    else:
        series = {f"Position {k}": ("intercept", positions == k) for k in range(1, positions.max() + 1)}
    traces = [
        go.Scatter(
            x=blocks[rows].tolist(),
            y=np.asarray(columns[column])[rows],
            name=name,
            mode="markers",
            marker=style.marker(index) | {"size": 7},
            hovertemplate="%{x}: %{y:.2f}",
        )
        for index, (name, (column, rows)) in enumerate(series.items())
    ]
    y = "Threshold" if fit.form.all_pairs else "Intercept"
    return style.figure(traces, "Block", y, 340, xaxis_type="category", xaxis_showgrid=False)


def profile(scores: Scores, row: int, true_scores: Floats | None = None) -> go.Figure:
    values, margins = scores.values[row], Z_95 * scores.errors[row]
    marks = _trait_marks(scores.traits, values, "Score, with its 95% interval").update(
        marker=style.marker(0) | {"size": 12},
        error_x={"array": margins, "color": "rgba(47, 84, 201, 0.35)", "thickness": 6, "width": 0},
    )
    traces = [marks] if true_scores is None else [marks, _trait_marks(scores.traits, true_scores, "True")]
    reach = max(3.0, float(np.max(np.abs(values) + margins)) + 0.1)
    return by_row(traces, scores.traits, "Score (SD from the mean)", xaxis_range=(-reach, reach))


def compared_reliability(comparison: Comparison) -> go.Figure:
    traits, (this, other) = comparison.traits, comparison.reliabilities
    traces = [trait_bars(traits, this, "This fit"), _trait_marks(traits, other, "The other")]
    return by_row(traces, traits, "Reliability", xaxis_range=(0, 1))


def compared(values: Floats, what: str, names: Sequence[str] | None = None) -> go.Figure:
    """`values` is (2, points): this fit's and the other's, drawn against the line where they are equal."""
    points = go.Scatter(
        x=values[1].round(3),
        y=values[0].round(3),
        hovertext=names and style.labels(names),
        mode="markers",
        marker=CLOUD,
        hoverinfo="x+y+text",
    )
    low, high = values.min(), values.max()
    made = style.figure([points], f"{what} in the other fit", f"{what} in this fit", 380)
    return made.add_shape(
        type="line", x0=low, y0=low, x1=high, y1=high, line={"color": style.MUTED, "width": 1}
    )


def _scatter(count: int, reach: float) -> Floats:
    """Offsets within a row that keep neighbours apart: multiples of the golden ratio."""
    return np.asarray(((np.arange(count) * 0.618 + 0.5) % 1 - 0.5) * 2 * reach)
