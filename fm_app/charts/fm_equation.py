"""The pictures of the FM equation: vectors to move, and what k does to a fit."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from fm_app.charts import base, palette
from fm_app.charts.arrows import arrows
from fm_app.charts.pair_grids import LIT
from fm_core.lessons.hand_made import Feature, model_and_row, vector
from fm_core.lessons.low_rank import Fit

DEGREES = range(0, 360, 15)
LENGTHS = [quarter / 4 for quarter in range(9)]


def movable_arrows(features: Sequence[Feature], moving: int, pair: tuple[int, int]) -> base.Figure:
    """The pair's angle is shaded, the moving one's name bold. A click gives (degrees, length)."""
    V = model_and_row(features)[0].V
    first, second = (features[end] for end in pair)
    turn = (second.degrees - first.degrees + 180) % 360 - 180
    radius = 0.7 * min(first.length, second.length)
    rim = [vector(first.degrees + turn * share, radius) for share in np.linspace(0, 1, 16)]
    wedge = _points([np.zeros(2), *rim], mode="lines", fill="toself", line={"width": 0})
    wedge["fillcolor"] = palette.tint(LIT, 0.35)
    stops = list(product(DEGREES, LENGTHS[1:]))
    targets = _points(
        [vector(*stop) for stop in stops],
        mode="markers",
        marker={"size": 3, "color": palette.tint(palette.GREY, 0.45)},
        customdata=stops,
        hoverinfo="none",
    )
    return arrows(
        V,
        [f"<b>{f.name}</b>" if i == moving else f.name for i, f in enumerate(features)],
        range(len(features)),
        reach=2.5,
        behind=[targets, wedge],
        height=390,
        xaxis={"showgrid": False},
        yaxis={"showgrid": False},
    )


def _points(points: Sequence[np.ndarray], **look: Any) -> dict[str, Any]:
    x, y = np.transpose(points).round(3).tolist()
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "skip"} | look


def misses_by_k(ks: Sequence[int], fits: Sequence[Fit], k: int) -> base.Figure:
    seen, hidden = [fit.seen_miss for fit in fits], [fit.hidden_miss for fit in fits]
    curves = {  # each with the point at which it is named
        "Seen pairs": (seen, palette.GREY, "dot", len(ks) - 1),
        "Hidden pairs": (hidden, LIT, "solid", 2 + int(np.argmax(hidden[2:]))),
    }
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers+text",
            "x": list(ks),
            "y": misses,
            "text": [f"<b>{name}</b>" if place == named else "" for place in range(len(ks))],
            "textposition": "top left",
            "textfont": {"size": base.FONT_SIZE, "color": colour},
            "line": {"color": colour, "width": 3, "dash": dash},
            "marker": {"size": [14 if size == k else 6 for size in ks], "opacity": 1},
            "cliponaxis": False,
            "hovertemplate": f"{name}, k = %{{x}}: %{{y:.2f}}<extra></extra>",
        }
        for name, (misses, colour, dash, named) in curves.items()
    ]
    return base.figure(
        traces,
        height=250,
        showlegend=False,
        xaxis={"title": "Factors, k", "type": "log", "tickvals": list(ks)},
        yaxis={"title": "Miss (RMSE)", "range": [-0.05, 1.2 * max(seen + hidden)]},
    )
