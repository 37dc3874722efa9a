"""The playground's controls, and the way from their values to an experiment."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fm_app import controls, state
from fm_app.shared import shared
from fm_core.lab.recording import Experiment, Recording, record
from fm_core.lab.toys import Recipe, grid_of, known_cells
from fm_core.models.model import KINDS
from fm_core.models.trainer import Settings

Values = dict[str, Any]


class Knob(NamedTuple):
    label: str
    options: Sequence[Any]
    default: Any
    help: str | None = None


# fmt: off
MODEL_KNOBS = {
    "model": Knob("Model", KINDS, "FM"),
    "k": Knob("Factors, k", [1, 2, 3, 4, 8, 16, 32, 64], 2, "How many numbers a vector holds."),
    "rate": Knob("Rate, η", [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0], 0.1,
                 "The learning rate: the size of a training step."),
    "l2": Knob("L2, λ", [0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0], 0.01,
               "How hard each step pulls its parameters towards zero."),
    "solver": Knob("Optimiser", ["adagrad", "sgd"], "adagrad",
                   "SGD keeps η. AdaGrad shortens each feature's steps as training goes on."),
    "init": Knob("Initial scale", [0.0, 0.001, 0.01, 0.03, 0.1, 0.3, 1.0], 0.1,
                 "The spread of the random numbers that the vectors start from."),
    "epochs": Knob("Epochs", [1, 2, 5, 10, 20, 50, 100, 200, 300, 500, 1000], 100,
                   "Passes through the training rows."),
    "seed": Knob("Seed", range(20), 0, "Sets the starting vectors and the order of the rows."),
}
DATA_KNOBS = {
    "data": Knob("Data", ["planted", "films", "clicks"], "planted",
                 "Planted: made by a known model. Films: Rendle, 2010. Clicks: Juan et al., 2016."),
    "task": Knob("Predict", ["regression", "classification"], "regression",
                 "A number is regression, scored by RMSE. Yes or no is classification, scored by "
                 "log loss; for the films, yes is 4 stars or more."),
}
PLANTED_KNOBS = {
    "rows": Knob("Rows, N", [50, 100, 150, 200, 300, 500, 700, 1000], 300,
                 "Training rows. Once each allowed cell has one, cells repeat with fresh noise."),
    "noise": Knob("Noise", [0.0, 0.1, 0.2, 0.3, 0.5, 0.8, 1.0, 1.5], 0.3,
                  "The spread of the random error added to each row's true score."),
    "sparsity": Knob("Sparsity", [0.1, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9], 0.6,
                     "The share of the cells that training may never see."),
    "rank": Knob("True rank", [1, 2, 3, 4, 8], 2, "The k of the model that made the data."),
    "dependence": Knob("Dependence", [0.0, 0.25, 0.5, 0.75, 1.0], 0.0,
                       "Field dependence. At 0 the truth is an FM. At 1 a feature shows each field "
                       "an unrelated vector."),
    "world": Knob("Data seed", range(20), 0, "Draws another truth and other rows."),
}
NAMES = {
    "adagrad": "AdaGrad", "sgd": "SGD", "planted": "Planted", "films": "Films", "clicks": "Clicks",
    "regression": "Number", "classification": "Yes or no",
}
# fmt: on
KNOBS = MODEL_KNOBS | DATA_KNOBS | PLANTED_KNOBS
HIDDEN_AT_FIRST = {"films": "Charlie–Star Wars", "clicks": "NBC–Adidas"}
MOST_HIDDEN = 2  # any more could leave the films with no dislike to learn from
DEFAULTS: Values = {key: knob.default for key, knob in KNOBS.items()} | {"hide": ()}


def shown(value: Any) -> str:
    return NAMES.get(value) or state.encode(value) or "none"


def width(extra: int = 0) -> int:
    """Eight controls fit across a laptop, and three across a phone."""
    return round((114 + extra) * (1.22 if state.presenting() else 1))


def _cells_by_name(source: Any) -> dict[str, int]:
    return {grid_of(source).cell_name(cell): cell for cell in known_cells(source)}


def _draw(key: str, default: Any = None, disabled: bool = False) -> Any:
    label, options, usual, about = KNOBS[key]
    look: Any = {"help": about, "width": width(), "format_func": shown, "disabled": disabled}
    if isinstance(usual, str):
        return controls.choice(label, key, options, default or usual, style="select", **look)
    return controls.steps(label, key, options, usual, **look)


def data_controls() -> Values:
    source = _draw("data")
    values = {"data": source, "task": _draw("task", "classification" * (source == "clicks"))}
    if source == "planted":
        return values | {key: _draw(key) for key in PLANTED_KNOBS}
    hidden = controls.choices(
        "Cells held out for validation",
        f"hide_{source}",
        _cells_by_name(source),
        [HIDDEN_AT_FIRST[source]],
        style="select",
        max_selections=MOST_HIDDEN,
        width=460,
    )
    return values | {"hide": tuple(hidden)}


def model_controls() -> Values:
    kind = _draw("model")
    idle = ("k", "init") if kind in ("Linear", "Poly2") else ()
    return {"model": kind} | {key: _draw(key, disabled=key in idle) for key in [*MODEL_KNOBS][1:]}


def experiment_of(changes: Mapping[str, Any]) -> Experiment:
    v = DEFAULTS | dict(changes)
    if v["data"] == "planted":
        recipe = Recipe("planted", v["task"], *(v[key] for key in PLANTED_KNOBS))
    else:
        cells = _cells_by_name(v["data"])
        hidden = sorted(cells[name] for name in v["hide"] if name in cells)
        recipe = Recipe(v["data"], v["task"], hidden=tuple(hidden[:MOST_HIDDEN]))
    # Predictions are not clipped, so that an overshoot shows.
    settings = Settings(
        v["model"], v["task"], v["k"], v["rate"], v["l2"], v["solver"], v["init"], clip=False
    )
    return Experiment(recipe, settings, v["epochs"], v["seed"])


def as_pin(values: Mapping[str, Any]) -> str:
    """A run as one setting of the URL, such as `model:FM;k:4`."""
    changed = (key for key in values if key == "model" or values[key] != DEFAULTS[key])
    return ";".join(f"{key}:{state.encode(values[key])}" for key in changed)


def as_settings(values: Values) -> Values:
    """What puts the controls to these values."""
    hidden = {f"hide_{values['data']}": values["hide"]} if values["data"] != "planted" else {}
    return {key: values[key] for key in KNOBS} | hidden


def from_pin(text: str) -> Values:
    values = dict(DEFAULTS)
    for key, written in (part.split(":") for part in text.split(";")):
        if key == "hide":
            values[key] = tuple(filter(None, written.split(",")))
        else:
            values[key] = {state.encode(option): option for option in KNOBS[key].options}[written]
    return values


@shared(max_entries=48)
def recorded(experiment: Experiment) -> Recording:
    return record(experiment)


def warm_up() -> None:
    recorded(experiment_of({}))
