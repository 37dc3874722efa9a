"""One step of training: what it does to the vectors, to the loss and to every parameter."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fm_app.charts import base, palette
from fm_app.charts.arrows import arrow, arrows
from fm_app.charts.field_table import Block, Cell, Row, field_table
from fm_app.charts.waterfall import plain
from fm_core.lessons.one_step import FEATURES, FIELD_OF, USERS, Step, row
from fm_core.models.definitions import FM

_HEIGHT = 370


def _line(x: Sequence[float], y: Sequence[float], colour: str, **look: Any) -> dict[str, Any]:
    trace = {"type": "scatter", "mode": "lines", "x": list(x), "y": list(y), "hoverinfo": "skip"}
    return trace | {"line": {"color": colour, "width": 3} | look}


def _note(x: float, y: float, text: str, colour: str, **place: Any) -> dict[str, Any]:
    font = {"size": base.FONT_SIZE, "color": colour}
    return {"x": x, "y": y, "text": text, "showarrow": False, "font": font} | place


def moving_vectors(steps: Sequence[Step]) -> base.Figure:
    """The active vectors before (dotted) and after the last step, and the others in grey."""
    step = steps[-1]
    active = step.example.active
    behind, notes = [], []
    for i, (x, y) in enumerate(step.before.V.tolist()):
        if i in active:
            trail = np.array([earlier.before.V[i] for earlier in steps] + [step.after.V[i]])
            behind.append(_line([0, x], [0, y], palette.field_colour(FIELD_OF[i]), dash="dot"))
            behind.append(
                _line(trail[:, 0].tolist(), trail[:, 1].tolist(), palette.VIOLET, width=5)
            )
        elif x or y:
            behind.append(arrow((x, y), palette.tint(palette.GREY, 0.45)))
            side = "bottom" if y > 0 else "top"
            notes.append(_note(x, y, FEATURES[i], palette.GREY, yanchor=side))
    names = [f"<b>{FEATURES[i]}</b>" for i in active]
    if not step.after.V.any():
        names, active = [], []
        notes.append(_note(0, 0, "<b>●</b>", palette.VIOLET))
        notes.append(_note(0, 0, "All seven vectors are still here", palette.VIOLET, yshift=20))
    return arrows(
        step.after.V[active],
        names,
        [FIELD_OF[i] for i in active],
        reach=max(1.6, 1.1 * float(np.abs(step.before.V).max())),
        behind=behind,
        height=_HEIGHT,
        annotations=notes,
    )


def loss_slope(step: Step) -> base.Figure:
    """The loss as a hill over the score, with its tangent at the point where the step begins."""
    example, (old, new), losses = step.example, step.scores, step.losses
    low, high = (0.5, 6.5) if example.loss == "squared" else (-3, 3)
    room = 0.15 * (max(high, old, new) - min(low, old, new))
    low, high = min(low, old - room, new - room), max(high, old + room, new + room)
    scores = np.linspace(low, high, 61).tolist()
    hill = [example.loss_and_error(score)[0] for score in scores]
    reach = np.array([-1, 1]) * 0.2 * (high - low)
    tangent = _line(old + reach, losses[0] + step.error * reach, palette.GREY, dash="dash", width=2)
    points = _line([old, new], losses, palette.VIOLET) | {
        "mode": "markers",
        "marker": {"color": palette.VIOLET, "size": 15, "symbol": ["circle-open", "circle"]}
        | {"line": {"width": 3, "color": palette.VIOLET}},
    }
    # "before" hangs over the hill, and "after" under it or, where that is full, higher up.
    downhill = 1 if step.error < 0 else -1
    pointer = {"showarrow": True, "arrowhead": 0, "arrowcolor": palette.VIOLET, "standoff": 9}
    notes = [
        _note(old, losses[0], f"before: <b>slope e = {plain(step.error)}</b>", palette.VIOLET)
        | pointer
        | {"ax": 30 * downhill, "ay": -85},
        _note(new, losses[1], "after", palette.VIOLET) | pointer | {"ax": 40 * downhill, "ay": -35},
    ]
    titles = {"squared": "Predicted rating, ŷ", "logistic": "Score, ŷ", "pairwise": "Lead, d"}
    return base.figure(
        [_line(scores, hill, palette.GREY), tangent, points],
        height=_HEIGHT,
        showlegend=False,
        annotations=notes,
        xaxis={"title": titles[example.loss], "range": [low, high], "zeroline": False},
        yaxis={"title": "Loss, L", "range": [-0.06 * max(hill), 1.2 * max(hill)]},
    )


def pair_text(vector: np.ndarray) -> str:
    return f"({', '.join(map(plain, vector))})"


def parameter_table(step: Step, alt: str) -> str:
    """Every parameter before and after, with its gradient between, as HTML."""
    example = step.example
    looks = ["on" if i in example.active else "off" for i in range(len(FEATURES))]

    def line(title: str, first: str, texts: list[str], apart: bool = False) -> Row:
        return Row(title, [Cell(first, "on" * bool(first)), *map(Cell, texts, looks)], apart)

    def three(symbol: str, bias: bool, texts: Callable[[FM], list[str]]) -> list[Row]:
        models = {"before": step.before, "gradient": step.gradient, "after": step.after}
        lines = []
        for stage, model in models.items():
            cells = texts(model)
            if stage == "gradient":
                cells = [c if look == "on" else "0" for c, look in zip(cells, looks, strict=True)]
            first = plain(model.w0) if bias else ""
            lines.append(line(f"{symbol} {stage}", first, cells, stage == "before"))
        return lines

    films = example.active[1:]
    titles = ["x"] if len(films) == 1 else ["x, liked", "x, rival"]
    rows = [
        line(title, "", [f"{x:.0f}" for x in row(example.user, film)])
        for title, film in zip(titles, films, strict=True)
    ]
    rows += three("w", True, lambda model: [plain(w) for w in model.w])
    rows += three("v", False, lambda model: [pair_text(v) for v in model.V])
    blocks = [Block("Bias", ["w₀"], None), Block("User", USERS, 0)]
    return field_table([*blocks, Block("Film", FEATURES[len(USERS) :], 1)], rows, alt, False)


def escape_from_zero(fm: Sequence[float], linear: Sequence[float]) -> base.Figure:
    """The training error by epoch of an FM, over that of the linear model."""
    epochs, colours = list(range(len(fm))), palette.MODEL_COLOURS
    end = {"xanchor": "right", "yanchor": "bottom", "yshift": 6}
    return base.figure(
        [
            _line(epochs, linear, palette.tint(colours["Linear"], 0.45), width=11),
            _line(epochs, fm, colours["FM"]),
        ],
        height=280,
        showlegend=False,
        annotations=[
            _note(epochs[-1], linear[-1], "<b>Linear: no vectors</b>", colours["Linear"], **end),
            _note(epochs[-1], fm[-1], "<b>FM</b>", colours["FM"], **end)
            | ({"yanchor": "top", "yshift": -6} if fm[-1] > 0.5 * linear[-1] else {}),
        ],
        xaxis={"title": "Epoch", "zeroline": False},
        yaxis={"title": "RMSE on the training rows", "range": [-0.08, 1.2 * max(*linear, *fm)]},
    )
