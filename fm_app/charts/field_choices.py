"""The pictures of the lesson on fields."""

from collections.abc import Collection
from typing import Any

import numpy as np

from fm_app import escape
from fm_app.charts import base, palette
from fm_app.charts.field_table import Block, Cell, Row, field_table
from fm_app.charts.waterfall import plain
from fm_core.lessons import temperature
from fm_core.lessons.grouping import FEATURES, Field, Grouping

# Places in the palette. A column keeps its own, and whatever is merged shares one more.
POSITIONS = {"P": 0, "A": 1, "G": 2, "M": 3, "M1": 3, "M2": 6, "M3": 7, "T": 5}
MERGED = 4
TEMPERATURE = palette.field_colour(POSITIONS["T"])


def position(field: Field) -> int:
    return POSITIONS.get(field.code, MERGED)


def named(name: str, field: Field) -> str:
    """A name for an equation, in a field's colour."""
    return palette.in_katex(escape.katex(name), palette.field_colour(position(field)))


def vector_table(grouping: Grouping, row: Collection[str], ffm: np.ndarray, fm: np.ndarray) -> str:
    """Under each feature: its x, the FFM's vector for each field, and the FM's only vector."""
    features = [feature for field in grouping.fields for feature in field.features]
    longest = max(np.linalg.norm(V, axis=-1).max() for V in (ffm, fm))
    used = grouping.vectors_used(row)

    def arrow(vector: np.ndarray, lit: bool) -> Cell:
        x, y = vector
        shape = (np.degrees(np.arctan2(y, x)), 0.35 + 0.65 * np.hypot(x, y) / longest)
        return Cell(f"({plain(x)}, {plain(y)})", "on" if lit else "off", shape)

    rows = [Row("x", [Cell("1", "on") if name in row else Cell("0", "off") for name in features])]
    for g, field in enumerate(grouping.fields):
        cells = [
            arrow(ffm[FEATURES.index(name), g], (name, g) in used)
            if grouping.can_meet(name, g)
            else Cell("·", "off")
            for name in features
        ]
        rows.append(Row(f"FFM, for {field.code}", cells, apart=g == 0))
    rows.append(Row("FM", [arrow(fm[FEATURES.index(n)], n in row) for n in features], apart=True))
    blocks = [
        Block(
            field.title + f" ({field.code})" * (field.title != field.code),
            field.features,
            position(field),
        )
        for field in grouping.fields
    ]
    alt = f"{len(features)} features in {len(blocks)} field(s), with one FFM vector for each field."
    return field_table(blocks, rows, alt, upright=False)


def fitted_sales(
    fit: temperature.Fit, days: temperature.Days, bend: float, drink: int, degrees: float
) -> base.Figure:
    """One drink's days as dots, its true curve, and the fit with today's prediction on it."""
    own = days.drink == drink
    dots = {
        "mode": "markers",
        "name": "Days",
        "x": days.degrees[own].round(1).tolist(),
        "y": days.cups[own].round(1).tolist(),
        "marker": {"color": palette.tint(palette.GREY, 0.5), "size": 7 if own.sum() < 200 else 4},
    }
    grid = temperature.GRID.tolist()
    truth = {
        "mode": "lines",
        "name": "Truth",
        "x": grid,
        "y": temperature.true_curves(bend)[drink].round(2).tolist(),
        "line": {"color": palette.GREY, "width": 2, "dash": "dash"},
    }
    fitted = {
        "mode": "lines",
        "name": "Fit",
        "x": grid,
        "y": fit.curves[drink].round(2).tolist(),
        "line": {"color": TEMPERATURE, "width": 3.5},
    }
    cups = fit.parts(drink, degrees)[-1]
    today = {
        "mode": "markers+text",
        "showlegend": False,
        "x": [degrees],
        "y": [cups],
        "text": [f"<b>{plain(cups, 1)}</b>"],
        "textposition": "top center",
        "cliponaxis": False,
        "marker": {"color": TEMPERATURE, "size": 15, "symbol": "diamond"},
    }
    traces: list[dict[str, Any]] = [dots, truth, fitted, today]
    return base.figure(
        [trace | {"type": "scatter", "hoverinfo": "skip"} for trace in traces],
        height=290,
        xaxis={"title": "Temperature, °C", "range": [0, temperature.HOTTEST], "dtick": 10},
        yaxis={
            "title": f"Cups of {temperature.DRINKS[drink].lower()}",
            "range": [min(0, fit.curves[drink].min()), max(68, fit.curves[drink].max())],
        },
    )
