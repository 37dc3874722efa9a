"""Training and validation loss, epoch by epoch."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fm_app import escape
from fm_app.charts import base, palette

LOSS_NAMES = {"regression": "RMSE", "classification": "Log loss"}
GIBBS = "Gibbs, untuned"


def learning_curves(
    histories: Mapping[str, Any],
    loss_name: str = "Loss",
    *,
    levels: Mapping[str, float] | None = None,
    log_epochs: bool = False,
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
            losses = np.asarray(history.get(column, []), float)
            if np.isfinite(losses).any():
                line = {"color": colour, "dash": dash, "width": 2.5}
                traces.append(_curve(prefix + rows, epochs, losses.tolist(), line))
                if rows == "validation":
                    best = int(np.nanargmin(losses))
                    traces.append(_star(epochs[best], float(losses[best]), colour))
    longest = max((max(trace["x"]) for trace in traces), default=1)
    first = min((min(trace["x"]) for trace in traces), default=1)
    traces += [level_line(name, level, first, longest) for name, level in (levels or {}).items()]
    xaxis: dict[str, Any] = {"title": "Epoch"}
    if log_epochs:
        xaxis |= {"type": "log", "tickvals": [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]}
    return base.figure(traces, height=height, xaxis=xaxis, yaxis={"title": loss_name})


def level_line(name: str, level: float, start: float, end: float) -> dict[str, Any]:
    """A flat line to compare with. It is named in the legend, where no curve can cover it."""
    line = {"color": palette.GREY, "dash": "dash", "width": 1.5}
    flat = _curve(escape.plotly(name), [start, end], [level, level], line)
    return flat | {"hovertemplate": f"{flat['name']}: %{{y:.4f}}<extra></extra>"}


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
