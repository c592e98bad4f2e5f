"""Charts of DFIT comparisons, of honest against faking, and of scores in use."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from forcedchoice.charts import style
from forcedchoice.dfit.report import GRID, Conditions, Contrast, Curves, Estimate, Impact, Unit
from forcedchoice.diagnostics.dashboard import Z_95

VERDICTS = {"No DIF": "#aab2c3", "Detectable": style.PRIMARY, "Large enough to matter": style.WARNING}
LEGEND_WIDTH = 28


def _verdict(unit: Unit) -> str:
    return list(VERDICTS)[unit.flagged + unit.matters]


def ncdif_against_cutoffs(contrast: Contrast) -> go.Figure:
    names = style.labels(unit.name for unit in contrast.units)
    traces = []
    for verdict, colour in VERDICTS.items():
        if own := [unit for unit in contrast.units if _verdict(unit) == verdict]:
            x, y = style.labels(unit.name for unit in own), [unit.ncdif for unit in own]
            traces.append(go.Bar(x=x, y=y, name=verdict, marker_color=colour, yhoverformat=".4f"))
    cutoffs = {"Fixed cutoff": ([unit.fixed_cutoff for unit in contrast.units], "circle", "white")}
    if contrast.replicated:
        cutoffs["Replication cutoff"] = [unit.cutoff for unit in contrast.units], "diamond", style.INK
    for name, (values, symbol, colour) in reversed(cutoffs.items()):
        marker = {"symbol": symbol, "color": colour, "size": 6, "line": {"color": style.INK, "width": 1}}
        traces.append(
            go.Scatter(x=names, y=values, name=name, mode="markers", marker=marker, yhoverformat=".4f")
        )
    axis = {"type": "category", "categoryorder": "array", "categoryarray": names}
    return style.figure(traces, y="NCDIF", barmode="overlay", xaxis=axis)


def expected_scores(contrast: Contrast, curves: Curves, axis: str, height: int = 360) -> go.Figure:
    density = go.Scatter(
        x=GRID,
        y=curves.density,
        name="Focal density",
        yaxis="y2",
        fill="tozeroy",
        fillcolor="rgba(224, 138, 0, 0.14)",
        mode="none",
        hoverinfo="skip",
        showlegend=False,
    )
    lines = [
        go.Scatter(x=GRID, y=values, name=style.label(name[:LEGEND_WIDTH]), mode="lines", line=line)
        for name, values, line in (
            (contrast.reference, curves.reference, style.line(0)),
            (contrast.focal, curves.focal, style.line(1) | {"dash": "dash"}),
        )
    ]
    behind = {"overlaying": "y", "visible": False, "range": [0, 2.5 * float(curves.density.max())]}
    title = f"{style.label(axis)} (reference SDs)"
    return style.figure(
        [density, *lines], title, "Expected score", height, yaxis2=behind, hovermode="x unified"
    )


def score_shifts(conditions: Conditions) -> go.Figure:
    estimates = [
        Estimate(
            value=each.shift,
            low=each.shift - Z_95 * each.shift_error,
            high=each.shift + Z_95 * each.shift_error,
        )
        for each in conditions.traits
    ]
    rows = [("", trait.name, estimate) for trait, estimate in zip(conditions.traits, estimates, strict=True)]
    return _intervals(rows, "Shift under faking (honest SDs)", 0)


def dif_against_gap(contrast: Contrast, conditions: Conditions) -> go.Figure:
    verdicts, traces = np.array([_verdict(unit) for unit in contrast.units]), []
    for verdict, colour in VERDICTS.items():
        own = np.flatnonzero(verdicts == verdict)
        traces.append(
            go.Scatter(
                x=conditions.gaps[own].tolist(),
                y=[contrast.units[block].ncdif for block in own],
                text=style.labels(contrast.units[block].name for block in own),
                name=verdict,
                mode="markers",
                marker=style.marker(0) | {"color": colour},
            )
        )
    return style.figure(traces, "Desirability gap", "NCDIF")


def impact_ratios(impact: Impact) -> go.Figure:
    rows = [(each.group, each.score, each.ratio) for each in impact.groups]
    return _intervals(rows, "Selection rate over the reference group's", 0.8)


def validities(impact: Impact) -> go.Figure:
    return _intervals(
        [(each.criterion, each.score, each.correlation) for each in impact.validities], "Correlation", 0
    )


def _intervals(rows: Sequence[tuple[str, str, Estimate]], title: str, mark: float) -> go.Figure:
    """Each row is a series, a name and its estimate."""
    traces = []
    for index, series in enumerate(dict.fromkeys(series for series, _, _ in rows)):
        own = [(name, estimate) for each, name, estimate in rows if each == series]
        value, low, high = np.array([(e.value, e.low, e.high) for _, e in own], dtype=float).T
        traces.append(
            go.Scatter(
                x=value.tolist(),
                y=style.labels((name for name, _ in own), 30),
                error_x={"array": (high - value).tolist(), "arrayminus": (value - low).tolist(), "width": 0},
                name=style.label(series),
                showlegend=bool(series),
                mode="markers",
                marker=style.marker(index),
                orientation="h",
                xhoverformat=".2f",
            )
        )
    axis = {"type": "category", "autorange": "reversed"}
    height = max(360, style.height_for(len(rows) * 2 // 3))
    figure = style.figure(traces, title, height=height, yaxis=axis, scattermode="group", scattergap=0.5)
    return figure.add_vline(mark, line={"color": style.MUTED, "dash": "dot", "width": 1})
