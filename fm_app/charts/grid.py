"""A labelled grid of numbers, such as predictions for every user and film."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fm_app.charts import base, palette
from fm_app.charts.waterfall import plain


def outline(row: int, column: int, dash: str = "solid", colour: str = palette.GREY) -> dict:
    """A frame around one cell, for `grid(shapes=...)`."""
    corners = {"x0": column - 0.46, "x1": column + 0.46, "y0": row - 0.45, "y1": row + 0.45}
    return {"type": "rect", "line": {"color": colour, "width": 2, "dash": dash}} | corners


def grid(
    values: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    *,
    span: tuple[float, float],
    text: Sequence[Sequence[str]] | None = None,
    unseen: Iterable[Sequence[int]] = (),
    clickable: bool = False,
    height: int | None = None,
    **layout: Any,
) -> base.Figure:
    """Cells run from orange at the low end of `span` to blue at the high end. NaN is left blank.

    Each shows its value, or its `text`. The (row, column) cells in `unseen` get a dashed frame.
    Labels are Plotly markup, so escape names. With `clickable`, a click gives the column as `x`
    and the row as `y`.
    """
    if text is None:
        text = [["" if np.isnan(value) else plain(value) for value in row] for row in values]
    row_of, column_of = np.indices(values.shape).reshape(2, -1).tolist()
    cells = {
        "type": "heatmap",
        "z": np.where(np.isnan(values), None, values).tolist(),  # type: ignore[call-overload]
        "zmin": span[0],
        "zmax": span[1],
        "colorscale": palette.DIVERGING,
        "opacity": 0.7,  # or the numbers are hard to read on the strongest colours
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "hoverinfo": "skip",
    }
    numbers = {
        "type": "scatter",
        "mode": "markers+text" if clickable else "text",
        "x": column_of,
        "y": row_of,
        "text": [cell for row in text for cell in row],
        "textfont": {"size": base.FONT_SIZE},
        "marker": {"symbol": "square", "size": 44, "color": palette.CLEAR},
        "hoverinfo": "none" if clickable else "skip",
    }
    frames = [outline(row, column, "dash") for row, column in unseen]
    bare = {"showgrid": False, "zeroline": False}
    defaults = {
        "showlegend": False,
        "xaxis": bare | _ticks(columns) | {"side": "top", "range": [-0.5, len(columns) - 0.5]},
        "yaxis": bare | _ticks(rows) | {"range": [len(rows) - 0.5, -0.5]},
    }
    layout = base.merged(defaults, layout) | {"shapes": [*frames, *layout.get("shapes", [])]}
    return base.figure([cells, numbers], height=height or 50 + 48 * len(rows), **layout)


def _ticks(labels: Sequence[str]) -> dict[str, Any]:
    return {"tickvals": list(range(len(labels))), "ticktext": list(labels)}
