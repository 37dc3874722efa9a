"""The FM and FFM of the field-aware lesson: trained once for all visitors, and written out."""

from itertools import product

import numpy as np

from fm_app import escape
from fm_app.charts import palette
from fm_app.shared import shared
from fm_core.lessons.adverts import AdvertLog, Fit, click_chance, pairs_in, slot
from fm_core.models.definitions import FFM, FM
from fm_core.models.model import Kind

KINDS: tuple[Kind, ...] = ("FM", "FFM")
FIELD_COUNTS, K_VALUES = (2, 3, 4, 5), (1, 2, 3, 4, 6)


@shared(max_entries=64)
def fitted(log: AdvertLog, kind: Kind, k: int) -> Fit:
    return log.fit(kind, k)


def warm_up() -> None:
    for n_fields, kind, k in product(FIELD_COUNTS, KINDS, K_VALUES):
        fitted(AdvertLog(n_fields), kind, k)


def _name(log: AdvertLog, i: int) -> str:
    colour = palette.field_colour(log.field_of[i])
    return palette.in_katex(escape.katex(log.features[i]), colour)


def _vector(log: AdvertLog, model: FM | FFM, i: int, j: int) -> str:
    i, *met = slot(model, i, j)
    letters = [
        palette.in_katex(rf"\text{{{log.letters[g]}}}", palette.field_colour(g)) for g in met
    ]
    return rf"\mathbf v_{{{','.join([_name(log, i), *letters])}}}"


def _dot(log: AdvertLog, model: FM | FFM, i: int, j: int) -> str:
    return rf"\langle {_vector(log, model, i, j)}, {_vector(log, model, j, i)} \rangle"


def equation(log: AdvertLog, model: FM | FFM, x: np.ndarray, lit: tuple[int, int]) -> str:
    """Every term of one row's score in KaTeX, with its value beside it."""
    terms = model.terms(x)
    singles = [f"w_{{{_name(log, i)}}}" for i in np.flatnonzero(x).tolist()]
    linear = "+".join(["w_0", *singles[:3]])
    if singles[3:]:
        linear += r"\\ \quad+\," + "+".join(singles[3:])
    lines = [rf"\hat y = {linear} & {sum(v for t, v in terms.items() if len(t) < 2):+.2f}"]
    for pair in pairs_in(x):
        term, value = _dot(log, model, *pair), f"{terms[pair]:+.2f}"
        if pair == lit:
            term = palette.in_katex(rf"\boxed{{{term}}}", palette.VIOLET)
            value = palette.in_katex(rf"\mathbf{{{value}}}", palette.VIOLET)
        lines.append(rf"\quad+\,{term} & {value}")
    chance = rf"\sigma(\hat y) = {100 * click_chance(model, x):.0f}\%"
    lines.append(
        rf"\text{{Click chance }} {chance} & \overline{{\mathbf{{{model.score(x):+.2f}}}}}"
    )
    return r"\begin{array}{lr}" + r"\\".join(lines) + r"\end{array}"


def worked_pair(log: AdvertLog, model: FM | FFM, i: int, j: int) -> str:
    """One pair's dot product in KaTeX, factor by factor."""
    own, other = model.V[slot(model, i, j)], model.V[slot(model, j, i)]
    products = "+".join(f"({a:.2f})({b:.2f})" for a, b in zip(own, other, strict=True))
    steps = [_dot(log, model, i, j), f"={products}", f"={model.pair_weight(i, j):+.2f}"]
    return r"\begin{aligned}&" + r"\\&".join(steps) + r"\end{aligned}"
