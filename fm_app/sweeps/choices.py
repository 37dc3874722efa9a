"""The controls of /hyperparameters, and its one-click maps."""

from typing import Any, NamedTuple

from fm_app import controls, state, uploads
from fm_app.charts.sweeps import TITLES, Measure, value_label
from fm_app.playground.knobs import KNOBS, shown, width
from fm_app.sweeps.sources import NAMES, Source
from fm_core.lab.sweeps import HYPERPARAMETERS, Axis, Cell, Plan, Scores, Sweep

MEASURES: dict[Measure, str] = {
    "validation": "Validation",
    "spread": "Spread over seeds",
    "gap": "Gap to training",
}
SHORT = {"k": "k", "l2": "λ", "rate": "η", "epochs": "epochs", "share": "N"}
_AXIS_NAMES = TITLES | {"share": "Rows, N"}


class Story(NamedTuple):
    settings: dict[str, Any]
    moral: str


STORIES = {
    "Bigger k": Story(
        {},
        "With little L2, a large k overfits. With enough, the spare factors do almost no harm. "
        "With too much, every k underfits.",
    ),
    "FFM needs early stopping": Story(
        {"data": "insteval", "model": "FFM", "across": "epochs", "k": 4},
        "With little L2, FFM is at its best within two epochs and then gets much worse. "
        "Switch on *Stop early* to keep each run's best.",
    ),
    "More rows": Story(
        {"down": "share"},
        "More rows help, if k is large enough to use them. "
        "Too large a k costs less with 1,000 rows than with 200.",
    ),
    "Rate and epochs": Story(
        {"across": "rate", "down": "epochs", "solver": "sgd"},
        "The good cells lie on a diagonal: smaller steps need more epochs. "
        "The largest steps diverge (✕).",
    ),
}


def _select(label: str, key: str, names: dict[str, str], default: str, wide: int = 0) -> Any:
    look: Any = {"format_func": names.get, "width": width(wide)}
    return controls.choice(label, key, names, default, style="select", **look)


def source_control() -> Source:
    name = _select("Data", "data", NAMES, "planted", wide=30)
    seed = controls.setting("world", KNOBS["world"].options, 0)
    return Source(name, seed, uploads.current() if name == "yours" else None)


def plan_controls(source: Source) -> Plan:
    values, usual = source.ladders()
    kind = _select("Model", "model", {"FM": "FM", "FFM": "FFM"}, "FM", wide=-28)
    across = _select("Across", "across", _AXIS_NAMES, "k", wide=6)
    others = {name: title for name, title in _AXIS_NAMES.items() if name != across}
    down = _select("Down", "down", others, "l2", wide=6)
    fixed = {
        name: controls.steps(
            _AXIS_NAMES[name],
            name,
            values[name],
            usual[name],
            format_func="{:.0%}".format if name == "share" else shown,
            help=KNOBS[name].help if name in KNOBS else "The share of the training rows to use.",
            width=width(-6),
        )
        for name in HYPERPARAMETERS
        if name not in (across, down)
    }
    solver = _select("Optimiser", "solver", {"adagrad": "AdaGrad", "sgd": "SGD"}, "adagrad")
    axes = Axis(across, values[across]), Axis(down, values[down])
    return Plan(*axes, kind, solver=solver, **usual | fixed)


def cell_controls(result: Sweep, scores: Scores) -> Cell:
    """The cell to look into. Either value may be left to the best that there is."""
    places = []
    for axis in (result.plan.across, result.plan.down):
        labels = {value: value_label(axis.name, value, result.n_train) for value in axis.values}
        value = controls.choice(
            f"Look at {SHORT[axis.name]}",
            f"at_{axis.name}",
            ["best", *axis.values],
            style="select",
            format_func=lambda value, labels=labels: labels.get(value, value),
            width=width(),
        )
        places.append(None if value == "best" else axis.values.index(value))
    column, row = places
    return scores.best(row, column)


def look_at(plan: Plan, point: dict[str, Any]) -> None:
    """For a click on the map."""
    at = plan.at((round(point["y"]), round(point["x"])))
    state.update(**{f"at_{axis.name}": at[axis.name] for axis in (plan.across, plan.down)})


def story_on_show() -> Story | None:
    """The story that the settings of the map amount to, if any."""
    settings = state.visit().settings
    keys = {"data", "world", "model", "across", "down", "solver", "stop", *HYPERPARAMETERS}
    changed = {key: settings.texts[key] for key in keys & settings.texts.keys() - settings.unlisted}
    for story in STORIES.values():
        if changed == {key: state.encode(value) for key, value in story.settings.items()}:
            return story
    return None
