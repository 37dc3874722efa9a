"""Tables of pairs: many at a glance, one as a product of vectors, and one as a network."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fm_app.charts import base, palette
from fm_app.charts.grid import grid, outline
from fm_app.charts.waterfall import plain
from fm_app.charts.wiring import in_colour
from fm_core.lessons.pair_tables import Cell, PairTable

LIT = palette.VIOLET


def frames(lit: Cell, unseen: Sequence[Cell]) -> list[dict[str, Any]]:
    """A thick frame for the lit cell. Unseen cells are dashed, lit or not."""
    frame = outline(*lit, "8px,4px" if lit in unseen else "solid", LIT)
    others = [outline(*cell, "dash") for cell in unseen if cell != lit]
    return [*others, base.merged(frame, {"line": {"width": 4}})]


def headings(table: PairTable) -> tuple[list[str], list[str]]:
    return [in_colour(row, 0) for row in table.rows], [in_colour(c, 1) for c in table.columns]


def click_grid(table: PairTable, rates: np.ndarray, text: list[str], lit: Cell) -> base.Figure:
    return grid(
        rates,
        *headings(table),
        span=(0, 1),
        text=np.reshape(text, rates.shape).tolist(),
        clickable=True,
        height=190,
        shapes=frames(lit, table.unseen),
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        xaxis={"tickangle": 0},
    )


def product_grid(
    V: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    lit: Cell,
    unseen: Sequence[Cell] = (),
    height: int = 290,
) -> base.Figure:
    """A multiplication table: the rows' vectors on the left, the columns' above, products between.

    `V` holds the rows' vectors and then the columns'. A click gives the cell as `customdata`.
    """
    k = V.shape[1]
    left, top = V[: len(rows)], V[len(rows) :].T
    numbers = np.block([[np.full((k, k), np.nan), top], [left, left @ top]])
    products = np.full(numbers.shape, np.nan)
    products[k:, k:] = left @ top
    text = [["" if np.isnan(number) else plain(number) for number in row] for row in numbers]
    r, c = lit[0] + k, lit[1] + k
    for cell in [(r, c), *((r, f) for f in range(k)), *((f, c) for f in range(k))]:
        text[cell[0]][cell[1]] = f"<b>{text[cell[0]][cell[1]]}</b>"

    def capsule(field: int, place: int) -> dict[str, Any]:
        along, across = ("x", "y") if field == 0 else ("y", "x")
        chosen = place == lit[field]
        line = {
            "color": LIT if chosen else palette.field_colour(field),
            "width": 3 if chosen else 1,
        }
        ends = {f"{along}0": -0.46, f"{along}1": k - 0.66}
        sides = {f"{across}0": k + place - 0.42, f"{across}1": k + place + 0.42}
        return {"type": "rect", "line": line} | ends | sides

    capsules = [capsule(0, r) for r in range(len(rows))]
    capsules += [capsule(1, c) for c in range(len(columns))]
    factors = [f"Factor {factor + 1}" for factor in range(k)]
    reach = max(2.0, float(np.nanmax(np.abs(products))))
    figure = grid(
        products,
        [*factors, *(in_colour(name, 0) for name in rows)],
        [name.replace(" ", "<br>") for name in factors]
        + [in_colour(name.replace(" ", "<br>"), 1) for name in columns],
        span=(-reach, reach),
        text=text,
        clickable=True,
        height=height,
        shapes=[*capsules, *frames((r, c), [(a + k, b + k) for a, b in unseen])],
        xaxis={"tickangle": 0},
    )
    # A click on a vector keeps the other end of the lit pair.
    figure["data"][-1]["customdata"] = [
        [r - k if r >= k else lit[0], c - k if c >= k else lit[1]]
        for r, c in np.ndindex(numbers.shape)
    ]
    return figure


def panels(matrices: Mapping[str, np.ndarray], reach: float, height: int = 230) -> base.Figure:
    """Titled square heatmaps in a row, on one colour scale. NaN is left blank."""
    traces, titles, borders = [], [], []
    layout: dict[str, Any] = {}
    for place, (title, matrix) in enumerate(matrices.items()):
        axis = str(place + 1) if place else ""
        cells = np.where(np.isnan(matrix), None, matrix.round(2))  # type: ignore[call-overload]
        traces.append(
            {"type": "heatmap", "z": cells.tolist(), "xaxis": f"x{axis}", "yaxis": f"y{axis}"}
            | {"zmin": -reach, "zmax": reach, "colorscale": palette.DIVERGING, "showscale": False}
            | {"hovertemplate": "%{z}<extra></extra>", "hoverongaps": False}
        )
        domain = [(place + 0.03) / len(matrices), (place + 0.97) / len(matrices)]
        bare = {"visible": False, "constrain": "domain"}
        layout[f"xaxis{axis}"] = bare | {"domain": domain}
        layout[f"yaxis{axis}"] = bare | {"anchor": f"x{axis}", "scaleanchor": f"x{axis}"}
        layout[f"yaxis{axis}"] |= {"range": [len(matrix) - 0.5, -0.5], "constraintoward": "top"}
        on_panel = {"xref": f"x{axis} domain", "yref": f"y{axis} domain"}
        titles.append(
            on_panel
            | {"x": 0.5, "y": 1, "yanchor": "bottom", "text": title, "showarrow": False}
            | {"font": {"size": base.FONT_SIZE}}
        )
        borders.append(
            on_panel
            | {"type": "rect", "x0": 0, "x1": 1, "y0": 0, "y1": 1}
            | {"line": {"color": palette.GREY, "width": 1}}
        )
    margin = {"l": 0, "r": 0, "t": 46, "b": 2}
    return base.figure(
        traces, height=height, annotations=titles, shapes=borders, margin=margin, **layout
    )


def _clear_spots(ends: np.ndarray) -> list[float]:
    """For each line, how far along it the other lines are furthest away."""
    along = np.linspace(0.15, 0.85, 15)
    heights = np.outer(ends[:, 0], 1 - along) + np.outer(ends[:, 1], along)
    gaps = np.sort(np.abs(heights[:, None] - heights), axis=1)[:, 1]  # the nearest is itself
    return along[gaps.argmax(axis=1)].tolist()


def rating_network(table: PairTable, asked: Cell, chain: Sequence[Cell]) -> base.Figure:
    """Users on the left, films on the right, and a line for each rating. The chain is lit."""
    heights = [np.linspace(0, 1, len(names)).tolist() for names in (table.rows, table.columns)]
    traces: list[dict[str, Any]] = []
    notes: list[dict[str, Any]] = []
    drawn = [*sorted(table.seen, key=chain.__contains__), asked]
    ends = np.array([(heights[0][row], heights[1][column]) for row, column in drawn])
    for cell, (start, end), along in zip(drawn, ends.tolist(), _clear_spots(ends), strict=True):
        lit = cell in chain or cell == asked
        line = {"color": LIT if lit else palette.GREY, "width": 5 if cell in chain else 1.5}
        line["dash"] = "dash" if cell == asked else "solid"
        traces.append({"type": "scatter", "mode": "lines", "x": [0, 1], "y": [start, end]})
        traces[-1] |= {"line": line, "hoverinfo": "skip"}
        text = " ? " if cell == asked else f"{table.values[cell]:g} ★"
        notes.append(
            {"x": along, "y": start + along * (end - start), "showarrow": False}
            | {
                "text": f"<b>{text}</b>" if lit else text,
                "bgcolor": "#6B4FD0" if lit else "#5F6773",
            }
            | {"font": {"size": base.FONT_SIZE, "color": "white"}}
        )
    axes: dict[str, Any] = {}
    for field, (names, axis) in enumerate(zip(headings(table), ("yaxis", "yaxis2"), strict=True)):
        marker = {"symbol": palette.field_symbol(field), "color": palette.field_colour(field)}
        traces.append(
            {"type": "scatter", "mode": "markers", "x": [field] * len(names), "y": heights[field]}
            | {
                "marker": marker | {"size": 15},
                "hoverinfo": "skip",
                "yaxis": axis.replace("axis", ""),
            }
        )
        axes[axis] = {"tickvals": heights[field], "ticktext": names, "range": [1.1, -0.1]}
        axes[axis] |= {"showgrid": False, "zeroline": False}
    axes["yaxis2"] |= {"overlaying": "y", "side": "right", "tickmode": "array"}
    xaxis = {"visible": False, "range": [-0.05, 1.05]}
    return base.figure(traces, height=330, showlegend=False, annotations=notes, xaxis=xaxis, **axes)


def seed_strip(
    values: np.ndarray, span: tuple[float, float], marks: Mapping[str, float], **xaxis: Any
) -> base.Figure:
    """One dot for each seed's prediction, beside labelled lines to hold it against."""
    low, high = min(span[0], float(values.min())), max(span[1], float(values.max()))
    gap = 0.04 * (high - low)
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": values.round(3).tolist(),
        "y": list(range(len(values))),
        "marker": {"color": LIT, "size": 9, "opacity": 0.75},
        "hovertemplate": "Seed %{y}: %{x}<extra></extra>",
    }
    rule = {"type": "line", "yref": "paper", "y0": 0, "y1": 1}
    rule_look = {"line": {"color": palette.GREY, "dash": "dot", "width": 2}}
    note = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    return base.figure(
        [dots],
        height=150,
        margin={"t": 24},
        xaxis={"range": [low - gap, high + gap], "zeroline": False, "showgrid": True} | xaxis,
        yaxis={"visible": False, "range": [-3, len(values) + 2]},
        shapes=[rule | rule_look | {"x0": x, "x1": x} for x in marks.values()],
        annotations=[
            note | {"x": x, "text": text, "font": {"size": base.FONT_SIZE}}
            for text, x in marks.items()
        ],
    )
