"""A playground run, written out as a script."""

from dataclasses import fields

from fm_core.lab.recording import Experiment

_TEMPLATE = """\
import fm_core as fm
from fm_core.lab.toys import Recipe, make_toy
from sklearn.metrics import {metric}

toy = make_toy(Recipe({recipe}))
model = fm.{estimator}(
{keywords}
)
model.fit(toy.table(toy.train), toy.train.y){remark}

for name, rows in [{samples}]:
    predicted = model.{predict}
    print(name, f"{{{metric}(rows.y, predicted{labels}):.3f}}")
"""


def as_python(experiment: Experiment, diverged_in: int | None = None) -> str:
    """It prints the losses at the end of the run, through the public estimators."""
    recipe, settings = experiment.recipe, experiment.settings
    regression = recipe.task == "regression"
    keywords = {
        "n_factors": settings.n_factors,
        "learning_rate": settings.learning_rate,
        "l2": settings.l2,
        "solver": settings.solver,
        "init_scale": settings.init_scale,
        "n_epochs": experiment.n_epochs,
        "early_stopping": False,
        "clip": settings.clip,
        "roles": "category",
        "random_state": experiment.seed,
    }
    if settings.kind in ("Linear", "Poly2"):
        del keywords["n_factors"], keywords["init_scale"]
    changed = [
        field.name for field in fields(recipe) if getattr(recipe, field.name) != field.default
    ]
    samples = '("training", toy.train)'
    if recipe.source == "planted" or recipe.hidden:
        samples += ', ("validation", toy.validation)'
    return _TEMPLATE.format(
        metric="root_mean_squared_error" if regression else "log_loss",
        recipe=", ".join(f"{name}={getattr(recipe, name)!r}" for name in changed),
        estimator=settings.kind + ("Regressor" if regression else "Classifier"),
        keywords="\n".join(f"    {name}={value!r}," for name, value in keywords.items()),
        remark=f"  # raises: it diverges in epoch {diverged_in}" if diverged_in else "",
        samples=samples,
        predict="predict(toy.table(rows))" if regression else "predict_proba(toy.table(rows))",
        labels="" if regression else ", labels=[0, 1]",
    ).replace("'", '"')
