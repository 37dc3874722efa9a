"""The data that a map can be made on, each with the values that suit it."""

from typing import Any, NamedTuple

from fm_app.playground.knobs import Values, experiment_of
from fm_app.shared import shared
from fm_core.data.datasets import Dataset, insteval_ratings, movielens_ratings
from fm_core.lab.sweeps import Plan
from fm_core.lab.trials import Split, split_dataset, split_toy

NAMES = {
    "planted": "Planted",
    "planted-clicks": "Planted clicks",
    "movielens": "MovieLens",
    "insteval": "InstEval",
    "yours": "Your data",
}
# In the playground's own terms, so that any cell can be opened there.
TOYS: dict[str, Values] = {
    "planted": {"noise": 0.5, "rank": 3, "sparsity": 0.4},
    "planted-clicks": {"task": "classification", "noise": 0.0, "sparsity": 0.4, "dependence": 0.5},
}
TOY_ROWS = 1000
REAL = {"movielens": movielens_ratings, "insteval": insteval_ratings}


class Ladders(NamedTuple):
    values: dict[str, tuple[Any, ...]]  # along an axis, or on the slider that holds it fixed
    usual: dict[str, Any]  # keywords of a Plan


_TOY = Ladders(
    {
        "k": (1, 2, 3, 4, 8, 16, 32, 64),
        "l2": (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0),
        "rate": (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0),
        "epochs": (1, 2, 5, 10, 20, 50, 100, 200),
        "share": (0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0),
    },
    {"k": 8, "l2": 0.01, "rate": 0.1, "epochs": 50, "share": 0.3, "init_scale": 0.1, "clip": False},
)
_RATINGS = Ladders(
    {
        "k": (2, 4, 8, 16, 32),
        "l2": (0.0, 0.01, 0.03, 0.1, 0.3),
        "rate": (0.02, 0.05, 0.1, 0.2, 0.5),
        "epochs": (1, 2, 5, 10, 20),
        "share": (0.1, 0.2, 0.5, 0.7, 1.0),
    },
    {"k": 8, "l2": 0.1, "rate": 0.1, "epochs": 10, "share": 1.0},
)


class Source(NamedTuple):
    name: str
    seed: int = 0  # of a toy's truth and rows, or of the split
    upload: Dataset | None = None

    def ladders(self) -> Ladders:
        if self.name == "planted-clicks":  # a click says less than a number, so it takes more rows
            return Ladders(_TOY.values, _TOY.usual | {"share": 0.7, "epochs": 20})
        if not self.upload:
            return _TOY if self.name in TOYS else _RATINGS
        values, usual = dict(_RATINGS.values), dict(_RATINGS.usual)
        if self.upload.task == "classification":
            values["l2"], usual["l2"] = (0.0, 0.001, 0.003, 0.01, 0.1), 0.003
        if len(self.upload.y) < 5_000:  # short epochs need more of them
            values["epochs"], usual["epochs"] = (5, 10, 20, 50, 100), 50
        return Ladders(values, usual)

    def split(self) -> Split:
        if self.upload:
            return split_dataset(self.upload, self.seed)
        return _public_split(self.name, self.seed)

    def in_playground(self, plan: Plan, point: dict[str, Any]) -> Values:
        """The playground's settings for the first seed of a toy's cell."""
        return TOYS[self.name] | {
            "world": self.seed,
            "rows": round(point["share"] * TOY_ROWS),
            "model": plan.kind,
            "solver": plan.solver,
            **{name: point[name] for name in ("k", "l2", "rate", "epochs")},
        }


@shared(max_entries=4)
def _public_split(name: str, seed: int) -> Split:
    if name in TOYS:
        return split_toy(experiment_of(TOYS[name] | {"rows": TOY_ROWS, "world": seed}).recipe)
    return split_dataset(REAL[name](), seed)
