"""What vectors say about pairs: neighbours, blocks of W, and an FFM's fields."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fm_app.charts import base, palette
from fm_app.charts.arrows import arrow
from fm_app.charts.grid import grid
from fm_app.charts.latent_map import labels, points, short
from fm_app.charts.waterfall import plain


def angle_against_length(others: pd.DataFrame, n: int) -> base.Figure:
    """Why two lists differ: the best cosines lie right of a line, the best dots above a curve.

    `others` comes from `latent.similarities`.
    """
    by_cosine, by_dot = (others.nlargest(n, measure) for measure in ("cosine", "dot"))
    shown = others.loc[others.nlargest(12 * n, "cosine").index.union(by_dot.index)]
    places, names = shown[["cosine", "length"]].to_numpy(), shown["name"].tolist()
    near, far = shown.index.isin(by_cosine.index), shown.index.isin(by_dot.index)
    groups = [
        ("", ~near & ~far, palette.tint(palette.GREY, 0.4), "circle", 6),
        ("Cosine's list", near & ~far, palette.BLUE, "circle", 12),
        ("Dot product's list", far & ~near, palette.ORANGE, "square", 11),
        ("Both", near & far, palette.GREEN, "diamond", 12),
    ]
    traces = [
        points(places, names, np.flatnonzero(rows), color=colour, symbol=symbol, size=size)
        | {"name": name, "showlegend": bool(name), "customdata": shown.index[rows].tolist()}
        for name, rows, colour, symbol, size in groups
    ]
    room = 0.08 * np.ptp(places, axis=0) + 1e-3
    low, high = places.min(axis=0) - room, places.max(axis=0) + 2 * room
    lengths = np.linspace(max(low[1], high[1] / 100), high[1], 30)
    last_product = (by_dot["cosine"] * by_dot["length"]).min()
    for cosines, colour in [
        (np.full(30, by_cosine["cosine"].min()), palette.BLUE),
        (last_product / lengths, palette.ORANGE),
    ]:
        line = {"color": colour, "dash": "dash", "width": 1.5}
        traces.append(
            {"type": "scatter", "mode": "lines", "x": cosines.tolist(), "y": lengths.tolist()}
            | {"line": line, "hoverinfo": "skip", "showlegend": False}
        )
    listed = [*np.flatnonzero(near != far), *np.flatnonzero(near & far)]
    traces.append(labels(places, names, listed, 8) | {"hoverinfo": "skip", "customdata": None})
    return base.figure(
        traces,
        height=420,
        xaxis={"title": "Cosine: how nearly it points the same way", "range": [low[0], high[0]]},
        yaxis={"title": "Length of its vector", "range": [low[1], high[1]], "showgrid": False},
    )


def _cells(values: np.ndarray, down: Sequence[str], across: Sequence[str], **more: Any) -> Any:
    reach = float(np.abs(np.nan_to_num(values)).max()) or 1
    names = ([short(name, 20) for name in side] for side in (down, across))
    return grid(values, *names, span=(-reach, reach), **more)


def interaction_matrix(
    weights: np.ndarray, together: np.ndarray, down: Sequence[str], across: Sequence[str]
) -> base.Figure:
    """A block of W = VVᵀ. A pair that no training row holds is in brackets."""
    text = [
        [
            "" if np.isnan(weight) else plain(weight) if n else f"({plain(weight)})"
            for weight, n in zip(*row, strict=True)
        ]
        for row in zip(weights, together, strict=True)
    ]
    figure = _cells(weights, down, across, text=text, height=130 + 32 * len(down))
    figure["data"][1]["textfont"] = {"size": base.FONT_SIZE - 2}
    return figure


def field_strengths(strengths: pd.DataFrame) -> base.Figure:
    names = strengths.index.tolist()
    return _cells(strengths.to_numpy(), names, names, height=70 + min(56 * len(names), 480))


def faces(vectors: pd.DataFrame) -> base.Figure:
    """One feature's vector for each field, as a group of bars. From `latent.faces`."""
    traces = [
        {
            "type": "bar",
            "x": [[f"for {palette.field_glyph(position)} {short(str(field), 14)}"] * len(vector)]
            + [list(range(1, len(vector) + 1))],
            "y": vector.tolist(),
            "marker": {"color": palette.field_colour(position)},
            "hovertemplate": "%{y:.2f}<extra></extra>",
        }
        for field, position, vector in vectors[["position", "vector"]].itertuples()
    ]
    yaxis = {"title": "Value of each factor", "zeroline": True}
    return base.figure(traces, height=294, showlegend=False, yaxis=yaxis)


def twins(
    V: np.ndarray,
    target: np.ndarray,
    names: Sequence[str],
    fields: np.ndarray,
    called: tuple[str, str],
) -> base.Figure:
    """Vectors of two factors as arrows, each joined by a dotted line to its partner's ring."""
    gaps = np.stack([V, target, np.full(V.shape, None)], axis=1).reshape(-1, 2).T.tolist()
    colours = [palette.field_colour(field) for field in fields]
    sides = ["top center" if y > 0 else "bottom center" for y in target[:, 1]]
    ring = {"symbol": "circle-open", "size": 16, "color": colours, "line": {"width": 2}}
    traces = [
        {"type": "scatter", "mode": "lines", "x": gaps[0], "y": gaps[1], "hoverinfo": "skip"}
        | {"line": {"color": palette.GREY, "dash": "dot", "width": 1}},
        *(arrow(tip, colour) for tip, colour in zip(V, colours, strict=True)),
        points(target, names, range(len(names)), **ring)
        | {"mode": "markers+text", "text": list(names), "textposition": sides}
        | {"textfont": {"size": base.FONT_SIZE - 1}},
    ]
    reach = 1.15 * float(np.linalg.norm(np.vstack([V, target]), axis=1).max())
    axis = {"range": [-reach, reach], "constrain": "domain", "showgrid": False, "zeroline": True}
    return base.figure(
        traces,
        height=410,
        title=f"Arrows: {called[0]}. Rings: {called[1]}.",
        showlegend=False,
        xaxis=axis | {"title": "Factor 1"},
        yaxis=axis | {"title": "Factor 2", "scaleanchor": "x"},
    )
