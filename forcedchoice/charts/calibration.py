"""Charts of a calibration and of an exploratory factor analysis."""

import numpy as np
import plotly.graph_objects as go

from forcedchoice.calibration.exploration import Exploration
from forcedchoice.calibration.result import Calibration
from forcedchoice.charts import style
from forcedchoice.charts.banks import point_label, short_labels

# Enough to see the elbow, however many factors were extracted.
EIGENVALUES_BEYOND = 10


def loadings_by_trait(calibration: Calibration) -> go.Figure:
    """A row for each trait, its statements spread a little so that equal loadings do not hide each other."""
    traits, rows = calibration.traits, calibration.statements
    golden = np.arange(len(rows)) * 0.618 % 1
    places = np.array([traits.index(row.trait) for row in rows]) + (golden - 0.5) * 0.45
    traces = []
    for name, flagged, marker in (
        ("Sound", False, style.marker(0)),
        ("Flagged", True, style.marker(0) | {"color": style.WARNING, "symbol": "diamond", "size": 10}),
    ):
        own = [at for at, row in enumerate(rows) if bool(row.flags) == flagged]
        traces.append(
            go.Scatter(
                x=[rows[at].loading for at in own],
                y=places[own],
                text=[point_label(rows[at].item, rows[at].text) for at in own],
                customdata=[rows[at].loading_se for at in own],
                name=name,
                mode="markers",
                marker=marker,
                hovertemplate="%{text}<br>Loading %{x:.2f}, SE %{customdata:.3f}<extra></extra>",
            )
        )
    figure = style.figure(
        traces,
        "Loading",
        height=max(360, style.height_for(len(traits))),
        showlegend=True,
        xaxis_range=(-1, 1),
        yaxis={
            "tickvals": list(range(len(traits))),
            "ticktext": short_labels(traits),
            "range": (len(traits) - 0.5, -0.5),
            "zeroline": False,
        },
    )
    weak = calibration.options.min_loading
    return figure.add_vrect(-weak, weak, fillcolor=style.GRID, opacity=0.6, line_width=0, layer="below")


def scree(exploration: Exploration) -> go.Figure:
    shown = max(len(exploration.factors), exploration.suggested_factors) + EIGENVALUES_BEYOND
    numbers = np.arange(1, len(exploration.eigenvalues) + 1)[:shown]
    hover = "Factor %{x}: %{y:.2f}"
    traces = [
        go.Scatter(
            x=numbers,
            y=exploration.eigenvalues[:shown],
            name="Your answers",
            mode="lines+markers",
            line=style.line(0),
            marker=style.marker(0),
            hovertemplate=hover,
        ),
        go.Scatter(
            x=numbers,
            y=exploration.chance_eigenvalues[:shown],
            name="Shuffled answers",
            mode="lines",
            line=style.line(1) | {"dash": "dash"},
            hovertemplate=hover,
        ),
    ]
    height = max(360, style.height_for(len(exploration.factors)))
    return style.figure(traces, "Factor", "Eigenvalue", height, yaxis_rangemode="tozero")
