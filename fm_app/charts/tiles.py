"""The square of a sum as a floor of tiles, and the race that it wins."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fm_app.charts import base, palette

TRIANGLE, DIAGONAL = palette.BLUE, palette.GOLD
_UPPER, _LOWER, _ON_DIAGONAL = 1, -1, 0
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# What each step of the derivation shows. The rest of the square stays as a faint outline.
_SHOWN = {
    1: {_UPPER},
    2: {_UPPER, _LOWER},
    3: {_UPPER, _LOWER, _ON_DIAGONAL},
    4: {_UPPER, _LOWER, _ON_DIAGONAL},
    5: {_UPPER},
}
WAY_NAMES = (
    "All pairs, O(kn²)",
    "Trick, O(kn)",
    "Pairs of non-zeros, O(km²)",
    "Trick on non-zeros, O(km)",
)
_WAY_LOOKS = [(palette.ORANGE, "solid"), (palette.BLUE, "solid")]
_WAY_LOOKS += [(palette.ORANGE, "dash"), (palette.BLUE, "dash")]


def _short(value: float) -> str:
    return f"{round(value, 2):zg}".replace("-", "−")


def tiled_square(a: np.ndarray, step: int) -> base.Figure:
    """Tile i, j has sides |aᵢ| and |aⱼ|. Hatching marks a negative product."""
    active = np.flatnonzero(a)
    sides = np.abs(a[active])
    size = float(sides.sum()) or 1
    starts = np.cumsum(sides) - sides
    middles = starts + sides / 2
    rows, columns = np.indices((len(active),) * 2).reshape(2, -1)
    products, parts = a[active[rows]] * a[active[columns]], np.sign(columns - rows)
    shown = np.isin(parts, list(_SHOWN[step]))
    colours = {
        _UPPER: palette.tint(TRIANGLE, 0.6),
        _LOWER: palette.tint(TRIANGLE, 0.3),
        _ON_DIAGONAL: palette.tint(DIAGONAL, 0.55),
    }
    if step == 4:
        colours = dict.fromkeys(colours, palette.tint(palette.VIOLET, 0.4))
    faint = {_LOWER: palette.tint(TRIANGLE, 0.08), _ON_DIAGONAL: palette.tint(DIAGONAL, 0.2)}
    fills = [
        colours[part] if on else faint[part] if step == 5 else palette.CLEAR
        for part, on in zip(parts, shown, strict=True)
    ]
    names = [f"a{i + 1}".translate(_SUBSCRIPTS) for i in active]
    floor = {
        "type": "bar",
        "x": middles[columns].tolist(),
        "width": sides[columns].tolist(),
        "base": starts[rows].tolist(),
        "y": sides[rows].tolist(),
        "marker": {
            "color": fills,
            "line": {"color": palette.tint(palette.GREY, 0.15 if step == 4 else 0.7), "width": 1},
            "pattern": {"shape": np.where(shown & (products < 0), "/", "").tolist()}
            | {"fillmode": "overlay", "fgcolor": palette.GREY, "solidity": 0.2},
        },
        "hovertext": [
            f"{names[r]}{names[c]} = {_short(product)}"
            for r, c, product in zip(rows, columns, products, strict=True)
        ],
        "hoverinfo": "text",
    }
    roomy = shown & (sides[columns] > 0.085 * size) & (sides[rows] > 0.045 * size)
    numbers = _text(
        middles[columns[roomy]].tolist(),
        middles[rows[roomy]].tolist(),
        list(map(_short, products[roomy])),
    )
    if step == 4:
        whole = f"<b>{_short(a.sum())} × {_short(a.sum())} = {_short(a.sum() ** 2)}</b>"
        numbers = _text([size / 2], [size / 2], [whole], 22)
    crossed = middles.tolist() if step == 5 else []
    crosses = _text(crossed, crossed, ["✕"] * len(crossed), 20)
    named = sides > 0.05 * size  # the names of thinner tiles would overlap
    axis = {"tickvals": middles[named].tolist(), "showgrid": False, "zeroline": False}
    axis |= {"constrain": "domain", "tickangle": 0}
    values = [f"<b>{_short(value)}</b>" for value in a[active[named]]]
    names = np.array(names)[named].tolist()
    return base.figure(
        [floor, numbers, crosses],
        height=390,
        showlegend=False,
        barmode="overlay",
        xaxis=axis
        | {
            "side": "top",
            "range": [0, size],
            "ticktext": list(map("{}<br>{}".format, names, values)),
        },
        yaxis=axis
        | {"range": [size, 0], "scaleanchor": "x", "constraintoward": "top"}
        | {"ticktext": list(map("{} = {} ".format, names, values))},
    )


def _text(x: list[float], y: list[float], text: list[str], size: int = 15) -> dict[str, Any]:
    words = {"text": text, "textfont": {"size": size}, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "text", "x": x, "y": y} | words


def duration(seconds: float) -> str:
    for unit, size in (("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def race_lines(sizes: Sequence[int], seconds: np.ndarray, n: int) -> base.Figure:
    """Time against n on log scales, where the slope of a line is its power of n."""
    # The two lines for non-zeros can lie close, so the lower one's name goes underneath.
    lowest = 2 + int(np.argmin(seconds[2:, -1]))
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers+text",
            "x": list(sizes),
            "y": times.tolist(),
            "text": [""] * (len(sizes) - 1) + [f"<b>{name.split()[-1]}</b>"],
            "textposition": "bottom right" if way == lowest else "top right",
            "textfont": {"size": base.FONT_SIZE, "color": colour},
            "line": {"color": colour, "width": 3, "dash": dash},
            "marker": {"size": [13 if size == n else 5 for size in sizes], "opacity": 1}
            | {"symbol": "circle" if way % 2 else "square"},
            "cliponaxis": False,
            "hovertext": [f"{name}: {duration(time)}" for time in times],
            "hoverinfo": "text",
        }
        for way, (name, (colour, dash), times) in enumerate(
            zip(WAY_NAMES, _WAY_LOOKS, seconds, strict=True)
        )
    ]
    ticks = [10.0**power for power in range(-9, 0)]
    labels = [f"{number} {unit}" for unit in ("ns", "µs", "ms") for number in (1, 10, 100)]
    span = [
        min(-9, float(np.log10(seconds.min())) - 0.6),
        max(-1.2, float(np.log10(seconds.max())) + 0.6),
    ]
    return base.figure(
        traces,
        height=420,
        margin={"r": 56},
        showlegend=False,
        xaxis={"title": "Features, n", "type": "log", "tickvals": list(sizes)},
        yaxis={"title": "Time for one row", "type": "log", "range": span}
        | {"tickvals": ticks, "ticktext": labels},
    )
