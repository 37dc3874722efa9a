"""How a protocol moves a score, where one user's likes land, and how negatives are drawn."""

from collections.abc import Mapping, Sequence
from typing import Any

from fm_app.charts import base, palette
from fm_core.lab.mistakes import Scores
from fm_core.lab.ranked_list import Draws, RankedList
from fm_core.recommending.losses import WARP_MARGIN

_LOSS_LOOKS = {"WARP": (palette.BLUE, "circle"), "BPR": (palette.ORANGE, "square")}


def scoreboard(
    rows: Mapping[str, Scores | None], engine: str, baseline: bool = True, row_height: int = 76
) -> base.Figure:
    """AUC and precision@10 in two panels. A dashed line carries the first row's score down.

    A row whose scores are None is left empty. Whiskers are two standard errors.
    """
    known = {place: scores for place, scores in enumerate(rows.values()) if scores}
    top = max([0.2, *(score.precision for scores in known.values() for score in scores)])
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"shapes": []}
    for metric, title, suffix, left, span, ticks in [
        ("auc", "AUC", "", 0, [0.5, 1], [0.5, 0.75, 1]),
        ("precision", "Precision@10", "2", 0.54, [0, 1.45 * top], [0, 0.1, 0.2]),
    ]:
        # The numbers stand in one column, clear of every whisker and of the dashed line.
        column = 1.015 if metric == "auc" else 1.14 * top
        looks = [(engine, palette.BLUE, ""), ("Popularity", palette.GREY, "/")]
        for side, (name, colour, pattern) in enumerate(looks[: 1 + baseline]):
            values = [getattr(scores[side], metric) for scores in known.values()]
            margins = [getattr(scores[side], f"{metric}_margin") for scores in known.values()]
            y = [place + (0.38 * side - 0.19) for place in known]
            on_panel = {"y": y, "xaxis": f"x{suffix}", "hoverinfo": "skip"}
            fill = {"color": colour, "pattern": {"shape": pattern, "solidity": 0.6}}
            whiskers = {"array": margins, "color": palette.GREY, "thickness": 1.5, "width": 3}
            traces += [
                on_panel
                | {"type": "bar", "orientation": "h", "x": values, "width": 0.34, "name": name}
                | {"marker": fill, "error_x": whiskers, "showlegend": not suffix},
                on_panel
                | {
                    "type": "scatter",
                    "mode": "text",
                    "x": [column] * len(values),
                    "text": [f"{v:.3f}" if side else f"<b>{v:.3f}</b>" for v in values],
                    "textposition": "middle right",
                    "textfont": {"size": base.FONT_SIZE - side},
                    "cliponaxis": False,
                    "showlegend": False,
                },
            ]
        reach = [0.5, 1.14] if metric == "auc" else span
        layout[f"xaxis{suffix}"] = {
            "domain": [left, left + 0.46],
            "range": reach,
            "tickvals": ticks,
            "side": "top",
            "title": f"<b>{title}</b>",
            "zeroline": False,
        }
        if 0 in known:
            x = getattr(known[0].model, metric)
            layout["shapes"].append(
                {"type": "line", "xref": f"x{suffix}", "x0": x, "x1": x, "layer": "below"}
                | {"y0": -0.5, "y1": len(rows) - 0.5}
                | {"line": {"color": palette.BLUE, "dash": "dot", "width": 1}}
            )
    return base.figure(
        traces,
        height=100 + row_height * len(rows),
        barmode="overlay",
        showlegend=True,
        legend={"y": 0, "yanchor": "top"},
        yaxis={"tickvals": list(range(len(rows))), "ticktext": list(rows)}
        | {"range": [len(rows) - 0.5, -0.5], "showgrid": False, "zeroline": False},
        **layout,
    )


def whole_list(ranked: RankedList, k: int, names: Sequence[str]) -> base.Figure:
    """The list twice: all of it, which AUC judges, and the top k, which the user sees.

    `names` are those of the likes, in the order of their places, as Plotly markup.
    """
    places, n = ranked.places.tolist(), len(ranked.items)
    likes = {
        "type": "scatter",
        "mode": "markers",
        "name": "Held-out like",
        "x": places,
        "y": [0] * len(places),
        "hoverinfo": "text",
        "hovertext": [f"{place:,}. {name}" for place, name in zip(places, names, strict=True)],
        "marker": {"symbol": "star", "size": 15, "color": palette.ORANGE},
    }
    slots = {
        "type": "scatter",
        "mode": "markers",
        "x": list(range(1, k + 1)),
        "y": [0] * k,
        "hoverinfo": "skip",
        "showlegend": False,
        "marker": {"symbol": "circle-open", "size": 9, "color": palette.GREY},
    }
    zoomed = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
    band = {"type": "rect", "y0": -1, "y1": 1, "line": {"width": 0}, "layer": "below"}
    lit = {"x0": 0.5, "x1": k + 0.5, "fillcolor": palette.tint(palette.BLUE, 0.2)}
    strip = {"visible": False, "range": [-1, 1]}
    return base.figure(
        [likes | {"cliponaxis": False}, slots | zoomed, likes | zoomed],
        height=250,
        shapes=[
            band | {"x0": 0.5, "x1": n, "fillcolor": palette.FAINT},
            band | lit | {"line": {"width": 2, "color": palette.BLUE}},
            band | lit | {"xref": "x2", "yref": "y2"},
        ],
        xaxis={"title": f"AUC judges all {n:,} places", "range": [-0.01 * n, n]}
        | {"zeroline": False, "tickformat": ","},
        xaxis2={"title": f"The user sees the first {k}", "range": [0.5, k + 0.5], "anchor": "y2"}
        | {"dtick": 1 if k <= 10 else 5},
        yaxis=strip | {"domain": [0.75, 1]},
        yaxis2=strip | {"domain": [0, 0.25]},
    )


def negatives(draws: Draws, max_sampled: int, span: tuple[float, float]) -> base.Figure:
    """Each drawn film's score, measured from the like's. `span` covers all that could be drawn."""
    y, last = (-draws.margins).round(3).tolist(), len(draws.margins)
    low, high = min(span[0], -WARP_MARGIN) - 0.5, max(span[1], 0) + 0.8

    def taken(loss: str, draw: int, size: int) -> dict[str, Any]:
        colour, symbol = _LOSS_LOOKS[loss]
        look = {"symbol": f"{symbol}-open", "size": size, "color": colour, "line": {"width": 3}}
        place = {"x": [draw], "y": [y[draw - 1]], "name": f"{loss}'s negative"}
        return {"type": "scatter", "mode": "markers", "marker": look, "hoverinfo": "skip"} | place

    drawn = {"type": "scatter", "mode": "markers", "x": list(range(1, last + 1)), "y": y}
    drawn |= {"name": "Drawn film", "marker": {"color": palette.GREY, "size": 9}}
    across = {"xref": "paper", "x0": 0, "x1": 1, "layer": "below"}
    note = {"xref": "paper", "x": 1, "xanchor": "right", "yanchor": "bottom", "showarrow": False}
    note |= {"font": {"size": base.FONT_SIZE}}
    return base.figure(
        [drawn, taken("BPR", 1, 18), *([taken("WARP", last, 30)] if draws.warp_pull else [])],
        height=330,
        shapes=[
            across
            | {"type": "rect", "y0": -WARP_MARGIN, "y1": high, "line": {"width": 0}}
            | {"fillcolor": palette.tint(palette.BLUE, 0.1)},
            across | {"type": "line", "y0": 0, "y1": 0, "line": {"color": palette.GREY}},
        ],
        annotations=[
            note | {"y": 0, "text": "the liked film"},
            note | {"y": -WARP_MARGIN, "text": "above here: a rival for WARP"},
        ],
        xaxis={"title": "Draw", "range": [0.3, max_sampled + 0.7], "dtick": 1},
        yaxis={"title": "Score minus the like's", "range": [low, high], "showgrid": False},
    )


def pulls(places: Sequence[int], means: Sequence[Mapping[str, float]], marked: int) -> base.Figure:
    """Each loss's average pull against the like's place, with a marker at `marked`."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": loss,
            "x": list(places),
            "y": [round(mean[loss], 4) for mean in means],
            "line": {"color": colour, "width": 3},
            "marker": {"symbol": symbol, "size": [14 if p == marked else 6 for p in places]}
            | {"opacity": 1},
            "hovertemplate": f"{loss}: %{{y:.0%}} at place %{{x:,}}<extra></extra>",
        }
        for loss, (colour, symbol) in _LOSS_LOOKS.items()
    ]
    return base.figure(
        traces,
        height=330,
        xaxis={"title": "Place of the liked film", "type": "log", "dtick": 1, "tickformat": ","},
        yaxis={"title": "Average pull, of its maximum", "range": [-0.04, 1.05]}
        | {"tickformat": ".0%"},
    )
