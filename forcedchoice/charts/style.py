"""One look for every chart.

Labels interpret HTML and hover templates interpret `%{...}`, so pass every user's text through `label`.
"""

import html
import textwrap
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

INK = "#1b2437"
MUTED = "#667085"
GRID = "#e9ecf2"
PRIMARY = "#2f54c9"
SECONDARY = "#e08a00"  # told from PRIMARY with any colour vision
WARNING = "#c2410c"
BAND = "rgba(47, 84, 201, 0.13)"  # intervals and areas around a PRIMARY line

# After Okabe and Ito's and Paul Tol's colour-blind-safe sets. With dashes and symbols they tell 32 apart.
COLOURS = (PRIMARY, SECONDARY, "#009e73", "#cc79a7", "#56b4e9", "#882255", "#999933", "#4b5563")
DASHES = ("solid", "dash", "dot", "dashdot")
SYMBOLS = ("circle", "diamond", "square", "triangle-up")

DIVERGING = ((0, "#b35806"), (0.25, "#f3bd7e"), (0.5, "#f8f8f8"), (0.75, "#9db1ee"), (1, "#203c9b"))

_AXIS = {
    "automargin": True,
    "gridcolor": GRID,
    "linecolor": GRID,
    "zerolinecolor": "#c9cfdb",
    "tickfont": {"color": MUTED},
    "ticklabelstandoff": 6,
    "title": {"font": {"size": 13, "color": MUTED}, "standoff": 10},
}
_TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "Inter, system-ui, sans-serif", "size": 12, "color": INK},
        "colorway": COLOURS,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 8, "r": 16, "t": 24, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "bordercolor": "#c9cfdb", "font": {"color": INK}, "align": "left"},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "barcornerradius": 3,
        "bargap": 0.3,
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)


def figure(traces: Iterable[Any], x: str = "", y: str = "", height: int = 360, **layout: Any) -> go.Figure:
    """A figure in the house style, with axis titles `x` and `y`.

    Give an axis of names `xaxis_type="category"`, or a trait named 1 is read as a number.
    """
    made = go.Figure(list(traces), {"template": _TEMPLATE, "height": height})
    return made.update_layout(xaxis_title_text=x or None, yaxis_title_text=y or None, **layout)


def label(text: str, wrap: int | None = None) -> str:
    """A user's text, to be shown as it is, broken into lines of `wrap` characters."""
    lines = textwrap.wrap(text, wrap) if wrap else [text]
    return "<br>".join(html.escape(line, quote=False).replace("%{", "&#37;{") for line in lines)


def labels(texts: Iterable[str], wrap: int | None = None) -> list[str]:
    return [label(text, wrap) for text in texts]


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def line(index: int) -> dict[str, Any]:
    """The line of the trait at that index."""
    return {"color": colour(index), "dash": DASHES[index // len(COLOURS) % len(DASHES)], "width": 2}


def marker(index: int) -> dict[str, Any]:
    """The marker of the trait at that index."""
    symbol = SYMBOLS[index // len(COLOURS) % len(SYMBOLS)]
    return {"color": colour(index), "symbol": symbol, "size": 8, "line": {"color": "white", "width": 0.7}}


def height_for(rows: int) -> int:
    """The height of a chart with a row for each trait, so that no name is left out."""
    return max(240, 110 + 24 * rows)
