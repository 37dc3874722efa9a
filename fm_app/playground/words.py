"""What a run came to, in words and in numbers."""

import numpy as np

from fm_app import escape
from fm_app.charts.learning_curves import LOSS_NAMES
from fm_app.playground.knobs import KNOBS, Values, shown
from fm_core.lab.recording import Experiment, Recording

PAIR_WEIGHTS = {
    "Poly2": "w_{ij}",
    "FM": r"\langle \mathbf{v}_i, \mathbf{v}_j \rangle",
    "FFM": r"\langle \mathbf{v}_{i,f(j)}, \mathbf{v}_{j,f(i)} \rangle",
}


def loss_name(run: Recording) -> str:
    return LOSS_NAMES[run.toy.task].replace("Log", "log")


def outcome(run: Recording) -> str:
    if run.diverged_in:
        return (
            f"Training diverged in epoch {run.diverged_in}: steps overshot, and the numbers grew "
            "without bound. The run ends at its last step before they passed all sense. "
            "Lower η; try a tenth of it."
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


def worked_cell(experiment: Experiment, run: Recording) -> tuple[str, str]:
    """One cell's name, held out if any is, and its score at the end as an equation."""
    toy, kind = run.toy, experiment.settings.kind
    cell = int(toy.validation.cells[0] if len(toy.validation.y) else toy.held_out.argmax())
    terms = run.equation.terms(toy.grid.X[cell].toarray()[0])
    symbols = r"w_0 + \sum_i w_i x_i"
    if kind != "Linear":
        symbols += rf" + \sum_{{i<j}} {PAIR_WEIGHTS[kind]}\, x_i x_j"
    groups = []
    for size, name in enumerate(["bias", "features", "pairs"][: 2 + (kind != "Linear")]):
        numbers = "".join(f"{value:+.2f}" for term, value in terms.items() if len(term) == size)
        numbers = numbers.removeprefix("+")
        groups.append(rf"\underbrace{{({numbers})}}_{{{escape.katex(name)}}}")
    total = sum(terms.values())
    lines = rf"\hat y &= {symbols} \\ &= {' + '.join(groups)} \approx {total:.2f}"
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
