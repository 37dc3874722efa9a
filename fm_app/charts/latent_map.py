"""One field's features as points: on a map, or by bias and taste. Names are escaped here."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fm_app import escape
from fm_app.charts import base, palette
from fm_app.charts.arrows import arrow

GENRES = ("Children", "Horror", "Sci-Fi", "Romance")
_SYMBOLS = ("circle", "square", "diamond", "cross")  # those that 3D has too
_FADED = palette.tint(palette.GREY, 0.3)
_SCALE = [
    [0, palette.tint(palette.BLUE, 0.7)],
    [0.5, _FADED],
    [1, palette.tint(palette.ORANGE, 0.7)],
]
_LETTER, _LINE = 0.0125, 0.055  # a label's size, as shares of a chart's width and height
Trace = dict[str, Any]


def short(name: str, most: int = 26) -> str:
    """A name without its year. A long one keeps its subtitle, or else loses its middle."""
    name = re.sub(r"(?<=\S) \(\d{4}\)$", "", " ".join(name.split()))
    if len(name) > most:
        name = re.sub(r"^.+(: | - )(?=.{10})", "", name)
    if len(name) > most:
        name = f"{name[: most - 9].rstrip()}…{name[-8:].lstrip()}"
    return escape.plotly(name)


def points(places: np.ndarray, names: Sequence[str], rows: Iterable[int], **marker: Any) -> Trace:
    """Markers for some rows. A click gives the row as `customdata`."""
    rows = [int(row) for row in rows]
    return dict(zip("xyz", places[rows].T.astype(float).round(3).tolist(), strict=False)) | {
        "type": "scatter3d" if places.shape[1] == 3 else "scatter",
        "mode": "markers",
        "customdata": rows,
        "hovertext": [escape.plotly(names[row]) for row in rows],
        "hoverinfo": "text",
        "showlegend": False,
        "marker": {"size": 3.5 if places.shape[1] == 3 else 7, "line": {"width": 0}} | marker,
    }


def labels(
    places: np.ndarray, names: Sequence[str], wanted: Iterable[int], most: int, bold: int = -1
) -> Trace:
    """Names for the first of the `wanted` rows, leaving out those that would overlap."""
    unit = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-12)
    boxes: list[tuple[float, float, float]] = []
    rows, texts, sides = [], [], []
    for row in wanted:
        (x, y, *_), text = unit[row], short(names[row])
        half = _LETTER * (len(text) + 2) / 2
        side = 1 if x < 2 * half else -1 if x > 1 - 2 * half else 0  # at an edge, run inwards
        x += side * half
        if not any(abs(x - u) < half + h and abs(y - v) < _LINE for u, v, h in boxes):
            boxes.append((x, y, half))
            rows.append(row)
            texts.append(f"<b>{text}</b>" if row == bold else text)
            sides.append(("top center", "top right", "top left")[side])
        if len(rows) == most:
            break
    flat = places.shape[1] == 2
    ring = {"symbol": "circle-open", "color": palette.GREY, "line": {"width": 1.5}}
    return points(places, names, rows, **ring, size=10 if flat else 4) | {
        "mode": "markers+text",
        "text": texts,
        "textposition": sides,
        "textfont": {"size": base.FONT_SIZE, "weight": 500},
        **({"cliponaxis": False} if flat else {}),
    }


def _coloured(
    places: np.ndarray, about: pd.DataFrame, colour_by: str, genres: Sequence[str]
) -> list[Trace]:
    names = about["name"].tolist()
    if colour_by == "genres":
        group = np.array(
            [next((i for i, g in enumerate(genres) if g in own), -1) for own in about["genres"]]
        )
        return [
            points(
                places,
                names,
                np.flatnonzero(group == i),
                color=palette.tint(palette.field_colour(i), 0.75) if i >= 0 else _FADED,
                symbol=_SYMBOLS[max(i, 0) % 4],
            )
            | {"name": genres[i] if i >= 0 else "Other", "showlegend": True}
            for i in range(-1, len(genres))
        ]
    values = about[colour_by].astype(float).fillna(about[colour_by].astype(float).median())
    # Colours follow the order of the values, or a few old or popular films would take the range.
    ticks = [0, 0.25, 0.5, 0.75, 1]
    form = {"year": ".0f", "bias": ".2g"}.get(colour_by, ",.0f")
    bar = {
        "title": {"text": colour_by.capitalize()},
        "thickness": 12,
        "outlinewidth": 0,
        "tickvals": ticks,
        "ticktext": [format(value, form) for value in values.quantile(ticks)],
    }
    order = ((values.rank() - 1) / max(len(values) - 1, 1)).round(2).tolist()
    look = {"color": order, "colorscale": _SCALE, "cmin": 0, "cmax": 1, "colorbar": bar}
    told = [f"{name}: {value:{form}}" for name, value in zip(names, values, strict=True)]
    return [points(places, told, range(len(names)), **look)]


def _ring(places: np.ndarray, rows: Sequence[int], size: int) -> Trace:
    size = size // 2 if places.shape[1] == 3 else size
    look = {"symbol": "circle-open", "color": palette.RED, "size": size}
    trace = points(places, [""] * len(places), rows, **look, line={"width": 2})
    return trace | {"hoverinfo": "skip"}


def axis_titles(kept: Sequence[float] | np.ndarray) -> list[str]:
    return [f"Axis {i}: {share:.0%} of the variance" for i, share in enumerate(kept, start=1)]


def feature_map(
    places: np.ndarray,
    about: pd.DataFrame,
    colour_by: str,
    *,
    titles: Sequence[str] = (),
    chosen: int | None = None,
    near: Sequence[int] = (),
    genres: Sequence[str] = GENRES,
    height: int = 540,
) -> base.Figure:
    """A map in 2D or 3D, coloured by a column of `about`, with the first rows labelled.

    The `chosen` row and those `near` it are ringed. Axes without `titles` show no numbers.
    Coloured by "genres", a film takes the first of `genres` that it has.
    """
    traces, first = _coloured(places, about, colour_by, genres), [] if chosen is None else [chosen]
    traces += [_ring(places, near, 13), _ring(places, first, 22)]
    flat = places.shape[1] == 2
    wanted = [*first, *range(min(len(places), 250))]
    traces.append(labels(places, about["name"].tolist(), wanted, 16 if flat else 7, *first))
    axes: dict[str, Any] = {
        f"{letter}axis": {"title": {"text": titles[i]}} if len(titles) else {"visible": False}
        for i, letter in enumerate("xyz"[: places.shape[1]])
    }
    legend = {"itemsizing": "constant", "font": {"size": base.FONT_SIZE - 1}}
    if flat:
        axes = {name: axis | {"showgrid": False, "zeroline": True} for name, axis in axes.items()}
        return base.figure(traces, height=height, legend=legend, **axes)
    bare = {"showticklabels": False, "showspikes": False, "gridcolor": palette.FAINT}
    scene = {name: axis | bare for name, axis in axes.items()} | {
        "aspectmode": "cube",
        "camera": {"eye": {"x": 1.0, "y": -1.4, "z": 0.6}, "center": {"z": -0.15}},
    }
    return base.figure(traces, height=height, scene=scene, legend=legend, uirevision="camera")


def user_among_films(
    films: np.ndarray,
    names: Sequence[str],
    users: np.ndarray,
    user_names: Sequence[str],
    user: int,
    liked: Sequence[int] | np.ndarray,
    titles: Sequence[str],
) -> base.Figure:
    """Every user as a cross, one as an arrow, and the films that this one likes filled in."""
    others = np.setdiff1d(np.arange(len(films)), liked)
    crosses = {"color": palette.tint(palette.BLUE, 0.35), "symbol": "cross", "size": 6}
    everyone = points(users, [f"User {name}" for name in user_names], range(len(users)), **crosses)
    traces = [
        points(films, names, others, color=_FADED, size=5)
        | {"name": "Films", "showlegend": True, "customdata": None},
        everyone | {"name": "Users", "showlegend": True},
        points(films, names, liked, color=palette.ORANGE, symbol="square")
        | {"name": f"User {user_names[user]}'s likes", "showlegend": True, "customdata": None},
        arrow(users[user], palette.BLUE) | {"showlegend": False},
    ]
    places, called = np.vstack([films, users[user]]), [*names, f"User {user_names[user]}"]
    traces.append(
        labels(places, called, [len(films), *liked], 9, len(films)) | {"customdata": None}
    )
    return base.figure(traces, height=520, **_plane(titles))


def _plane(titles: Sequence[str]) -> dict[str, Any]:
    """Both axes have one scale, so that angles are true."""
    x, y = ({"title": title, "showgrid": False, "zeroline": True} for title in titles)
    return {"xaxis": x, "yaxis": y | {"scaleanchor": "x"}}


def directions(tips: np.ndarray, names: Sequence[str], titles: Sequence[str]) -> base.Figure:
    """A few vectors, such as the genres', as labelled spokes."""
    spokes = np.zeros((len(tips), 3, 2), object)
    spokes[:, 1], spokes[:, 2] = tips.round(3), None
    x, y = spokes.reshape(-1, 2).T.tolist()
    line = {"color": palette.tint(palette.GREEN, 0.45), "width": 2}
    traces = [
        {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip"},
        points(tips, names, range(len(tips)), color=palette.GREEN, symbol="diamond", size=10),
    ]
    longest_first = np.argsort(-np.linalg.norm(tips, axis=1))
    traces.append(labels(tips, names, longest_first, len(tips)))
    return base.figure(traces, height=520, showlegend=False, **_plane(titles))


def bias_against_taste(
    about: pd.DataFrame,
    taste: np.ndarray,
    colour_by: str,
    taste_title: str,
    genres: Sequence[str] = GENRES,
) -> base.Figure:
    """The features furthest from the middle of the crowd are labelled."""
    places = np.column_stack([about["bias"], taste])
    unusual = np.square((places - places.mean(axis=0)) / (places.std(axis=0) + 1e-12)).sum(axis=1)
    notes = labels(places, about["name"].tolist(), np.argsort(-unusual)[:120], 16)
    return base.figure(
        [*_coloured(places, about, colour_by, genres), notes],
        height=520,
        xaxis={"title": "Bias: the same push in every row", "zeroline": False},
        yaxis={"title": taste_title, "showgrid": False},
    )
