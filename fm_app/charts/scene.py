"""A recorded run as the data that the playground's player draws."""

from base64 import b64encode
from typing import Any

import numpy as np

from fm_app.charts import palette
from fm_app.charts.learning_curves import LOSS_NAMES
from fm_core.lab.recording import Recording
from fm_core.lab.toys import Toy
from fm_core.lab.views import View

RUN_COLOUR, PINNED_COLOUR = palette.VIOLET, palette.GOLD  # no field on the page has either


def scene(run: Recording, pinned: Recording | None, planted: bool) -> dict[str, Any]:
    toy = run.toy
    floor = toy.loss_of_truth(toy.validation) if planted else None
    curves = [_curves(run, RUN_COLOUR)]
    if pinned and pinned.toy.task == toy.task:
        curves.append(_curves(pinned, PINNED_COLOUR))
    # The axis leaves room for a rise, and lets a blow-up go through the ceiling.
    losses = [loss for curve in curves for loss in curve["train"] + curve["validation"]]
    starts = [curve[rows][0] for curve in curves for rows in ("train", "validation") if curve[rows]]
    return {
        "epochs": run.epochs.tolist(),
        "moments": [_moment(epoch, len(toy.train.y)) for epoch in run.epochs],
        "diverged": run.diverged_in is not None,
        "fields": [
            {"name": name, "colour": palette.field_colour(f), "glyph": palette.field_glyph(f)}
            for f, name in enumerate(toy.grid.table)
        ],
        "labels": toy.grid.labels,
        "fieldOf": toy.grid.fields.tolist(),
        "views": [_view(view) for view in run.views],
        "grid": _grid(toy) | {"predictions": _packed(run.predictions)},
        "loss": {
            "name": LOSS_NAMES[toy.task],
            "curves": curves,
            "floor": floor,
            "top": 1.08 * max(min(max(losses), 2.5 * max(starts)), floor or 0, 0.1),
        },
    }


def _packed(numbers: np.ndarray) -> str:
    return b64encode(numbers.astype("<f4").tobytes()).decode()


def _moment(epoch: float, n_rows: int) -> str:
    if epoch.is_integer():
        return f"Epoch {epoch:g}"
    return f"Epoch {int(epoch) + 1}, row {round(epoch % 1 * n_rows)}"


def _curves(run: Recording, colour: str) -> dict[str, Any]:
    validation = run.validation_loss[np.isfinite(run.validation_loss)]
    return {
        "colour": colour,
        "epochs": run.epochs.tolist(),
        "train": run.train_loss.round(5).tolist(),
        "validation": validation.round(5).tolist(),
    }


def _view(view: View) -> dict[str, Any]:
    share = view.share_shown
    return {
        "name": view.name,
        "features": view.features.tolist(),
        "places": _packed(view.places),
        "arrows": view.places.shape[2] == 2,
        "reach": view.reach,
        "note": "" if share is None else f"One fixed plane: {share:.0%} of the final spread",
    }


def _grid(toy: Toy) -> dict[str, Any]:
    low, high = np.nanmin(toy.truth), np.nanmax(toy.truth)
    if toy.task == "classification":
        low, high = 0, 1
    elif low < 0:  # planted scores: zero is the middle, and a few extremes may saturate
        high = max(np.quantile(np.abs(toy.truth), 0.95).round(1), 0.1)
        low = -high
    return {
        "features": toy.grid.X.indices.reshape(len(toy.truth), -1).tolist(),
        "truth": [None if np.isnan(value) else round(value, 3) for value in toy.truth.tolist()],
        "heldOut": toy.held_out.astype(int).tolist(),
        "span": [float(low), float(high)],
        "colours": [palette.NEGATIVE, palette.POSITIVE],
    }
