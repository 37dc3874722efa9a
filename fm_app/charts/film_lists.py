"""A ranked list of films, the reasons for one of them, and the audience of a new one."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from fm_app import escape
from fm_app.charts import base, palette
from fm_app.charts.waterfall import plain, waterfall
from fm_core.recommending.film_lists import HIT, LIKED, LOWER

MARKS = {HIT: "★", LIKED: "✓", LOWER: "✗"}
COLOURS = {HIT: palette.GREEN, LIKED: palette.GREY, LOWER: palette.ORANGE}
ROW_HEIGHT = 29


def shortened(name: str, most: int) -> str:
    """Plotly markup for a name, cut to `most` characters."""
    return escape.plotly(name if len(name) <= most else name[: most - 1].rstrip() + "…")


def ranked_list(
    top: pd.DataFrame, names: Mapping[Any, str], *, heading: str = "score", lit: Any = None
) -> base.Figure:
    """A row for each film of `film_lists.top_films`. A click gives its id as `customdata`."""
    rows, items = list(range(len(top))), top["item"].tolist()
    statuses, reach = top["status"].tolist(), float(top["lead"].to_numpy().max(initial=1e-9))
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": rows,
        "x": (top["lead"].clip(lower=0) / reach).tolist(),
        "width": 0.86,
        "customdata": [[item] for item in items],
        "marker": {
            "color": [
                palette.tint(COLOURS.get(s, palette.BLUE), 0.42 if s == HIT else 0.2)
                for s in statuses
            ],
            "line": {"color": palette.BLUE, "width": [2 * (item == lit) for item in items]},
        },
        "hovertext": [
            f"{escape.plotly(names[item])}: {status}"
            for item, status in zip(items, statuses, strict=True)
        ],
        "hoverinfo": "text",
    }
    titles = [
        f" {MARKS.get(status, '')} {shortened(names[item], 38)}"
        for item, status in zip(items, statuses, strict=True)
    ]
    numbers = [plain(score, 0 if heading == "likes" else 2) for score in top["score"]]
    return base.figure(
        [
            bars,
            _text([0] * len(rows), rows, titles, "middle right"),
            _text([1.17] * (len(rows) + 1), [-0.9, *rows], [heading, *numbers], "middle left"),
        ],
        height=ROW_HEIGHT * (len(rows) + 1) + 8,
        showlegend=False,
        margin={"t": 0, "l": 0, "r": 0},
        xaxis={"range": [-0.01, 1.17], "visible": False},
        yaxis={
            "range": [len(rows) - 0.5, -1.4],
            "tickvals": rows,
            "ticktext": [str(row + 1) for row in rows],
            "showgrid": False,
            "zeroline": False,
        },
    )


def _text(x: list[Any], y: list[Any], text: list[str], position: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "text",
        "x": x,
        "y": y,
        "text": text,
        "textposition": position,
        "textfont": {"size": base.FONT_SIZE},
        "hoverinfo": "skip",
    }


def reason_names(lines: pd.DataFrame, names: Mapping[int, str]) -> list[str]:
    """Plain text for each line of `film_lists.reasons`."""

    def name(feature: str) -> str:
        field, _, label = feature.partition("=")
        if field == "liked":
            title = names[int(label)]
            return f"liked {title if len(title) <= 16 else title[:15].rstrip() + '…'}"
        plain_names = {"user": "user", "item": "film", "genre": label, "decade": label}
        return plain_names.get(field, f"{field} {label}")

    def line(of_user: str, of_film: str, n_terms: int) -> str:
        if of_user and of_film:
            return f"{name(of_user)} × {name(of_film)}"
        return f"w: {name(of_user or of_film)}" if of_user or of_film else f"{n_terms} other terms"

    return list(map(line, lines["user_feature"], lines["item_feature"], lines["n_terms"]))


def why(lines: pd.DataFrame, labels: list[str]) -> base.Figure:
    shown = [shortened(label, 30) for label in labels]
    return waterfall(shown, lines["value"].to_numpy(), total="score", height=ROW_HEIGHT * 11 + 8)


def audience(users: pd.DataFrame) -> base.Figure:
    """A dot for each user of `film_lists.audience_of_new_film`; the keenest are diamonds."""
    keenest = users["place"].notna()
    looks = [
        ("Other users", ~keenest, {"color": palette.tint(palette.GREY, 0.5), "size": 6}),
        ("The keenest", keenest, {"color": palette.BLUE, "size": 11, "symbol": "diamond"}),
    ]
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": users["taste"][shown].round(3).tolist(),
            "y": users["score"][shown].round(2).tolist(),
            "customdata": users.index[shown].tolist(),
            "marker": marker,
            "hovertemplate": "User %{customdata}<extra></extra>",
        }
        for name, shown, marker in looks
    ]
    return base.figure(
        traces,
        height=380,
        xaxis={"title": "Share of the user's likes in these genres", "tickformat": ".0%"},
        yaxis={"title": "How far the film stands out"},
    )
