"""What a map shows, in words."""

import numpy as np
import pandas as pd

from fm_app.charts.learning_curves import GIBBS, LOSS_NAMES
from fm_app.charts.sweeps import Measure, value_label, written
from fm_app.sweeps.choices import SHORT
from fm_core.lab.sweeps import Axis, Cell, Scores, Sweep


def loss_name(result: Sweep) -> str:
    return LOSS_NAMES[result.task].replace("Log", "log")


def setting(result: Sweep, axis: Axis, cell: Cell) -> str:
    value = result.plan.at(cell)[axis.name]
    return f"{SHORT[axis.name]} = {value_label(axis.name, value, result.n_train)}"


def cell_name(result: Sweep, cell: Cell) -> str:
    return ", ".join(setting(result, axis, cell) for axis in (result.plan.across, result.plan.down))


def map_key(result: Sweep, scores: Scores, measure: Measure) -> str:
    name = loss_name(result)
    text = {
        "validation": f"Validation {name}, mean of {result.plan.n_seeds} seeds. Blue is better.",
        "spread": f"The standard deviation of validation {name} over seeds. Blue is steadier.",
        "gap": f"Validation {name} minus training {name}. Orange is the widest gap.",
    }[measure]
    if np.isfinite(scores.validation).any():
        best = scores.best()
        text += f" ★ Best: {cell_name(result, best)}, at {written(scores.validation[best])}."
    return text + " ✕ A seed diverged." * bool(np.isinf(scores.validation).any())


def cell_summary(result: Sweep, scores: Scores, cell: Cell) -> str:
    name, score = cell_name(result, cell), scores.validation[cell]
    if not np.isfinite(score):
        return f"{name}: " + ("not run yet." if np.isnan(score) else "diverged. Lower η.")
    spread = f" ± {written(scores.spread[cell])}" * bool(np.isfinite(scores.spread[cell]))
    return f"{name}: validation {written(score)}{spread}, training {written(scores.train[cell])}."


def cut_summary(result: Sweep, scores: Scores, axis: Axis, cell: Cell) -> str:
    across = axis == result.plan.across
    best = scores.best(row=cell[0]) if across else scores.best(column=cell[1])
    held = setting(result, result.plan.down if across else result.plan.across, cell)
    if not np.isfinite(scores.validation[best]):
        return f"With {held}, no run has a score."
    return f"With {held}, validation is best at {setting(result, axis, best)}."


def luck_of_the_rows(result: Sweep, scores: Scores) -> str:
    ran = np.isfinite(scores.validation)
    shift = float(np.median(scores.test[ran] - scores.validation[ran]))
    return (
        f"Validation and test are two samples of {result.n_held_out // 2:,} rows, and one is "
        f"usually a little easier. Here the median cell, which nobody chose, scores "
        f"{written(abs(shift))} {'worse' if shift > 0 else 'better'} on the test rows."
    )


def against_gibbs(scores: Scores, gibbs: tuple[float, float]) -> str:
    beaten, lead = int(np.sum(scores.validation < gibbs[0])), gibbs[1] - scores.test[scores.best()]
    verdict = f"is {written(abs(lead))} {'ahead of' if lead > 0 else 'behind'}"
    return (
        f"Cells that beat Gibbs on the validation rows: **{beaten} of {scores.validation.size}**. "
        f"On the test rows, the best cell {verdict if abs(lead) >= 5e-4 else 'ties with'} it."
    )


def report_table(result: Sweep, scores: Scores, gibbs: tuple[float, float]) -> str:
    best = scores.best()
    rivals = {
        f"★ {cell_name(result, best)}": (scores.validation[best], scores.test[best]),
        GIBBS: gibbs,
    }
    lines = [f"|{name}|{written(a)}|**{written(b)}**|" for name, (a, b) in rivals.items()]
    return "\n".join([f"|{LOSS_NAMES[result.task]}|Validation|Test|", "|-|-|-|", *lines])


def optimism(curse: pd.DataFrame) -> str:
    rows, excess = curse.validation_rows.tolist(), (curse.test - curse.validation).abs().tolist()
    return (
        f"On average, the winner looks {written(excess[0])} better than it is when {rows[0]:,} "
        f"rows choose it, and {written(excess[-1])} when {rows[-1]:,} do."
    )
