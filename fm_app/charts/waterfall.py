"""A score built up term by term."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fm_app.charts import base, palette


def signed(value: float, decimals: int = 2) -> str:
    """`+0.50` or `−0.50`; what rounds to nothing has no sign."""
    text = f"{value:+.{decimals}f}".replace("-", "−")
    return text if round(value, decimals) else text[1:]


def plain(value: float, decimals: int = 2) -> str:
    """`0.50` or `−0.50`, and never `−0.00`."""
    return signed(value, decimals).removeprefix("+")


def waterfall(
    labels: Sequence[str],
    values: Sequence[float] | np.ndarray,
    *,
    total: str = "ŷ",
    span: tuple[float, float] = (0, 0),
    lit: Sequence[int] = (),
    height: int | None = None,
    **layout: Any,
) -> base.Figure:
    """One bar a term, each starting where the last one ended, and then their sum.

    Labels are Plotly markup, so escape names. The axis covers at least `span`, which keeps it
    still while a control moves. The terms at the positions `lit` get a band behind them. A click
    on a bar gives its position as `y`.
    """
    steps = np.asarray(values, float)
    ends = np.cumsum([0, *steps])
    rows = list(range(len(steps) + 1))
    low, high = min(span[0], ends.min()), max(span[1], ends.max())
    gap = 0.03 * (high - low) or 1
    numbers = [*map(signed, steps), f"<b>{plain(ends[-1])}</b>"]
    colours = [palette.POSITIVE if step >= 0 else palette.NEGATIVE for step in steps]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": rows,
        "base": [*ends[:-1].tolist(), 0],
        "x": [*steps.tolist(), float(ends[-1])],
        "width": 0.62,
        "marker": {"color": [*colours, palette.GREY]},
        "hovertext": [f"{a}: {b}" for a, b in zip([*labels, total], numbers, strict=True)],
        "hoverinfo": "text",
    }
    links = {
        "type": "scatter",
        "mode": "lines",
        "x": [x for end in ends[1:].tolist() for x in (end, end, None)],
        "y": [y for row in rows[:-1] for y in (row - 0.31, row + 1.31, None)],
        "line": {"color": palette.GREY, "width": 1},
        "hoverinfo": "skip",
    }
    # The numbers stand in a column of their own, like a sum on paper.
    column = {"xref": "paper", "x": 1, "xanchor": "right", "xshift": 54, "showarrow": False}
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below"}
    band_look = {"fillcolor": palette.FAINT, "line": {"width": 0}}
    defaults = {
        "showlegend": False,
        "margin": {"r": 58},
        "xaxis": {"range": [low - gap, high + gap], "zeroline": True, "showgrid": True},
        "yaxis": {
            "tickvals": rows,
            "ticktext": [*labels, f"<b>{total}</b>"],
            "range": [len(steps) + 0.5, -0.5],
            "showgrid": False,
            "zeroline": False,
        },
        "annotations": [
            column | {"y": row, "text": number, "font": {"size": base.FONT_SIZE}}
            for row, number in enumerate(numbers)
        ],
        "shapes": [band | band_look | {"y0": row - 0.5, "y1": row + 0.5} for row in lit],
    }
    height = height or 50 + 32 * len(rows)
    return base.figure([links, bars], height=height, **base.merged(defaults, layout))
