"""Training and validation loss, epoch by epoch."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fm_app import escape
from fm_app.charts import base, palette

LOSS_NAMES = {"regression": "RMSE", "classification": "Log loss"}


def learning_curves(
    histories: Mapping[str, Any],
    loss_name: str = "Loss",
    *,
    levels: Mapping[str, float] | None = None,
    height: int = 340,
) -> base.Figure:
    """One colour for each named run: training dotted, validation solid, its best epoch starred.

    A history is a table such as an estimator's `history_`, with the columns `epoch`,
    `train_loss` and perhaps `validation_loss`. `levels` are flat lines, such as a baseline.
    """
    traces: list[dict[str, Any]] = []
    for position, (name, history) in enumerate(histories.items()):
        colour = palette.MODEL_COLOURS.get(name) or palette.field_colour(position)
        prefix = f"{escape.plotly(name)}, " if len(histories) > 1 else ""
        epochs = np.asarray(history["epoch"]).tolist()
        for column, rows, dash in [
            ("train_loss", "training", "dot"),
            ("validation_loss", "validation", "solid"),
        ]:
            losses = np.asarray(history[column] if column in history else [], float)
            if np.isfinite(losses).any():
                line = {"color": colour, "dash": dash, "width": 2.5}
                traces.append(_curve(prefix + rows, epochs, losses.tolist(), line))
                if rows == "validation":
                    best = int(np.nanargmin(losses))
                    traces.append(_star(epochs[best], float(losses[best]), colour))
    longest = max((max(trace["x"]) for trace in traces), default=1)
    for name, level in (levels or {}).items():
        line = {"color": palette.GREY, "dash": "dash", "width": 1.5}
        label = {"mode": "lines+text", "text": ["", escape.plotly(name)], "showlegend": False}
        flat = _curve(escape.plotly(name), [0, longest], [level, level], line)
        traces.append(flat | label | {"textposition": "top left"})
    return base.figure(traces, height=height, xaxis={"title": "Epoch"}, yaxis={"title": loss_name})


def _curve(name: str, x: list[float], y: list[float], line: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": x,
        "y": y,
        "line": line,
        "hovertemplate": f"{name}: %{{y:.4f}} at epoch %{{x}}<extra></extra>",
    }


def _star(epoch: float, loss: float, colour: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [epoch],
        "y": [loss],
        "marker": {"symbol": "star", "size": 13, "color": colour},
        "showlegend": False,
        "hovertemplate": "Best: %{y:.4f} at epoch %{x}<extra></extra>",
    }
