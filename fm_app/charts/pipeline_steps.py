"""A picture for each step from ratings to a measured recommender."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fm_app.charts import base, palette
from fm_app.charts.film_lists import shortened
from fm_app.charts.grid import grid
from fm_core.recommending.pipeline import Checkpoint

METRIC_NAMES = {"precision": "Precision@10", "auc": "AUC"}


def ratings_to_likes(counts: pd.Series, stars: float) -> base.Figure:
    """`counts` is the number of ratings of each value."""
    liked = counts.index >= stars
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": counts.index[shown].tolist(),
            "y": counts[shown].tolist(),
            "width": 0.42,
            "marker": {"color": colour},
            "hovertemplate": "%{y:,} ratings of %{x}<extra></extra>",
        }
        for name, shown, colour in [
            ("No like", ~liked, palette.GREY),
            ("Like", liked, palette.BLUE),
        ]
    ]
    cut = {
        "type": "line",
        "x0": stars - 0.25,
        "x1": stars - 0.25,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
    }
    return base.figure(
        traces,
        height=320,
        barmode="overlay",
        showlegend=True,
        shapes=[cut | {"line": {"color": palette.GREY, "dash": "dash"}}],
        xaxis={"title": "Stars", "dtick": 0.5, "range": [0.2, 5.3]},
        yaxis={"title": "Ratings"},
    )


def id_wires(ids: pd.Index, lit: int, name: str) -> base.Figure:
    """Film ids along the top, wired to their columns along the bottom. `lit` is a column."""
    columns = np.unique(np.linspace(0, len(ids) - 1, 120).astype(int))
    low, high = min(0, ids[0]), max(1, ids[-1])
    top, last = (ids.to_numpy() - low) / (high - low), max(1, len(ids) - 1)
    wires = {
        "type": "scatter",
        "mode": "lines",
        "x": [x for c in columns.tolist() for x in (round(top[c], 4), round(c / last, 4), None)],
        "y": [1, 0, None] * len(columns),
        "line": {"color": palette.tint(palette.GREY, 0.5), "width": 1},
        "hoverinfo": "skip",
    }
    side = "right" if top[lit] < 0.5 else "left", "right" if lit / last < 0.5 else "left"
    one = {
        "type": "scatter",
        "mode": "lines+markers+text",
        "x": [top[lit], lit / last],
        "y": [1, 0],
        "text": [f"<b>{shortened(name, 28)}: id {ids[lit]}</b>", f"<b>column {lit}</b>"],
        "textposition": [f"top {side[0]}", f"bottom {side[1]}"],
        "line": {"color": palette.BLUE, "width": 3},
        "hoverinfo": "skip",
    }
    note = {"x": 0.5, "showarrow": False, "font": {"size": base.FONT_SIZE}}
    return base.figure(
        [wires, one],
        height=320,
        showlegend=False,
        annotations=[
            note | {"y": 1.28, "text": f"Film ids, {ids[0]:,} to {ids[-1]:,}, with gaps"},
            note | {"y": -0.28, "text": f"Columns, 0 to {len(ids) - 1:,}, with none"},
        ],
        xaxis={"visible": False, "range": [-0.02, 1.02]},
        yaxis={"visible": False, "range": [-0.36, 1.36]},
    )


def matrix_corner(corner: pd.DataFrame) -> base.Figure:
    """Part of a sparse matrix, with its zeros left blank."""
    values = corner.to_numpy(float)
    text = [[f"{x:.2g}".lstrip("0") if x else "·" for x in row] for row in values]
    rows, columns = ([shortened(str(name), 18) for name in axis] for axis in corner.axes)
    slanted: dict[str, Any] = {
        "xaxis": {"tickangle": -60, "ticklabeloverflow": "allow"},
        "margin": {"r": 40},
    }
    return grid(values, rows, columns, span=(-1.6, 1.6), text=text, height=340, **slanted)


def split_timelines(train: pd.DataFrame, test: pd.DataFrame) -> base.Figure:
    """A line for each user in `train`, with their likes in the order in which they were given."""
    likes = pd.concat([train.assign(held_out=False), test.assign(held_out=True)])
    likes = likes.sort_values(["timestamp", "held_out"], kind="stable")
    likes["place"] = likes.groupby("user").cumcount() + 1
    looks = [
        ("Training", False, {"color": palette.BLUE, "size": 8}),
        ("Held out", True, {"color": palette.GREEN, "size": 12, "symbol": "star"}),
    ]
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": shown["place"].tolist(),
            "y": [f"User {user}" for user in shown["user"]],
            "marker": marker,
            "hoverinfo": "skip",
        }
        for name, held_out, marker in looks
        for shown in [likes[likes["held_out"] == held_out].sort_values("user")]
    ]
    return base.figure(
        traces, height=320, xaxis={"title": "The user's likes, first to last", "showgrid": False}
    )


def training_curves(
    curve: Sequence[Checkpoint], baseline: Checkpoint, metric: str, n_epochs: int
) -> base.Figure:
    lines = {
        "Training likes": ({"color": palette.BLUE, "dash": "dot"}, "circle", "train"),
        "Held-out likes": ({"color": palette.GREEN}, "star", "test"),
    }
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": [point.epoch for point in curve],
            "y": [getattr(getattr(point, rows), metric) for point in curve],
            "line": line | {"width": 2.5},
            "marker": {"symbol": symbol, "size": 9},
            "hovertemplate": "%{y:.3f} at epoch %{x}<extra></extra>",
        }
        for name, (line, symbol, rows) in lines.items()
    ]
    level = {
        "type": "scatter",
        "mode": "lines+markers+text",
        "marker": {"color": palette.CLEAR, "size": 10},  # unseen: it keeps the text off the line
        "x": [0, n_epochs],
        "y": [getattr(baseline.test, metric)] * 2,
        "text": ["", "Popularity, held out"],
        "textposition": "bottom left",
        "line": {"color": palette.GREY, "dash": "dash", "width": 1.5},
        "showlegend": False,
        "hoverinfo": "y",
        "cliponaxis": False,
    }
    return base.figure(
        [*traces, level],
        height=290,
        xaxis={"title": "Epoch", "range": [0, n_epochs * 1.03]},
        yaxis={
            "title": METRIC_NAMES[metric],
            "rangemode": "normal" if metric == "auc" else "tozero",
        },
    )


def paired_bars(scores: Mapping[str, Mapping[str, float]], metric: str) -> base.Figure:
    """`scores[model][likes]` for two models, of which the first is the baseline."""
    looks = [
        {"color": palette.GREY, "pattern": {"shape": "/", "solidity": 0.2}},
        {"color": palette.BLUE},
    ]
    traces = [
        {
            "type": "bar",
            "name": model,
            "x": list(values),
            "y": list(values.values()),
            "texttemplate": "%{y:.3f}",
            "textposition": "outside",
            "cliponaxis": False,
            "marker": look,
            "hoverinfo": "skip",
        }
        for (model, values), look in zip(scores.items(), looks, strict=True)
    ]
    highest = max(max(values.values()) for values in scores.values())
    reach = 1.12 * (1 if metric == "auc" else highest or 1)
    return base.figure(
        traces, height=290, yaxis={"title": METRIC_NAMES[metric], "range": [0, reach]}
    )
