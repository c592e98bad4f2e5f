"""Charts of what forms are predicted to do."""

from collections.abc import Callable, Sequence

import plotly.graph_objects as go

from forcedchoice.assembly.curves import first_to_reach
from forcedchoice.assembly.options import CurveOptions
from forcedchoice.assembly.summary import Summary
from forcedchoice.charts import style
from forcedchoice.charts.banks import name_axis

SETTINGS = {
    "length": "Blocks",
    "gap": "Largest desirability gap",
    "mixed": "Share of mixed-keyed blocks",
    "categories": "Answer categories",
}


def reliability_by_trait(summary: Summary) -> go.Figure:
    reliability = summary.prediction.reliability
    bars = go.Bar(
        x=list(reliability.values()),
        y=style.labels(reliability),
        orientation="h",
        texttemplate="%{x:.2f}",
        textposition="outside",
        customdata=[summary.statements_per_trait[trait] for trait in reliability],
        hovertemplate="%{y}: %{x:.3f} from %{customdata} statements<extra></extra>",
    )
    return _by_trait([bars], list(reliability))


def compared_reliability(names: Sequence[str], summaries: Sequence[Summary]) -> go.Figure:
    traits = sorted({trait for summary in summaries for trait in summary.prediction.reliability})
    dots = [
        go.Scatter(
            x=[summary.prediction.reliability.get(trait) for trait in traits],
            y=style.labels(traits),
            mode="markers",
            marker=style.marker(index) | {"size": 12, "symbol": style.SYMBOLS[index % len(style.SYMBOLS)]},
            name=style.label(name),
            hovertemplate="%{fullData.name}<br>%{y}: %{x:.3f}<extra></extra>",
        )
        for index, (name, summary) in enumerate(zip(names, summaries, strict=True))
    ]
    lowest = min(summary.prediction.lowest_reliability for summary in summaries)
    return _by_trait(dots, traits, legend_rows=2).update_xaxes(range=[max(lowest - 0.1, 0), 1])


def _by_trait(traces: Sequence[object], traits: Sequence[str], legend_rows: int = 0) -> go.Figure:
    return style.figure(
        traces,
        x="Predicted reliability",
        height=style.height_for(len(traits) + legend_rows),
        xaxis_range=[0, 1.05],
        yaxis=name_axis(traits) | {"autorange": "reversed"},
    )


def ipsativity(summary: Summary) -> go.Figure:
    """The scores' mean correlation, between that of ipsative scores and the true one."""
    prediction = summary.prediction
    dots = go.Scatter(
        x=[prediction.true_correlation, prediction.score_correlation, prediction.ipsative_correlation],
        y=["True traits", "This form's scores", "Ipsative scores"],
        mode="markers+text",
        texttemplate="%{x:.2f}",
        textposition="top center",
        marker={"size": 14, "color": [style.MUTED, style.PRIMARY, style.SECONDARY]},
        hovertemplate="%{y}: %{x:.3f}<extra></extra>",
        cliponaxis=False,
    )
    return style.figure([dots], x="Mean correlation between traits", height=240, yaxis_range=[2.5, -0.7])


def decision_curve(
    options: CurveOptions, values: Sequence[float], summaries: Sequence[Summary | None]
) -> go.Figure:
    """Hollow points are forms for which a default rule had to give way."""
    symbols = [
        "circle-open" if each and each.recipe and each.recipe.eased else "circle" for each in summaries
    ]

    def line(
        name: str, colour: str, measure: Callable[[Summary], float | None], dash: str = "solid"
    ) -> go.Scatter:
        return go.Scatter(
            x=list(values),
            y=[summary and measure(summary) for summary in summaries],
            name=name,
            mode="lines+markers" if dash == "solid" else "lines",
            line={"color": colour, "width": 2, "dash": dash},
            marker={"symbol": symbols, "size": 8},
            hovertemplate="%{y:.3f}",
        )

    lines = [
        line("Mean reliability", style.PRIMARY, lambda each: each.prediction.mean_reliability),
        line("Weakest trait", style.SECONDARY, lambda each: each.prediction.lowest_reliability),
        line("Person-mean recovery", style.colour(2), lambda each: each.prediction.person_mean_recovery),
    ]
    if bounded := next((each for each in summaries if each and each.bound), None):
        lines.append(line(f"Upper bound on {bounded.attained[0]}", style.INK, lambda each: each.bound, "dot"))
    figure = style.figure(lines, x=SETTINGS[options.vary], y="Predicted", height=420, hovermode="x unified")
    if options.vary == "mixed":
        figure.update_xaxes(tickformat=".0%")
    if options.vary == "length":
        guide = {"color": style.MUTED, "width": 1, "dash": "dash"}
        figure.add_hline(options.target, line=guide, annotation_text="Target", annotation_position="top left")
        if (first := first_to_reach(summaries, options.target)) is not None:
            figure.add_vline(values[first], line=guide)
    return figure
