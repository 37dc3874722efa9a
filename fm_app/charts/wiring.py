"""Which vector meets which: the features of one row, wired pair by pair."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fm_app.charts import base, palette
from fm_app.charts.waterfall import plain, signed

Pair = tuple[int, int]


def _corners(count: int) -> np.ndarray:
    """Where the features stand: round a ring, the first on top or at the top left."""
    places = {
        2: [(-1.0, 0), (1.0, 0)],
        3: [(0, 0.72), (-1.08, -0.7), (1.08, -0.7)],
        4: [(-0.95, 0.76), (-0.95, -0.76), (0.95, -0.76), (0.95, 0.76)],
        5: [(0, 0.8), (-1.16, 0.27), (-0.68, -0.78), (0.68, -0.78), (1.16, 0.27)],
    }
    return np.array(places[count])


def _points(places: Sequence[np.ndarray] | np.ndarray, mode: str, **look: Any) -> dict[str, Any]:
    x, y = np.transpose(places).tolist()
    return {"type": "scatter", "mode": mode, "x": x, "y": y, "hoverinfo": "skip"} | look


def _sockets(
    places: Sequence[np.ndarray], colours: list[str], text: list[str], lit: list[bool], size: int
) -> dict[str, Any]:
    marker = {
        "color": colours,
        "size": [size + 5 * on for on in lit],
        "opacity": 1,
        "line": {"color": palette.VIOLET, "width": [4 * on for on in lit]},
    }
    font = {"color": "white", "size": 17 if size > 24 else base.FONT_SIZE, "weight": 700}
    return _points(places, "markers+text", marker=marker, text=text, textfont=font)


def wiring(
    names: Sequence[str],
    letters: Sequence[str],
    *,
    field_aware: bool,
    lit: Pair | None = None,
    weights: Mapping[Pair, float] | None = None,
    height: int = 290,
) -> base.Figure:
    """A ring for each feature, a dot for each of its vectors, and a wire for each pair.

    Feature a is from field a, whose initial is `letters[a]`. A click on a wire's middle gives
    its pair as `customdata`.
    """
    count, centres = len(names), _corners(len(names))
    radius, size = (0.38, 28) if count < 4 else (0.4, 21)
    pairs = [(a, b) for a in range(count) for b in range(a + 1, count)]

    def socket(a: int, b: int) -> np.ndarray:
        """An FFM's dots sit on the rim, each facing the feature that it meets."""
        towards = centres[b] - centres[a]
        return centres[a] + (radius * towards / np.linalg.norm(towards) if field_aware else 0)

    wires = [
        _points(
            [socket(a, b), socket(b, a)],
            "lines",
            line={"color": palette.VIOLET, "width": 8}
            if (a, b) == lit
            else {"color": palette.tint(palette.GREY, 0.7), "width": 2.5},
        )
        for a, b in sorted(pairs, key=lambda pair: pair == lit)
    ]
    # A square's diagonals cross in the middle, so their labels stand off it.
    shares = [0.3 if count == 4 and b - a == 2 else 0.5 for a, b in pairs]
    middles = [
        (1 - share) * socket(a, b) + share * socket(b, a)
        for (a, b), share in zip(pairs, shares, strict=True)
    ]
    handles = _points(
        middles,
        "markers",
        marker={"size": 40, "color": palette.CLEAR},
        customdata=[list(pair) for pair in pairs],
        hovertext=[f"{names[a]} × {names[b]}" for a, b in pairs],
        hoverinfo="text",
    )
    tags = [
        _tag(middle, signed(weights[pair]), pair == lit)
        for pair, middle in zip(pairs, middles, strict=True)
        if weights and (count < 4 or (count == 4 and pair == lit))
    ]
    ends = [(a, b) for a in range(count) for b in range(count) if a != b]
    if not field_aware:
        ends = [(a, a) for a in range(count)]
    dots = _sockets(
        [socket(a, b) for a, b in ends],
        [palette.field_colour(b) for _, b in ends],
        [letters[b] if field_aware else "v" for _, b in ends],
        [lit is not None and {a, b} <= set(lit) for a, b in ends],
        size if field_aware else 34,
    )
    rings = [
        {"type": "circle", "layer": "below"}
        | {"x0": x - radius, "x1": x + radius, "y0": y - radius, "y1": y + radius}
        | {"fillcolor": palette.tint(palette.field_colour(a), 0.14)}
        | {"line": {"color": palette.field_colour(a), "width": 2}}
        for a, (x, y) in enumerate(centres.tolist())
    ]
    labels = [
        {"x": x, "y": y + np.copysign(radius, y), "yanchor": "bottom" if y >= 0 else "top"}
        | {"text": f"<b>{names[a]}</b> ({letters[a]})", "showarrow": False}
        | {"font": {"size": 17, "color": palette.field_colour(a)}}
        for a, (x, y) in enumerate(centres.tolist())
    ]
    hidden = {"visible": False, "constrain": "domain"}
    return base.figure(
        [*wires, dots, handles],
        height=height,
        showlegend=False,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        xaxis=hidden | {"range": [-1.62, 1.62]},
        yaxis=hidden | {"range": [-1.4, 1.42], "scaleanchor": "x"},
        shapes=rings,
        annotations=labels + tags,
    )


def _tag(place: np.ndarray, text: str, lit: bool) -> dict[str, Any]:
    return {
        "x": float(place[0]),
        "y": float(place[1]),
        "text": text,
        "showarrow": False,
        "bgcolor": palette.VIOLET if lit else palette.GREY,
        "font": {"color": "white", "size": 17 if lit else base.FONT_SIZE, "weight": 700},
    }


def vector_table(
    names: Sequence[str],
    letters: Sequence[str],
    field: np.ndarray,
    fm_vectors: np.ndarray,
    ffm_vectors: np.ndarray,
    active: Sequence[int],
    lit: Pair,
) -> base.Figure:
    """Every vector of both models: a line for each feature, and for FFM a column for each field.

    Those that the row uses are tinted, and those of the pair `lit` are framed.
    """
    first_ffm = 1.3  # a gap parts FM's one column from FFM's
    cells, boxes = [], []
    for i, own in enumerate(field.tolist()):
        partner = sum(lit) - i if i in lit else None
        line = [(0.0, own, fm_vectors[i], partner is not None)]
        for g in range(len(letters)):
            framed = partner is not None and field[partner] == g
            line.append((first_ffm + g, g, None if g == own else ffm_vectors[i, g], framed))
        for x, colour, vector, framed in line:
            text = "·" if vector is None else "<br>".join(map(plain, vector))
            cells.append((x, i, f"<b>{text}</b>" if framed else text))
            if i in active and vector is not None:
                boxes.append(
                    {"type": "rect", "layer": "below"}
                    | {"x0": x - 0.47, "x1": x + 0.47, "y0": i - 0.47, "y1": i + 0.47}
                    | {"fillcolor": palette.tint(palette.field_colour(colour), 0.2)}
                    | {"line": {"color": palette.VIOLET, "width": 4 * int(framed)}}
                )
    xs, ys, texts = map(list, zip(*cells, strict=True))
    numbers = {"type": "scatter", "mode": "text", "x": xs, "y": ys, "text": texts}
    heads = [f"FFM<br>{in_colour(f'for {letter}', g)}" for g, letter in enumerate(letters)]
    bare = {"showgrid": False, "zeroline": False}
    return base.figure(
        [numbers | {"textfont": {"size": 13}, "hoverinfo": "skip"}],
        height=60 + 42 * len(names),
        shapes=boxes,
        xaxis=bare
        | {"side": "top", "range": [-0.55, first_ffm + len(letters) - 0.45], "tickangle": 0}
        | {"tickvals": [0, *(first_ffm + g for g in range(len(letters)))]}
        | {"ticktext": ["FM<br>for all", *heads]},
        yaxis=bare
        | {"range": [len(names) - 0.45, -0.55], "tickvals": list(range(len(names)))}
        | {"ticktext": [in_colour(name, g) for name, g in zip(names, field, strict=True)]},
    )


def in_colour(text: str, field: int) -> str:
    return f'<span style="color:{palette.field_colour(field)}"><b>{text}</b></span>'
