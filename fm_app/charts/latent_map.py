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
_EYE, _CENTRE = np.array([1.0, -1.4, 0.6]), np.array([0, 0, -0.15])  # the 3D camera
_LETTER, _LINE = 0.0125, 0.055  # a label's size, as shares of a chart's width and height
_LABEL_FONT = {"size": base.FONT_SIZE, "weight": 500, "shadow": "auto"}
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


def _see_through(colour: str, opacity: float, places: np.ndarray) -> str:
    """Solid in 3D, where WebGL turns a see-through colour neon."""
    return colour if places.shape[1] == 3 else palette.tint(colour, opacity)


def _on_screen(places: np.ndarray) -> np.ndarray:
    """Where points fall, as shares of the chart. In 3D, before the visitor turns it."""
    unit = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-12)
    if places.shape[1] == 2:
        return unit
    ahead = (_CENTRE - _EYE) / np.linalg.norm(_CENTRE - _EYE)
    right = np.cross(ahead, [0, 0, 1]) / np.hypot(*ahead[:2])
    rays = unit - 0.5 - _EYE
    flat = rays @ np.column_stack([right, np.cross(right, ahead)]) / (rays @ ahead)[:, None]
    return 0.5 + flat * [0.75, 1.05]  # Plotly's lens, on a chart that is wider than tall


def labels(
    places: np.ndarray, names: Sequence[str], wanted: Iterable[int], most: int, bold: int = -1
) -> Trace:
    """Names for the first of the `wanted` rows, leaving out those that would overlap.

    When every row may have a name, one that has no room above its point goes below.
    """
    unit, everyone = _on_screen(places), most >= len(places)
    levels = {"top": 0.0, "bottom": -1.4 * _LINE} if everyone else {"top": 0.0}
    on_a_phone = 1.0 if everyone else 2.6  # how much more of a line a name takes there
    boxes: list[tuple[float, float, float]] = []
    rows, texts, sides = [], [], []
    for row in wanted:
        (x, y), text = unit[row], short(names[row])
        half = _LETTER * (len(text) + 2) / 2
        side = 1 if x < 2 * half else -1 if x > 1 - 2 * half else 0  # at an edge, run inwards
        x += side * half
        for level, drop in levels.items():
            gaps = [(abs(x - u) / (half + h), abs(y + drop - v) / _LINE) for u, v, h in boxes]
            if not any(up < 1 and across < (on_a_phone if up < 0.7 else 1) for across, up in gaps):
                boxes.append((x, y + drop, half))
                rows.append(row)
                texts.append(f"<b>{text}</b>" if row == bold else text)
                sides.append(f"{level} {('center', 'right', 'left')[side]}")
                break
        if len(rows) == most:
            break
    flat = places.shape[1] == 2
    ring = {"symbol": "circle-open", "color": palette.GREY, "line": {"width": 1.5}}
    return points(places, names, rows, **ring, size=10 if flat else 4) | {
        "mode": "markers+text" if flat else "markers",
        "text": texts,
        **({"textposition": sides, "textfont": _LABEL_FONT, "cliponaxis": False} if flat else {}),
    }


def _coloured(
    places: np.ndarray, about: pd.DataFrame, colour_by: str, genres: Sequence[str]
) -> list[Trace]:
    names, grey = about["name"].tolist(), _see_through(palette.GREY, 0.3, places)
    if colour_by == "genres":
        group = np.array(
            [next((i for i, g in enumerate(genres) if g in own), -1) for own in about["genres"]]
        )
        return [
            points(
                places,
                names,
                np.flatnonzero(group == i),
                color=_see_through(palette.field_colour(i), 0.75, places) if i >= 0 else grey,
                symbol=_SYMBOLS[max(i, 0) % 4],
                **({"size": 2} if i < 0 and places.shape[1] == 3 else {}),
            )
            | {"name": genres[i] if i >= 0 else "Other", "showlegend": True}
            for i in range(-1, len(genres))
        ]
    values = about[colour_by].astype(float).fillna(about[colour_by].astype(float).median())
    # Colours follow the order of the values, or a few old or popular films would take the range.
    order = (values.rank() - 1) / max(len(values) - 1, 1)
    form = {"year": ".0f", "bias": ".2g"}.get(colour_by, ",.0f")
    # Equal values share one colour, and so one tick.
    marked = values.quantile([0, 0.25, 0.5, 0.75, 1], interpolation="nearest").dropna()
    ticks = {format(value, form): float(order[values == value].iloc[0]) for value in marked}
    bar = {
        "title": {"text": colour_by.capitalize()},
        "thickness": 12,
        "outlinewidth": 0,
        "tickvals": list(ticks.values()),
        "ticktext": list(ticks),
    }
    low, high = (_see_through(end, 0.7, places) for end in (palette.BLUE, palette.ORANGE))
    look = {"color": order.round(2).tolist(), "cmin": 0, "cmax": 1, "colorbar": bar}
    look["colorscale"] = [[0, low], [0.5, grey], [1, high]]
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
    named = labels(places, about["name"].tolist(), wanted, 14 if flat else 8, *first)
    traces.append(named)
    axes: dict[str, Any] = {
        f"{letter}axis": {"title": {"text": titles[i]}} if len(titles) else {"visible": False}
        for i, letter in enumerate("xyz"[: places.shape[1]])
    }
    legend = {"itemsizing": "constant", "font": {"size": base.FONT_SIZE - 1}}
    if flat:
        axes = {name: axis | {"showgrid": False, "zeroline": True} for name, axis in axes.items()}
        return base.figure(traces, height=height, legend=legend, **axes)
    bare = {"showticklabels": False, "showspikes": False, "gridcolor": palette.GREY, "nticks": 4}
    scene = {name: axis | bare for name, axis in axes.items()} | {
        "aspectmode": "cube",
        # Annotations lie over the picture, where a trace's text would be buried in the cloud.
        "annotations": [
            {"x": x, "y": y, "z": z, "text": text, "font": _LABEL_FONT}
            | {"showarrow": False, "yshift": 14}
            for x, y, z, text in zip(*(named[key] for key in ("x", "y", "z", "text")), strict=True)
        ],
        "camera": {
            part: dict(zip("xyz", place.tolist(), strict=True))
            for part, place in [("eye", _EYE), ("center", _CENTRE)]
        },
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


def directions(
    tips: np.ndarray, names: Sequence[str], titles: Sequence[str], chosen: int = -1
) -> base.Figure:
    """A few vectors, such as the genres', as labelled spokes. The `chosen` one is ringed."""
    spokes = np.zeros((len(tips), 3, 2), object)
    spokes[:, 1], spokes[:, 2] = tips.round(3), None
    x, y = spokes.reshape(-1, 2).T.tolist()
    line = {"color": palette.tint(palette.GREEN, 0.45), "width": 2}
    traces = [
        {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip"},
        points(tips, names, range(len(tips)), color=palette.GREEN, symbol="diamond", size=10),
    ]
    highest_first = np.argsort(-tips[:, 1])  # so that of two rivals, the lower is named below
    traces.append(_ring(tips, [chosen] if chosen >= 0 else [], 22))
    traces.append(labels(tips, names, highest_first, len(tips), chosen))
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
