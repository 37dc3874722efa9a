"""One field's features as points: on a map, or by bias and taste. Names are escaped here."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fm_app import escape
from fm_app.charts import base, palette
from fm_app.charts.arrows import arrow

# A film takes the first of these that it has, so the telling genres come before the broad ones.
GENRES = ("Children", "Horror", "Sci-Fi", "Crime", "Romance", "Action", "Comedy")
_SYMBOLS_3D = ("circle", "square", "diamond", "circle-open", "cross", "square-open", "diamond-open")
_SCALE = [[0, palette.BLUE], [0.5, "#A3A8B0"], [1, palette.ORANGE]]
_LETTER, _LINE = 0.0125, 0.055  # a label's size, as shares of a chart's width and height
Trace = dict[str, Any]


def short(name: str, most: int = 24) -> str:
    """A name without its year, cut in the middle if need be: sequels differ at the end."""
    name = re.sub(r"(?<=\S) \(\d{4}\)$", "", " ".join(name.split()))
    name = re.sub(r"Episode \w+ - |^The (?=Lord)", "", name)
    if len(name) > most:
        name = f"{name[: most // 2 - 1].rstrip()}…{name[-(most // 2) :].lstrip()}"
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
        "marker": {"size": 3.5 if places.shape[1] == 3 else 7, "opacity": 0.7} | marker,
    }


def labels(
    places: np.ndarray, names: Sequence[str], wanted: Iterable[int], most: int, bold: int = -1
) -> list[dict[str, Any]]:
    """Annotations for the first of the `wanted` rows whose names do not run into one another."""
    unit = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-12)
    taken: list[tuple[float, float, float]] = []
    notes: list[dict[str, Any]] = []
    for row in wanted:
        (x, y, *_), text = unit[row], short(names[row])
        half = _LETTER * (len(text) + 2) / 2
        side = 1 if x < 0.25 else -1 if x > 0.75 else 0  # near an edge, a name runs inwards
        x += side * half
        if any(abs(x - u) < half + h and abs(y - v) < _LINE for u, v, h in taken):
            continue
        taken.append((x, y, half))
        notes.append(
            dict(zip("xyz", places[row].tolist(), strict=False))
            | {
                "text": f"<b>{text}</b>" if row == bold else text,
                "xanchor": ("center", "left", "right")[side],
                "ax": 0,
                "ay": -16,
                "arrowhead": 0,
                "arrowwidth": 1,
                "arrowcolor": palette.GREY,
                "font": {"size": base.FONT_SIZE - (row != bold)},
            }
        )
        if len(notes) == most:
            break
    return notes


def _coloured(places: np.ndarray, about: pd.DataFrame, colour_by: str) -> list[Trace]:
    names = about["name"].tolist()
    if colour_by == "genres":
        symbols = _SYMBOLS_3D if places.shape[1] == 3 else palette.FIELD_SYMBOLS
        group = np.array(
            [next((i for i, g in enumerate(GENRES) if g in own), -1) for own in about["genres"]]
        )
        return [
            points(
                places,
                names,
                np.flatnonzero(group == i),
                color=palette.field_colour(i) if i >= 0 else palette.tint(palette.GREY, 0.6),
                symbol=symbols[max(i, 0)],
            )
            | {"name": GENRES[i] if i >= 0 else "Other", "showlegend": True}
            for i in [*range(len(GENRES)), -1]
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
    look = {"symbol": "circle-open", "color": palette.RED, "size": size, "opacity": 1}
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
    height: int = 450,
) -> base.Figure:
    """A map in 2D or 3D, coloured by a column of `about`, with the first rows labelled.

    The `chosen` row and those `near` it are ringed. Axes without `titles` show no numbers.
    """
    traces, first = _coloured(places, about, colour_by), [] if chosen is None else [chosen]
    traces += [_ring(places, near, 13), _ring(places, first, 22)]
    flat = places.shape[1] == 2
    wanted = [*first, *range(min(len(places), 250))]
    notes = labels(places, about["name"].tolist(), wanted, 18 if flat else 7, *first)
    axes: dict[str, Any] = {
        f"{letter}axis": {"title": {"text": titles[i]}} if len(titles) else {"visible": False}
        for i, letter in enumerate("xyz"[: places.shape[1]])
    }
    legend = {"itemsizing": "constant", "font": {"size": base.FONT_SIZE - 1}, "itemwidth": 30}
    if flat:
        axes = {name: axis | {"showgrid": False, "zeroline": True} for name, axis in axes.items()}
        return base.figure(traces, height=height, annotations=notes, legend=legend, **axes)
    bare = {"showticklabels": False, "showspikes": False, "gridcolor": palette.FAINT}
    scene = {name: axis | bare for name, axis in axes.items()} | {
        "annotations": notes,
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
    crosses = {"color": palette.BLUE, "symbol": "cross", "size": 6, "opacity": 0.35}
    everyone = points(users, [f"User {name}" for name in user_names], range(len(users)), **crosses)
    traces = [
        points(films, names, others, color=palette.GREY, size=5, opacity=0.35)
        | {"name": "Films", "showlegend": True, "customdata": None},
        everyone | {"name": "Users", "showlegend": True},
        points(films, names, liked, color=palette.ORANGE, symbol="square", opacity=0.95)
        | {"name": f"User {user_names[user]}'s likes", "showlegend": True, "customdata": None},
        arrow(users[user], palette.BLUE) | {"showlegend": False},
    ]
    places, called = np.vstack([films, users[user]]), [*names, f"User {user_names[user]}"]
    notes = labels(places, called, [len(films), *liked], 9, len(films))
    x, y = ({"title": title, "showgrid": False, "zeroline": True} for title in titles)
    return base.figure(traces, height=450, annotations=notes, xaxis=x, yaxis=y)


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
    x, y = ({"title": title, "showgrid": False, "zeroline": True} for title in titles)
    notes = labels(tips, names, longest_first, len(tips))
    return base.figure(traces, height=450, showlegend=False, annotations=notes, xaxis=x, yaxis=y)


def bias_against_taste(
    about: pd.DataFrame, taste: np.ndarray, colour_by: str, taste_title: str
) -> base.Figure:
    """The features furthest from the middle of the crowd are labelled."""
    places = np.column_stack([about["bias"], taste])
    unusual = np.square((places - places.mean(axis=0)) / (places.std(axis=0) + 1e-12)).sum(axis=1)
    notes = labels(places, about["name"].tolist(), np.argsort(-unusual)[:120], 16)
    return base.figure(
        _coloured(places, about, colour_by),
        height=450,
        annotations=notes,
        xaxis={"title": "Bias: the same push in every row", "zeroline": False},
        yaxis={"title": taste_title, "showgrid": False},
    )
