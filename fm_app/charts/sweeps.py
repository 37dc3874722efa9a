"""Pictures of a sweep: the map, cuts through it, and what choosing a winner costs."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from fm_app.charts import base, palette
from fm_app.charts.grid import grid, outline
from fm_app.charts.learning_curves import GIBBS, LOSS_NAMES, level_line
from fm_core.lab.sweeps import Axis, Cell, Scores, Sweep

Measure = Literal["validation", "spread", "gap"]

TITLES = {
    "k": "Factors, k",
    "l2": "L2, λ",
    "rate": "Rate, η",
    "epochs": "Epochs",
    "share": "Training rows, N",
}


def value_label(name: str, value: float, n_train: int) -> str:
    return f"{max(round(value * n_train), 1):,}" if name == "share" else f"{value:g}"


def _labels(result: Sweep, axis: Axis) -> list[str]:
    return [value_label(axis.name, value, result.n_train) for value in axis.values]


def written(score: float) -> str:
    """Three decimals for the usual scores, and as few characters for any other."""
    if not np.isfinite(score):
        return "" if np.isnan(score) else "✕"
    return (f"{score:.3f}" if abs(score) < 10 else f"{score:.4g}").replace("-", "−")


def sweep_map(
    result: Sweep,
    scores: Scores,
    measure: Measure = "validation",
    chosen: Cell | None = None,
    height: int = 380,
) -> base.Figure:
    """Blue is low and orange high. The best cell has a star, and a diverged one a cross."""
    values, plan = getattr(scores, measure), result.plan
    finite = values[np.isfinite(values)]
    # The worst few cells saturate, so that the good ones can be told apart.
    low, high = np.quantile(finite, [0, 0.85]).tolist() if len(finite) else (0, 1)
    text = [[written(value) for value in row] for row in values]
    stars = []
    if np.isfinite(scores.validation).any():
        row, column = scores.best()
        text[row][column] = f"<b>{text[row][column]}</b>"
        corner = {"x": column - 0.46, "y": row - 0.45, "showarrow": False}
        stars.append(corner | {"text": "★", "font": {"size": 20}})
    figure = grid(
        np.where(np.isfinite(values), -values, np.nan),
        _labels(result, plan.down),
        _labels(result, plan.across),
        span=(-max(high, low + 1e-9), -low),
        text=text,
        clickable=True,
        height=height,
        shapes=[outline(*chosen, colour=palette.PINK)] if chosen else [],
        annotations=stars,
        xaxis={"title": {"text": TITLES[plan.across.name]}, "tickangle": 0},
        yaxis={"title": {"text": TITLES[plan.down.name]}},
    )
    cells, numbers = figure["data"]
    cells["opacity"], numbers["textfont"] = 0.75, {"size": 13}
    return figure


def one_parameter_curve(
    result: Sweep,
    scores: Scores,
    name: str,
    through: Cell,
    gibbs: float | None = None,
    height: int = 280,
) -> base.Figure:
    """The row or column of the map along which `name` changes. Bars are the spread over seeds."""
    plan, (row, column) = result.plan, through
    axis, cut = (
        (plan.across, np.s_[row]) if name == plan.across.name else (plan.down, np.s_[:, column])
    )
    places = list(range(len(axis.values)))

    def line(rows: str, values: np.ndarray, dash: str) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "lines+markers",
            "name": rows,
            "x": places,
            "y": _with_gaps(values[cut]),
            "line": {"color": palette.MODEL_COLOURS[plan.kind], "dash": dash, "width": 2.5},
            "hovertemplate": f"{rows}: %{{y:.4f}}<extra></extra>",
        }

    bars = {"array": _with_gaps(scores.spread[cut]), "thickness": 1.5, "width": 4}
    traces = [
        line("training", scores.train, "dot"),
        line("validation", scores.validation, "solid") | {"error_y": bars},
    ]
    if gibbs is not None:
        traces.append(level_line(GIBBS, gibbs, 0, places[-1]))
    ticks = {"tickvals": places, "ticktext": _labels(result, axis), "zeroline": False}
    return base.figure(
        traces,
        height=height,
        xaxis=ticks | {"title": TITLES[name], "showgrid": False},
        yaxis={"title": LOSS_NAMES[result.task]},
    )


def _with_gaps(values: np.ndarray) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.tolist()]


def promised_and_delivered(curse: pd.DataFrame, loss_name: str, height: int = 280) -> base.Figure:
    """The table of `winners_curse` as two lines, with the optimism shaded between them."""

    def line(column: str, name: str, colour: str, symbol: str) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": [f"{rows:,}" for rows in curse.validation_rows],
            "y": curse[column].tolist(),
            "line": {"color": colour, "width": 2.5},
            "marker": {"symbol": symbol, "size": 9},
            "hovertemplate": f"{name}: %{{y:.4f}}<extra></extra>",
        }

    promised = line("validation", "on the rows that chose it", palette.TEAL, "circle")
    delivered = line("test", "on the other rows", palette.RED, "square")
    return base.figure(
        [promised, delivered | {"fill": "tonexty", "fillcolor": palette.FAINT}],
        height=height,
        xaxis={"title": "Validation rows used to choose", "type": "category"},
        yaxis={"title": f"The winner's {loss_name}"},
    )
