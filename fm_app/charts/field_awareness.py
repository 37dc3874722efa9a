"""What a vector for each field buys, and what it costs."""

from collections.abc import Mapping, Sequence
from typing import Any

from fm_app.charts import base, palette
from fm_app.charts.waterfall import signed
from fm_app.charts.wiring import in_colour


def side_effects(
    changes: Mapping[str, Sequence[float]],
    partners: Sequence[str],
    fields: Sequence[int],
    reach: float,
) -> base.Figure:
    """A panel for each of two models: how far one feature's weight with each partner moved."""
    rows = list(range(len(partners)))
    traces: list[dict[str, Any]] = []
    axes: dict[str, Any] = {}
    for (model, moved), suffix, left in zip(changes.items(), ("", "2"), (0, 0.54), strict=True):
        on_panel: dict[str, Any] = {"y": rows, "xaxis": f"x{suffix}", "hoverinfo": "skip"}
        colours = [palette.field_colour(field) for field in fields]
        bars = {"type": "bar", "orientation": "h", "x": list(moved), "marker": {"color": colours}}
        numbers = {
            "type": "scatter",
            "mode": "text",
            "x": [0] * len(rows),
            "text": [f" {signed(change)} " if change else " no change" for change in moved],
            "textposition": ["middle left" if change > 0 else "middle right" for change in moved],
            "textfont": {"size": base.FONT_SIZE},
            "cliponaxis": False,
        }
        traces += [bars | on_panel, numbers | on_panel]
        axes[f"xaxis{suffix}"] = {
            "domain": [left, left + 0.46],
            "range": [-reach, reach],
            "side": "top",
            "tickvals": [0],
            "ticktext": [f"<b>{model}</b>"],
            "zeroline": True,
        }
    labels = [in_colour(name, field) for name, field in zip(partners, fields, strict=True)]
    return base.figure(
        traces,
        height=60 + 36 * len(rows),
        showlegend=False,
        yaxis={"tickvals": rows, "ticktext": labels, "range": [len(rows) - 0.5, -0.5]}
        | {"showgrid": False, "zeroline": False},
        **axes,
    )


def model_curves(
    x: Sequence[float],
    curves: Mapping[str, Sequence[float]],
    marked: int,
    notes: Mapping[str, str],
    **layout: Any,
) -> base.Figure:
    """A line for each model, with its note beside the point at position `marked`."""
    top = max(curves, key=lambda model: curves[model][marked])
    # A note goes on the side where its line is lower, unless that is off the chart.
    rising = curves[top][-1] > curves[top][0]
    side = "left" if marked > len(x) * (0.2 if rising else 0.7) else "right"
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers+text",
            "name": model,
            "x": list(x),
            "y": list(y),
            "text": [notes[model] if place == marked else "" for place in range(len(x))],
            "textposition": f"{'top' if model == top else 'bottom'} {side}",
            "textfont": {"size": base.FONT_SIZE + 1, "color": palette.MODEL_COLOURS[model]},
            "line": {"color": palette.MODEL_COLOURS[model], "width": 3},
            "marker": {"symbol": palette.MODEL_SYMBOLS[model], "opacity": 1, "line": {"width": 0}}
            | {"size": [13 * (place == marked) for place in range(len(x))]},
            "cliponaxis": False,
            "hovertemplate": f"{model}: %{{y:,.3~r}}<extra></extra>",
        }
        for model, y in curves.items()
    ]
    highest = max(max(y) for y in curves.values())
    room = {"yaxis": {"range": [-0.14 * highest, 1.15 * highest]}}
    return base.figure(traces, height=280, showlegend=False, **base.merged(room, layout))
