"""Who wins where: the map, one cell's seeds, and one row's errors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fm_app.charts import base, palette
from fm_core.lessons.contest import NOISE, Outcome, World
from fm_core.models.model import KINDS

_BARE = {"showgrid": False, "zeroline": False}
_DEPENDENCE = {0.0: "none", 0.2: "some", 1.0: "full"}


def verdict(outcome: Outcome) -> str:
    """Such as `FM wins by 0.12 ± 0.03` or `Poly2 and FM tie`."""
    *others, last = outcome.leaders
    if others:
        return f"{', '.join(others)} and {last} tie"
    second = outcome.board.iloc[1]
    return f"{last} wins by {second['gap']:.3f} ± {second['gap ±']:.3f}"


def _cell_text(outcome: Outcome | None) -> str:
    if outcome is None:
        return "…"
    if len(outcome.leaders) > 1:
        return "<b>tie</b><br>" + (
            "all four" if len(outcome.leaders) == len(KINDS) else "<br>".join(outcome.leaders)
        )
    second = outcome.board.iloc[1]
    return f"<b>{outcome.leaders[0]}</b><br>{second['gap']:.3f}<br>±{second['gap ±']:.3f}"


def _box(x0: float, x1: float, row: int, **look: Any) -> dict[str, Any]:
    corners = {"x0": x0, "x1": x1, "y0": row - 0.47, "y1": row + 0.47}
    return {"type": "rect", "layer": "below", "line": {"width": 0}} | corners | look


def _sparsity_axis(worlds: Sequence[World]) -> dict[str, Any]:
    return _BARE | {
        "title": "Rows for each pair: dense → sparse",
        "tickvals": list(range(len(worlds))),
        "ticktext": [f"{world.rows_per_pair:.2g}" for world in worlds],
        "range": [-0.5, len(worlds) - 0.5],
        "tickangle": 0,
    }


def win_map(
    worlds: Sequence[Sequence[World]],
    outcomes: Sequence[Sequence[Outcome | None]],
    chosen: World,
) -> base.Figure:
    """A cell has its winner's colour, or a pale stripe for each model in a tie.

    A click gives the cell's column as `x` and its row as `y`.
    """
    shapes, cells = [], []
    for y, line in enumerate(outcomes):
        for x, outcome in enumerate(line):
            leaders = outcome.leaders if outcome else []
            edges = np.linspace(x - 0.47, x + 0.47, len(leaders) + 1).tolist()
            for kind, x0, x1 in zip(leaders, edges, edges[1:], strict=False):
                fill = palette.tint(palette.MODEL_COLOURS[kind], 0.16 if leaders[1:] else 0.55)
                shapes.append(_box(x0, x1, y, fillcolor=fill))
            if worlds[y][x] == chosen:
                shapes.append(
                    _box(x - 0.47, x + 0.47, y, line={"color": palette.VIOLET, "width": 4})
                )
            cells.append((x, y, _cell_text(outcome)))
    xs, ys, texts = map(list, zip(*cells, strict=True))
    labels = {
        "type": "scatter",
        "mode": "markers+text",
        "x": xs,
        "y": ys,
        "text": texts,
        "textfont": {"size": base.FONT_SIZE},
        "marker": {"symbol": "square", "size": 70, "color": palette.CLEAR},
        "hoverinfo": "none",
    }
    rows = {
        "title": "Field dependence",
        "tickvals": list(range(len(worlds))),
        "ticktext": [_DEPENDENCE[line[0].field_dependence] for line in worlds],
        "tickangle": -90,
        "range": [len(worlds) - 0.5, -0.5],
        "visible": len(worlds) > 1,
    }
    return base.figure(
        [labels],
        height=350,
        shapes=shapes,
        margin={"l": 0, "r": 0, "t": 4},
        xaxis=_sparsity_axis(worlds[0]),
        yaxis=_BARE | rows,
    )


def _noise_floor() -> dict[str, Any]:
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": NOISE, "y1": NOISE}
    note = {"xref": "paper", "x": 1, "y": NOISE, "yanchor": "top", "showarrow": False}
    return {
        "shapes": [line | {"line": {"color": palette.GREY, "dash": "dash", "width": 1.5}}],
        "annotations": [note | {"text": "pure noise", "font": {"size": base.FONT_SIZE}}],
        "yaxis": {"title": "Test RMSE, lower is better", "range": [0.42, 1.3]},
    }


def _look(kind: str, size: int) -> dict[str, Any]:
    return {
        "color": palette.MODEL_COLOURS[kind],
        "symbol": palette.MODEL_SYMBOLS[kind],
        "size": size,
    }


def seeds(outcome: Outcome) -> base.Figure:
    """Each model's error for each seed. A line joins the four errors of one seed."""
    table = np.array([outcome.rmse[kind] for kind in KINDS]).T.round(4)
    threads = {
        "type": "scatter",
        "mode": "lines",
        "x": [*range(len(KINDS)), None] * len(table),
        "y": [rmse for line in table.tolist() for rmse in (*line, None)],
        "line": {"color": palette.tint(palette.GREY, 0.4), "width": 1},
        "hoverinfo": "skip",
    }
    dots = [
        {"type": "scatter", "mode": "markers", "x": [x] * len(table), "y": table[:, x].tolist()}
        | {"marker": _look(kind, 10), "hoverinfo": "y"}
        for x, kind in enumerate(KINDS)
    ]
    names = [f"{kind}<br>{outcome.board['score'][kind]:.3f}" for kind in KINDS]
    names = [
        f"<b>{n}</b>" if k in outcome.leaders else n for k, n in zip(KINDS, names, strict=True)
    ]
    models = {"tickvals": list(range(len(KINDS))), "ticktext": names, "range": [-0.4, 3.4]}
    return base.figure(
        [threads, *dots], height=350, showlegend=False, xaxis=_BARE | models, **_noise_floor()
    )


def along_sparsity(worlds: Sequence[World], outcomes: Sequence[Outcome]) -> base.Figure:
    """One row of the map: each model's mean error, with the range of its seeds."""
    traces = []
    for kind in KINDS:
        rmse = np.array([outcome.rmse[kind] for outcome in outcomes])
        mean, main = rmse.mean(axis=1), kind in ("FM", "FFM")
        spread = {
            "array": (rmse.max(1) - mean).tolist(),
            "arrayminus": (mean - rmse.min(1)).tolist(),
        }
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": kind,
                "x": list(range(len(worlds))),
                "y": mean.tolist(),
                "line": {"width": 3.5} if main else {"width": 1.5, "dash": "dot"},
                "marker": _look(kind, 11 if main else 7),
                "error_y": spread | {"visible": main, "thickness": 1.5, "width": 4},
                "hovertemplate": f"{kind}: %{{y:.3f}}<extra></extra>",
            }
        )
    return base.figure(traces, height=340, xaxis=_sparsity_axis(worlds), **_noise_floor())
