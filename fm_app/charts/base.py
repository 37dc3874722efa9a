"""Figures as plain dictionaries: Plotly's own classes spend longer checking than we do training.

Write nested keys in full, `marker={"color": ...}`: the shorthand `marker_color` needs the classes.
"""

import re
from collections.abc import Iterable
from typing import Any

import plotly.io

from fm_app.charts import palette

FONT_SIZE = 14
CONFIG = {"displayModeBar": False}


class Figure(dict[str, Any]):
    """Plotly's `data`, `layout` and `frames`. It draws itself in a notebook."""

    def show(self) -> None:
        on_white = merged(self, {"layout": {"paper_bgcolor": "white"}})
        plotly.io.show(on_white, validate=False, config=CONFIG)

    _ipython_display_ = show


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, at every depth."""
    result = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both else value
    return result


def figure(
    traces: Iterable[dict[str, Any]],
    *,
    height: int = 360,
    frames: list[dict[str, Any]] | None = None,
    **layout: Any,
) -> Figure:
    """Traces such as `{"type": "bar", "x": ..., "y": ...}` on the layout that all charts share."""
    font = {"size": FONT_SIZE}
    axis = {
        "automargin": True,
        "fixedrange": True,  # so that a finger on a chart scrolls the page
        "gridcolor": palette.FAINT,
        "zerolinecolor": palette.tint(palette.GREY, 0.6),
        "tickfont": font,
        "title": {"font": font, "standoff": 8},
    }
    base: dict[str, Any] = {
        "height": height,
        "font": font,
        "margin": {"l": 8, "r": 8, "t": 40 if "title" in layout else 12, "b": 8, "pad": 2},
        "paper_bgcolor": palette.CLEAR,
        "plot_bgcolor": palette.CLEAR,
        "colorway": list(palette.FIELD_COLOURS),
        "hovermode": "closest",
        "hoverlabel": {"font": font},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": font},
    }
    for key in ("xaxis", "yaxis", *layout):
        if re.fullmatch(r"[xy]axis\d*", key):
            base[key] = axis
    if "title" in layout:
        base["title"] = {"font": {"size": FONT_SIZE + 2}}
    for key, value in layout.items():  # plotly.js silently drops a title that is a bare string
        if key == "title" and isinstance(value, str):
            layout[key] = {"text": value}
        elif isinstance(value, dict) and isinstance(value.get("title"), str):
            layout[key] = value | {"title": {"text": value["title"]}}
    result = Figure(data=list(traces), layout=merged(base, layout))
    if frames:
        result["frames"] = frames
    return result


def _larger_fonts(part: Any, factor: float, key: str = "") -> Any:
    if isinstance(part, dict):
        if key.endswith("font") and isinstance(part.get("size"), int | float):
            return part | {"size": round(part["size"] * factor)}
        return {name: _larger_fonts(value, factor, name) for name, value in part.items()}
    if isinstance(part, list) and part and isinstance(part[0], dict):
        return [_larger_fonts(item, factor) for item in part]
    return part


def enlarged(small: dict[str, Any], factor: float = 1.25) -> Figure:
    """A copy for the back row: taller, with larger type."""
    large = Figure(_larger_fonts(small, factor))
    layout = large["layout"]
    layout["height"] = round(layout.get("height", 360) * factor)
    layout["margin"] = {side: round(gap * factor) for side, gap in layout.get("margin", {}).items()}
    return large
