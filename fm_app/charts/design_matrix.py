"""The pictures of the encoding lesson."""

import math
from typing import Any

import numpy as np
import pandas as pd

from fm_app.charts import base, palette
from fm_app.charts.field_table import Block, Cell, Row, field_table
from fm_core.lessons.design_matrix import DesignMatrix, RowSize, film_means

TITLES = {
    "user": "User",
    "film": "Film",
    "rated": "Other films rated",
    "time": "Time",
    "last": "Last film",
}
POSITIONS = {field: position for position, field in enumerate(TITLES)}
MOST_RULED_COLUMNS = 200  # beyond this the rules would fill the picture


def marked(field: str) -> str:
    """A field's title behind its symbol."""
    return f"{palette.field_glyph(POSITIONS[field])} {TITLES[field]}"


def _short(value: float) -> str:
    return f"{round(value, 2):g}".removeprefix("0") or "0"


def matrix_table(matrix: DesignMatrix, ratings: pd.DataFrame) -> str:
    blocks = [
        Block(TITLES[field], features, POSITIONS[field])
        for field, features in matrix.blocks.items()
    ]
    rows = []
    for r, (user, film) in enumerate(zip(ratings["user"], ratings["film"], strict=True)):
        cells = [
            Cell(_short(x), "on flagged" if leaks else "on" if x else "off")
            for x, leaks in zip(matrix.X[r].tolist(), matrix.leaks[r].tolist(), strict=True)
        ]
        rows.append(Row(f"{user}, {film}", [*cells, Cell(_short(matrix.y[r]), "on")]))
    n_rows, n = matrix.X.shape
    alt = f"The design matrix: {n_rows} rows, {n} features, and each row's target y."
    return field_table([*blocks, Block("y", ["rating"], None)], rows, alt, upright=True)


def grid_table(grid: pd.DataFrame, zero_filled: bool) -> str:
    """Users × films, and under each film its mean."""
    gap = Cell("0", "flagged") if zero_filled else Cell("?", "off")
    rows = [
        Row(user, [gap if math.isnan(stars) else Cell(_short(stars), "on") for stars in row])
        for user, row in zip(grid.index, grid.to_numpy(), strict=True)
    ]
    means = film_means(grid, zero_filled)
    rows.append(Row("Mean", [Cell(f"{mean:.1f}") for mean in means], apart=True))
    alt = "Each user's rating of each film, and each film's mean."
    return field_table([Block("Rating", list(grid), None)], rows, alt, upright=grid.shape[1] > 5)


def folded_row(size: RowSize) -> base.Figure:
    """One row, wrapped like text into a rectangle, with a cell for each feature."""
    across = size.n if size.n <= 16 else math.ceil(math.sqrt(2.5 * size.n))
    down = math.ceil(size.n / across)
    areas: list[dict[str, Any]] = []
    marks: list[dict[str, Any]] = []
    start = 0
    for field, active in size.example().items():
        colour, width = palette.field_colour(POSITIONS[field]), size.widths[field]
        areas.append(_area([(start, start + width)], across, palette.tint(colour, 0.16)))
        areas.append(_area([(i, i + 1) for i in active], across, palette.tint(colour, 0.55)))
        marks.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": f"{TITLES[field]}: {len(active):,} of {width:,}",
                "x": (active % across + 0.5).tolist(),
                "y": (active // across + 0.5).tolist(),
                "marker": {
                    "symbol": palette.field_symbol(POSITIONS[field]),
                    "color": colour,
                    "size": 11,
                },
                "cliponaxis": False,
                "customdata": (active + 1).tolist(),
                "hovertemplate": "Feature %{customdata:,} is not zero<extra></extra>",
            }
        )
        start += width
    if across <= MOST_RULED_COLUMNS:
        areas.append(_rules(across, down))
    return base.figure(
        areas + marks,
        height=320,
        xaxis={"visible": False, "range": [0, across]},
        yaxis={"visible": False, "range": [down, 0], "scaleanchor": "x" if down == 1 else False},
        legend={"itemclick": False, "itemdoubleclick": False},
    )


_DECORATION = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "showlegend": False}


def _area(stretches: list[tuple[int, int]], across: int, colour: str) -> dict[str, Any]:
    """The cells from each start up to its end: part of a line, whole lines, part of a line."""
    x: list[int | None] = []
    y: list[int | None] = []
    for start, end in stretches:
        (top, left), (bottom, right) = divmod(int(start), across), divmod(int(end), across)
        if top == bottom:
            x += [left, right, right, left, None]
            y += [top, top, top + 1, top + 1, None]
        else:
            x += [left, across, across, right, right, 0, 0, left, None]
            y += [top, top, bottom, bottom, bottom + 1, bottom + 1, top + 1, top + 1, None]
    fill = {"fill": "toself", "fillcolor": colour, "line": {"width": 0}}
    return _DECORATION | fill | {"x": x, "y": y}


def _rules(across: int, down: int) -> dict[str, Any]:
    upright = [((i, 0), (i, down), (None, None)) for i in range(across + 1)]
    level = [((0, i), (across, i), (None, None)) for i in range(down + 1)]
    x, y = np.array(upright + level, dtype=object).reshape(-1, 2).T.tolist()
    return _DECORATION | {"x": x, "y": y, "line": {"color": palette.FAINT, "width": 1}}
