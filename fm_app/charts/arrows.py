"""Latent vectors with two factors, as arrows from the origin."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fm_app.charts import base, palette

_SIDES = ("middle right", "top right", "top center", "top left")
_SIDES_BELOW = ("middle left", "bottom left", "bottom center", "bottom right")


def arrow(tip: Sequence[float] | np.ndarray, colour: str, dash: str = "solid") -> dict[str, Any]:
    x, y = map(float, tip)
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [0, x],
        "y": [0, y],
        "line": {"color": colour, "width": 3, "dash": dash},
        "marker": {"symbol": "arrow", "angleref": "previous", "size": [0, 15], "color": colour}
        | {"opacity": 1, "line": {"width": 0}},
        "hoverinfo": "skip",
    }


def _label_sides(tips: np.ndarray, reach: float) -> list[str]:
    """Labels go beyond the tips, and above or below them where the edge leaves no room."""
    sides = []
    for x, y in tips:
        side = (*_SIDES, *_SIDES_BELOW)[round(np.arctan2(y, x) / (np.pi / 4)) % 8]
        if abs(x) > 0.45 * reach:
            side = "top center" if y >= 0 else "bottom center"
        sides.append(side)
    return sides


def arrows(
    vectors: np.ndarray,
    labels: Sequence[str],
    fields: Sequence[int] | np.ndarray,
    *,
    reach: float = 0.0,
    behind: Sequence[dict[str, Any]] = (),
    height: int = 360,
    **layout: Any,
) -> base.Figure:
    """One labelled arrow for each row of `vectors`, in its field's colour and with its glyph.

    Labels are Plotly markup, so escape names. Both axes have one scale, so that angles are true,
    and run at least to ±`reach`. `behind` holds further traces, to draw under the arrows.
    Vectors with one factor lie along the first axis.
    """
    tips = np.zeros((len(vectors), 2))
    tips[:, : vectors.shape[1]] = vectors
    reach = max(reach, 1.25 * float(np.abs(tips).max(initial=0))) or 1
    names = {
        "type": "scatter",
        "mode": "markers+text",
        "marker": {"size": 12, "color": palette.CLEAR},  # keeps the label off the arrowhead
        "x": tips[:, 0].tolist(),
        "y": tips[:, 1].tolist(),
        "text": [
            f'<span style="color:{palette.field_colour(field)}">{palette.field_glyph(field)}</span>'
            f" {label}"
            for label, field in zip(labels, fields, strict=True)
        ],
        "textposition": _label_sides(tips, reach),
        "textfont": {"size": base.FONT_SIZE},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    shafts = [arrow(tip, palette.field_colour(f)) for tip, f in zip(tips, fields, strict=True)]
    axis = {"range": [-reach, reach], "constrain": "domain", "zeroline": True, "showgrid": True}
    defaults = {
        "showlegend": False,
        "xaxis": axis | {"title": "Factor 1", "nticks": 6},
        "yaxis": axis | {"title": "Factor 2", "nticks": 6, "scaleanchor": "x"},
    }
    return base.figure([*behind, *shafts, names], height=height, **base.merged(defaults, layout))
