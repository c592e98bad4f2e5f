"""Charts of the checks on a fit: the model, the blocks, the respondents and Stan's chains."""

from itertools import combinations

import numpy as np
import plotly.graph_objects as go
from scipy.special import ndtr

from forcedchoice.arrays import Floats
from forcedchoice.charts import style
from forcedchoice.charts.fits import by_row, guide, trait_bars
from forcedchoice.diagnostics.answers import GROUPS, POSITIONS, BlockAnswers
from forcedchoice.diagnostics.associations import Associations
from forcedchoice.diagnostics.dashboard import PERSON_FIT_EDGES, Z_95, Dashboard
from forcedchoice.diagnostics.person_fit import MISFIT_BELOW
from forcedchoice.diagnostics.result import Findings
from forcedchoice.form import Form
from forcedchoice.stan.report import SamplingReport, Trace

MOST_ORDERS = 24
TRAITS_SHOWN = 6


def residuals(found: Associations) -> go.Figure:
    return _against_normal(found.edges, found.counts, found.noise, "Residual correlation", "Residuals")


def person_fit(board: Dashboard) -> go.Figure:
    made = _against_normal(PERSON_FIT_EDGES, board.person_fit_counts, 1, "Person fit", "Respondents")
    return guide(
        made.update_layout(legend_x=1, legend_xanchor="right"), MISFIT_BELOW, "Flagged below", style.WARNING
    )


def _against_normal(edges: Floats, counts: Floats, sd: float, x: str, y: str) -> go.Figure:
    centres, by_chance = (edges[1:] + edges[:-1]) / 2, np.diff(ndtr(edges / sd)) * counts.sum()
    traces = [
        go.Bar(x=centres, y=counts, name="Observed", marker_color=style.PRIMARY, hovertemplate="%{y:,}"),
        go.Scatter(
            x=centres,
            y=by_chance,
            name="By chance alone",
            mode="lines",
            line=style.line(1) | {"shape": "spline"},
            hovertemplate="%{y:,.1f}",
        ),
    ]
    return style.figure(traces, x, y, 320, bargap=0.12, barcornerradius=0)


def block_residuals(found: Associations, form: Form) -> go.Figure:
    made = _by_block(form, found.by_block, [bool(others) for others in found.partners], "Block SRMSR")
    noise = {"color": style.SECONDARY, "width": 2}
    return made.add_shape(type="line", x0=0, x1=1, xref="paper", y0=found.noise, y1=found.noise, line=noise)


def contributions(findings: Findings, form: Form) -> go.Figure:
    lost, flagged = (
        findings.contributions.mean(axis=1),
        [bool(each and each.misfits) for each in findings.blocks],
    )
    made = _by_block(form, lost, flagged, "Mean reliability lost without it")
    return made.update_xaxes(categoryorder="total descending")


def _by_block(form: Form, values: Floats, flagged: list[bool], y: str) -> go.Figure:
    bars = go.Bar(
        x=style.labels(block.name for block in form.blocks),
        y=values,
        marker_color=[style.WARNING if flag else style.PRIMARY for flag in flagged],
        hovertemplate="%{x}: %{y:.4f}<extra></extra>",
    )
    return style.figure([bars], "Block", y, 320, xaxis_type="category", barcornerradius=0)


def contribution(findings: Findings, form: Form, block: int) -> go.Figure:
    order = np.argsort(-findings.contributions[block])[:TRAITS_SHOWN]
    traits = [form.traits[trait] for trait in order]
    bars = trait_bars(traits, findings.contributions[block, order], "", digits=3)
    return by_row([bars], traits, "Reliability lost without this block").update_layout(height=260)


def answer_shares(answers: BlockAnswers, ranked: bool) -> go.Figure:
    labels = style.labels(answers.labels[:MOST_ORDERS])
    hover = "%{x}: %{y:.1%}"
    marker = style.marker(1) | {"symbol": "diamond", "size": 11}
    traces = [
        go.Bar(
            x=labels,
            y=answers.observed[:MOST_ORDERS],
            name="Observed",
            marker_color=style.PRIMARY,
            hovertemplate=hover,
        ),
        go.Scatter(
            x=labels,
            y=answers.expected[:MOST_ORDERS],
            name="Expected",
            mode="markers",
            marker=marker,
            hovertemplate=hover,
        ),
    ]
    x = "Order, most like me first" if ranked else f"Answer, from A (1) to B ({len(labels)})"
    return style.figure(traces, x, "Share of answers", 360, xaxis_type="category", yaxis_tickformat=".0%")


def answer_curves(answers: BlockAnswers, size: int) -> go.Figure:
    groups = ["Lowest", *map(str, range(2, GROUPS)), "Highest"]
    traces = []
    for index, (first, second) in enumerate(combinations(POSITIONS[:size], 2)):
        name = f"{second} over {first}"
        shared = {"x": groups, "name": name, "legendgroup": name}
        margins = {"array": Z_95 * answers.curve_errors[index], "thickness": 1, "width": 0}
        traces += [
            go.Scatter(
                y=answers.expected_curves[index],
                mode="lines",
                line=style.line(index),
                showlegend=False,
                hovertemplate="Expected %{y:.0%}",
                **shared,
            ),
            go.Scatter(
                y=answers.observed_curves[index],
                mode="markers",
                marker=style.marker(index),
                error_y=margins,
                hovertemplate="Observed %{y:.0%}",
                **shared,
            ),
        ]
    x = "Fifths of the respondents, by what the other blocks predict"
    axis = {"range": (-0.02, 1.02), "tickformat": ".0%"}
    return style.figure(traces, x, "Preference", 360, xaxis_type="category", yaxis=axis, showlegend=True)


def trace(report: SamplingReport, shown: Trace) -> go.Figure:
    lines = [
        go.Scatter(
            x=report.trace_draws,
            y=chain,
            name=f"Chain {index + 1}",
            mode="lines",
            line=style.line(index) | {"width": 1},
            opacity=0.75,
        )
        for index, chain in enumerate(shown.chains)
    ]
    return style.figure(lines, "Draw", "", 260, yaxis_zeroline=False)
