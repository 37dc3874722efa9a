"""The two pictures of the home page."""

from typing import Any

import numpy as np

from fm_app.charts import base, palette
from fm_app.charts.arrows import arrows
from fm_app.charts.grid import grid, outline
from fm_app.charts.waterfall import plain
from fm_core.data.papers import FILMS
from fm_core.lessons import first_look
from fm_core.lessons.first_look import USERS

HEIGHT = 392
REACH = 2.6
# A see-through marker keeps its text clear of an arrowhead or an edge.
_CLEAR_OF_MARKERS = {"mode": "markers+text", "marker": {"color": palette.CLEAR, "size": 8}}


def taste_plane(vectors: np.ndarray) -> base.Figure:
    """Everyone's arrow, on ground shaded by what Alice would give a film that pointed there."""
    places = np.linspace(-REACH, REACH, 9)
    shades = [
        [0, palette.tint(palette.NEGATIVE, 0.26)],
        [0.4999, palette.tint(palette.NEGATIVE, 0)],
        [0.5001, palette.tint(palette.POSITIVE, 0)],
        [1, palette.tint(palette.POSITIVE, 0.26)],
    ]
    stars = {
        "type": "contour",
        "x": places.tolist(),
        "y": places.tolist(),
        "z": first_look.taste_map(tuple(vectors[0]), places).round(3).tolist(),
        "zmin": 1,
        "zmax": 5,
        "colorscale": shades,
        "showscale": False,
        "contours": {"coloring": "heatmap", "start": 1, "end": 5, "size": 1},
        "line": {"color": palette.tint(palette.GREY, 0.45), "width": 1, "dash": "dot"},
        "hoverinfo": "skip",
    }
    # A contour takes no clicks, so see-through markers do.
    x, y = np.meshgrid(*[np.linspace(-2.4, 2.4, 13).round(1)] * 2)
    targets = {
        "type": "scatter",
        "mode": "markers",
        "x": x.ravel().tolist(),
        "y": y.ravel().tolist(),
        "marker": {"color": palette.CLEAR, "size": 20},
        "hoverinfo": "none",
    }
    bare = {"visible": False}
    figure = arrows(
        vectors,
        [f"<b>{USERS[0]}</b>", *USERS[1:], *FILMS],
        [0] * len(USERS) + [1] * len(FILMS),
        reach=REACH,
        behind=[stars, targets, _star_labels(vectors[0])],
        height=HEIGHT,
        xaxis=bare,
        yaxis=bare,
        margin={"t": 22, "b": 22, "l": 30, "r": 30},
    )
    figure["data"][-1] |= _CLEAR_OF_MARKERS
    return figure


def _star_labels(alice: np.ndarray) -> dict[str, Any]:
    """Each dotted line's stars, just outside the point where it enters the picture."""
    length = np.hypot(*alice)
    along = np.linspace(-2 * REACH, 2 * REACH, 1000)[:, None] * [alice[1], -alice[0]] / length
    labels: dict[str, list[Any]] = {"x": [], "y": [], "text": [], "textposition": []}
    for stars in range(1, 6):
        line = along + alice * (stars - first_look.MIDDLE) / length**2
        for x, y in line[np.abs(line).max(axis=1) < REACH][:1].tolist():
            across = "middle left" if x < 0 else "middle right"
            side = across if abs(x) > abs(y) else "bottom center" if y < 0 else "top center"
            for values, value in zip(labels.values(), (x, y, f"{stars}★", side), strict=True):
                values.append(value)
    return labels | _CLEAR_OF_MARKERS | {"cliponaxis": False, "hoverinfo": "skip"}


def filled_table(predicted: np.ndarray, known: np.ndarray) -> base.Figure:
    """Each prediction, over the real rating if there is one."""
    text = [
        [
            f'<span style="font-size:1.5em"><b>{plain(guess, 1)}</b></span><br>'
            + ("unrated" if np.isnan(real) else f"gave {real:g}★")
            for guess, real in zip(guesses, reals, strict=True)
        ]
        for guesses, reals in zip(predicted, known, strict=True)
    ]
    asked = outline(0, len(FILMS) - 1, "dash")
    return grid(
        predicted,
        [f"<b>{USERS[0]}</b>", *USERS[1:]],
        [film.replace(" ", "<br>") for film in FILMS],
        span=(0, 6),
        text=text,
        unseen=np.argwhere(np.isnan(known))[1:].tolist(),
        shapes=[base.merged(asked, {"line": {"width": 4}})],
        height=HEIGHT,
        xaxis={"tickangle": 0},
    )
