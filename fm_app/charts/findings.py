"""What a run on the visitor's data found: who won, through which pairs, and why for one row."""

import math
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from fm_app import escape
from fm_app.charts import base, palette
from fm_app.charts.waterfall import waterfall
from fm_core.workbench.interactions import RowTerms
from fm_core.workbench.leaderboard import BEHIND, UNSURE

_COLOURS = palette.MODEL_COLOURS | {"Bayesian FM": palette.VIOLET, "FMRanker": palette.BLUE}
_COLOURS |= {"LightFM": palette.GREEN}
_SYMBOLS = palette.MODEL_SYMBOLS | {"Bayesian FM": "hexagon"}
_LONGEST_NAME = 34
_LONGEST_VALUE = len("[2005-03-23, 2008-01-31)")


def rounded(value: float, digits: int = 3) -> str:
    """So many significant digits, without an exponent where that can be read."""
    if not 1e-5 < abs(value) < 1e9:
        return f"{value:.{digits}g}".replace("-", "−")
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    return f"{value:,.{decimals}f}".replace("-", "−")


def leaderboard(board: pd.DataFrame, axis_title: str) -> base.Figure:
    """A whisker that reaches the winner's line marks a gap that luck could explain."""
    traces: list[dict[str, Any]] = []
    # On a handful of rows, a short whisker would claim a certainty that the verdict denies.
    scores, margins = board["score"], board["gap ±"].fillna(0).mask(board["verdict"] == UNSURE, 0)
    for row, (name, verdict) in enumerate(board["verdict"].items()):
        colour, symbol = _COLOURS.get(name, palette.GREY), _SYMBOLS.get(name, "circle")
        whisker = {"array": [margins[name]], "color": colour, "thickness": 2, "width": 10}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": [scores[name]],
                "y": [row],
                "cliponaxis": False,
                "marker": {
                    "color": colour,
                    "size": 10,
                    "symbol": symbol + "-open" * (verdict == BEHIND),
                    "line": {"width": 2, "color": colour},
                },
                "error_x": whisker | {"visible": bool(margins[name])},
                "hoverinfo": "text",
                "hovertext": f"{name}: {rounded(board['gap'][name], 2)}"
                + f" ± {rounded(margins[name], 2)}" * bool(margins[name])
                + " behind the best",
            }
        )
    low, high = (scores - margins).min(), (scores + margins).max()
    room = 0.1 * (high - low) or 0.1
    winner = {"type": "line", "x0": scores.iloc[0], "x1": scores.iloc[0], "layer": "below"}
    winner |= {"y0": 0, "y1": len(board) - 0.5}
    numbers = [rounded(score, 4) for score in scores]
    column = {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False}
    column |= {"font": {"size": base.FONT_SIZE}}
    return base.figure(
        traces,
        height=70 + 54 * len(board),
        showlegend=False,
        margin={"r": 12 + 8 * max(map(len, numbers))},
        annotations=[column | {"y": row, "text": text} for row, text in enumerate(numbers)],
        shapes=[winner | {"line": {"color": palette.GREY, "dash": "dash", "width": 1.5}}],
        xaxis={"title": axis_title, "range": [low - room, high + room], "zeroline": False},
        yaxis=_rows([f"<b>{name}</b><br>{verdict}" for name, verdict in board["verdict"].items()]),
    )


def interactions(pairs: pd.DataFrame, axis_title: str) -> base.Figure:
    """Bars to the right are pairs that are worth more together than apart."""
    pairs = pairs.sort_values("effect", ascending=False)
    effects, names = pairs["effect"].tolist(), pairs[["first", "second"]].to_numpy().tolist()
    reach = 1.05 * max(map(abs, effects))
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(pairs))),
        "x": effects,
        "width": 0.6,
        "marker": {"color": [palette.POSITIVE if e > 0 else palette.NEGATIVE for e in effects]},
        "hoverinfo": "text",
        "hovertext": [escape.plotly(" × ".join(pair)) for pair in names],
    }
    # Each label takes the empty side of its row.
    labels = [
        {
            "x": 0,
            "y": row,
            "text": f"<b>{'+' * (effect > 0)}{rounded(effect, 2)}</b><br>{n:,} row{'s' * (n > 1)}",
            "xanchor": "right" if effect > 0 else "left",
            "align": "right" if effect > 0 else "left",
            "xshift": -4 if effect > 0 else 4,
            "showarrow": False,
            "font": {"size": base.FONT_SIZE - 1},
        }
        for row, (effect, n) in enumerate(zip(effects, pairs["rows"], strict=True))
    ]
    return base.figure(
        [bars],
        height=70 + 44 * len(pairs),
        annotations=labels,
        xaxis={"title": axis_title, "range": [-reach, reach], "zeroline": True},
        yaxis=_rows([_term_label(pair) for pair in names]) | {"showgrid": False},
    )


def explained_row(terms: RowTerms) -> base.Figure:
    labels = ["w₀", *(_term_label(names) for names, _ in terms.largest)]
    values = [terms.w0, *(value for _, value in terms.largest)]
    if terms.n_others:
        labels.append("all other terms")
        values.append(terms.score - sum(values))
    largest = max(map(abs, values)) or 1
    unit = 1 if 0.1 <= largest < 1000 else 10.0 ** math.floor(math.log10(largest))
    layout: Any = {} if unit == 1 else {"xaxis": {"title": f"in units of {rounded(unit, 1)}"}}
    return waterfall(labels, [v / unit for v in values], height=94 + 40 * len(values), **layout)


def _term_label(names: Sequence[str]) -> str:
    return "<br>× ".join(escape.plotly(short_name(name)) for name in names)


def short_name(feature: str) -> str:
    """The column's name gives way first: a range with a digit cut off is another range."""
    column, equals, value = " ".join(feature.split()).partition("=")
    value = _cut(value, _LONGEST_VALUE)
    name = _cut(column, _LONGEST_NAME - len(equals + value)) + equals + value
    return re.sub(r"=([<≥])(-?\d[\d.-]*)$", r" \1 \2", name)  # age=<17 would read as ≤


def _cut(text: str, length: int) -> str:
    """The end stays, since that is where similar names differ."""
    tail = length // 3
    return text if len(text) <= length else f"{text[: length - tail - 1]}…{text[-tail:]}"


def _rows(labels: list[str]) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "range": [len(labels) - 0.5, -0.6],
        "zeroline": False,
    }
