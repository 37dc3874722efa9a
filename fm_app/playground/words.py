"""What a run came to, in words and in numbers."""

import numpy as np

from fm_app import escape
from fm_app.charts.learning_curves import LOSS_NAMES
from fm_app.playground.knobs import KNOBS, Values, shown
from fm_core.lab.recording import Experiment, Recording
from fm_core.lab.toys import Toy
from fm_core.models.definitions import Linear

PAIR_WEIGHTS = {
    "Poly2": "w_{ij}",
    "FM": r"\langle \mathbf{v}_i, \mathbf{v}_j \rangle",
    "FFM": r"\langle \mathbf{v}_{i,f(j)}, \mathbf{v}_{j,f(i)} \rangle",
}
PAIR_SYMBOLS = {
    "Poly2": "$w_{ij}$ is a pair's own weight, which stays 0 if training never sees the pair.",
    "FM": r"$\mathbf{v}_i$ is its vector.",
    "FFM": r"$\mathbf{v}_{i,f(j)}$ is its vector for the field of feature $j$.",
}


def loss_name(run: Recording) -> str:
    return LOSS_NAMES[run.toy.task].replace("Log", "log")


def outcome(run: Recording) -> str:
    if run.diverged_in:
        return (
            f"Training diverged in epoch {run.diverged_in}: each step overshot, which made the "
            "next error and the next step larger. The player stops at the last step before the "
            "numbers ran away. Lower η; try a tenth of it."
        )
    text = f"After epoch {run.epochs[-1]:g}, {loss_name(run)} is {run.train_loss[-1]:.3f} on the "
    if not len(run.toy.validation.y):
        return text + "training rows. No cell is held out, so nothing checks the rest of the grid."
    best = int(run.validation_loss.argmin())
    text += f"training rows and {run.validation_loss[-1]:.3f} on the validation rows."
    if run.validation_loss[best] < 0.98 * run.validation_loss[-1]:
        text += f" Stopping at epoch {run.epochs[best]:g} would have given "
        text += f"{run.validation_loss[best]:.3f}."
    return text


def differences(values: Values, pinned: Values) -> str:
    """How the pinned run was set otherwise."""
    changed = [key for key in KNOBS if values[key] != pinned[key]]
    parts = [f"{KNOBS[key].label.split(', ')[-1]} = {shown(pinned[key])}" for key in changed]
    if values["hide"] != pinned["hide"]:
        parts.append("other held-out cells")
    return ", ".join(parts) or "the same settings"


def comparison(run: Recording, pinned: Recording) -> str:
    if pinned.diverged_in:
        return f"It diverged in epoch {pinned.diverged_in}."
    if run.toy.task != pinned.toy.task:
        return "It has another task, so its loss is of another kind and is not drawn."
    if not len(pinned.toy.validation.y):
        return f"Its training {loss_name(run)} ended at {pinned.train_loss[-1]:.3f}."
    theirs = round(float(pinned.validation_loss[-1]), 3)
    text = f"Its validation {loss_name(run)} ended at {theirs:.3f}"
    if not all(map(np.array_equal, run.toy.validation, pinned.toy.validation)):
        return f"{text}, but on other rows, so the two are not a fair match."
    if run.diverged_in:
        return f"{text}."
    lead = theirs - round(float(run.validation_loss[-1]), 3)
    if not lead:
        return f"{text}: a tie."
    return f"{text}: this run is {abs(lead):.3f} {'better' if lead > 0 else 'worse'}."


def worked_cell(toy: Toy, equation: Linear) -> tuple[str, str]:
    """One cell's name, held out if any is, and its score at the end as an equation."""
    kind = type(equation).__name__
    cell = int(toy.validation.cells[0] if len(toy.validation.y) else toy.held_out.argmax())
    terms = equation.terms(toy.grid.X[cell].toarray()[0])
    symbols = r"w_0 + \sum_i w_i x_i"
    if kind != "Linear":
        symbols += rf" + \sum_{{i<j}} {PAIR_WEIGHTS[kind]}\, x_i x_j"
    groups = []
    for size, name in enumerate(["bias", "features", "pairs"][: 2 + (kind != "Linear")]):
        numbers = "".join(f"{value:+.2f}" for term, value in terms.items() if len(term) == size)
        numbers = numbers.removeprefix("+")
        groups.append(rf"\underbrace{{({numbers})}}_{{{escape.katex(name)}}}")
    total = sum(terms.values())
    sums = " + ".join(groups[:2]) + "".join(rf"\\ &\quad + {pairs}" for pairs in groups[2:])
    lines = rf"\hat y &= {symbols} \\ &= {sums} \approx {total:.2f}"
    return toy.grid.cell_name(cell), rf"\begin{{aligned}} {lines} \end{{aligned}}"


def step_rule(experiment: Experiment) -> str:
    settings = experiment.settings

    def rule(rate: str, l2: str) -> str:
        size = rf"\frac{{{rate}}}{{\sqrt{{G}}}}" if settings.solver == "adagrad" else rate
        return (
            rf"\theta - {size} \left( \frac{{\partial L}}{{\partial \theta}} + {l2}\,\theta \right)"
        )

    numbers = rule(f"{settings.learning_rate:g}", f"{settings.l2:g}")
    symbols = rule(r"\eta", r"\lambda")
    return rf"\begin{{aligned}} \theta &\leftarrow {symbols} \\ &= {numbers} \end{{aligned}}"


def score_symbols(kind: str, task: str) -> str:
    text = "$x_i$ is 1 for the cell's own features and 0 for the rest. $w_0$ is the bias and "
    text += "$w_i$ a feature's weight. " + PAIR_SYMBOLS.get(kind, "")
    return text + r" The grid shows the chance $1/(1+e^{-\hat y})$." * (task == "classification")


def step_symbols(experiment: Experiment, run: Recording) -> str:
    text = r"$\theta$ is any parameter of the row's features, and $L$ the row's loss."
    if experiment.settings.solver == "adagrad":
        text += (
            " $G$ starts at 1 and adds up squared gradients. Each weight has its own. The numbers"
            " in a feature's vectors share one, which adds their mean square."
        )
    if run.y_scale != 1:
        text += f" Training divides these targets by their spread, {run.y_scale:.2f}."
    return text
