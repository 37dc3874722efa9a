"""One training step in KaTeX: each stage in symbols, and again with its numbers."""

import numpy as np

from fm_app import escape
from fm_app.charts import palette
from fm_app.charts.waterfall import plain
from fm_app.shared import shared
from fm_core.lessons import starts
from fm_core.lessons.one_step import FEATURES, FIELD_OF, Example, Step, row

run_on_ratings = shared(max_entries=16)(starts.run_on_ratings)
beside_logistic_regression = shared(max_entries=1)(starts.beside_logistic_regression)


def warm_up() -> None:
    """Train what the page shows first, and compile the losses for use from Python."""
    beside_logistic_regression()
    for loss in ("squared", "pairwise"):
        Example(loss, 0, 0).loss_and_error(0.0)


def _number(value: float) -> str:
    return plain(value).replace("−", "-")


def _factor(value: float) -> str:
    """In brackets if it is negative, to stand after a sign."""
    text = _number(value)
    return f"({text})" if text.startswith("-") else text


def _column(vector: np.ndarray) -> str:
    return r"\begin{pmatrix}" + r"\\".join(map(_number, vector)) + r"\end{pmatrix}"


def _own(symbol: str, i: int) -> str:
    name = palette.in_katex(escape.katex(FEATURES[i]), palette.field_colour(FIELD_OF[i]))
    return rf"{symbol}_{{{name}}}"


def _v(i: int) -> str:
    return _own(r"\mathbf v", i)


def _lines(*lines: str) -> str:
    return r"\begin{aligned}" + r"\\".join(lines) + r"\end{aligned}"


def prediction(step: Step) -> str:
    model, (user, film, *rival) = step.before, step.example.active
    score = rf"&= \mathbf{{{_number(step.scores[0])}}}"
    if rival:
        both = [_factor(model.score(row(user, i))) for i in (film, *rival)]
        symbols = " - ".join(_own(r"\hat y", i) for i in (film, *rival))
        return _lines(f"d &= {symbols}", f"&= {' - '.join(both)}", score)
    first, *others = model.terms(row(user, film)).values()
    return _lines(
        rf"\hat y &= w_0 + {_own('w', user)} + {_own('w', film)}",
        rf"&\quad + \langle {_v(user)}, {_v(film)} \rangle",
        "&= " + " + ".join([_number(first), *map(_factor, others)]),
        score,
    )


def error(step: Step) -> str:
    y, score, chance = f"{step.example.y:g}", _number(step.scores[0]), _number(step.chance)
    loss, slope, numbers = {
        "squared": (r"\tfrac12 (\hat y - y)^2", r"\hat y - y", f"{score} - {y}"),
        "logistic": (
            r"-\log \sigma(\hat y)" if step.example.y else r"-\log (1 - \sigma(\hat y))",
            r"\sigma(\hat y) - y",
            f"{chance} - {y}",
        ),
        "pairwise": (r"-\log \sigma(d)", r"\sigma(d) - 1", f"{chance} - 1"),
    }[step.example.loss]
    by = "d" if step.example.loss == "pairwise" else r"\hat y"
    return _lines(
        f"L &= {loss} = {_number(step.losses[0])}",
        rf"e &= \frac{{\partial L}}{{\partial {by}}} = {slope}",
        rf"&= {numbers} = \mathbf{{{_number(step.error)}}}",
    )


def gradient(step: Step) -> str:
    """Of the user's vector."""
    V, (user, *films) = step.before.V, step.example.active
    symbols, numbers = " - ".join(map(_v, films)), " - ".join(_column(V[i]) for i in films)
    if len(films) > 1:
        symbols, numbers = f"({symbols})", rf"\left[{numbers}\right]"
    if step.l2:
        symbols += rf" + \lambda\, {_v(user)}"
        numbers += f" + {step.l2:g} {_column(V[user])}"
    return _lines(
        rf"\mathbf g &= e\, {symbols}",
        f"&= {_number(step.error)} {numbers}",
        f"&= {_column(step.gradient.V[user])}",
    )


def update(step: Step) -> str:
    """Of the user's vector."""
    user = step.example.user
    before, slope, after = (_column(m.V[user]) for m in (step.before, step.gradient, step.after))
    return _lines(
        rf"{_v(user)} &\leftarrow {_v(user)} - \eta\, \mathbf g",
        f"&= {before} - {step.learning_rate:g} {slope}",
        f"&= {after}",
    )
