"""The page's settings, and the model that they give. Presets are trained once for everybody."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd

from fm_app import background, controls, uploads
from fm_app.recommender import library
from fm_app.recommender.library import BUNDLED, Library
from fm_app.shared import shared
from fm_core.recommending import film_lists, pipeline
from fm_core.recommending.lightfm_ranker import lightfm_available
from fm_core.recommending.pipeline import ENGINES, Likes, Recipe, Run

LOSS_NAMES = {"warp": "WARP", "bpr": "BPR", "warp-kos": "k-OS"}
OPTIONS: dict[str, list[Any]] = {
    "stars": [half / 2 for half in range(1, 11)],
    "split": ["random", "time"],
    "features": list(pipeline.FILM_FEATURES),
    "people": [False, True],
    "normalize": [False, True],
    "weights": [False, True],
    "k": [1, 2, 4, 8, 16, 32, 64, 100, 150],
    "epochs": [1, 2, 5, 10, 15, 20, 30, 50, 100],
    "rate": ["auto", *controls.log_steps(0.005, 1)],
    "l2": ["auto", 0.0, *controls.log_steps(1e-5, 0.01)],
    "draws": [1, 3, 10, 30, 100],
    "seed": list(range(10)),
}


def engines() -> list[str]:
    return [name for name in ENGINES if name != "LightFM" or lightfm_available()]


def loss_name(loss: str) -> str:
    return LOSS_NAMES.get(loss, loss)


def read_recipe(films: Library) -> Recipe:
    """Every view needs the settings, but only the pipeline draws their controls."""
    default = pipeline.good_default(controls.setting("engine", engines(), engines()[0]))
    options = OPTIONS | {"loss": list(ENGINES[default.engine].losses)}
    chosen: dict[str, Any] = {
        key: controls.setting(key, options[key], getattr(default, key)) for key in options
    }
    chosen["people"] &= not films.movies.users.columns.empty
    chosen["weights"] &= chosen["loss"] != "warp-kos"
    return replace(default, **chosen)


def preset(label: str, recipe: Recipe, **settings: Any) -> None:
    controls.preset(label, asdict(recipe) | settings, reset=False)


@dataclass(frozen=True)
class Prepared:
    likes: Likes
    baseline: Run  # popularity
    users: pd.Index  # those with a training like
    first_user: int


def _prepare(films: Library, *how: Any) -> Prepared:
    likes = pipeline.split_likes(films.movies, *how)
    users = pd.Index(likes.train["user"]).unique().sort_values()
    baseline = pipeline.popularity(films.movies, likes)
    return Prepared(likes, baseline, users, film_lists.typical_user(likes))


@shared(max_entries=4)
def _prepare_public(name: str, *how: Any) -> Prepared:
    return _prepare(library.public(name), *how)


def prepare(films: Library, recipe: Recipe) -> Prepared:
    how = (recipe.stars, recipe.split, recipe.seed)
    if films.public:
        return _prepare_public(films.source.name, *how)
    return uploads.remembered(
        "recommender:likes", (films.source, how), lambda: _prepare(films, *how)
    )


Work = Callable[..., Any]  # pipeline.train or pipeline.cold_start_contest
_finished: set[tuple[Work, Recipe]] = set()


@shared(max_entries=2 * 2 * len(ENGINES))  # room for every preset, so that none is ever dropped
def _for_everybody(work: Work, recipe: Recipe, *, _report: Work = lambda *news: None) -> Any:
    films = library.public(BUNDLED)
    result = work(films.movies, prepare(films, recipe).likes, recipe, _report)
    _finished.add((work, recipe))
    return result


def result_of(label: str, work: Work, films: Library, recipe: Recipe) -> tuple[Any, bool]:
    """The result, or as much as there is of it, and whether it is whole. Shows the progress."""
    presets = (pipeline.good_default(recipe.engine), pipeline.common_recipe(recipe.engine))
    is_shared = films.source.name == BUNDLED and recipe in presets
    if is_shared and (work, recipe) in _finished:
        earlier = background.latest(label)
        if earlier and earlier.settings != (films.source, recipe):
            earlier.cancel()
        return _for_everybody(work, recipe), True
    likes = prepare(films, recipe).likes
    job = background.run(
        label,
        lambda job: (
            _for_everybody(work, recipe, _report=job.report)
            if is_shared
            else work(films.movies, likes, recipe, job.report)
        ),
        (films.source, recipe),
    )
    if job is None or job.status == "failed":
        return None, False
    return (job.result, True) if job.status == "done" else (job.partial, False)


def warm_up() -> None:
    """Train the default model, and index the titles that exports are matched with."""
    _for_everybody(pipeline.train, pipeline.good_default(engines()[0]))
    library.public(BUNDLED).titles.find("Toy Story")


@dataclass(frozen=True)
class Scene:
    """All that a view of the page works from."""

    films: Library
    recipe: Recipe
    prepared: Prepared
    run: Run | None  # None until the first epoch is done
    finished: bool

    @property
    def likes(self) -> Likes:
        return self.prepared.likes

    def remembered(self, name: str, depends_on: object, compute: Callable[[], Any]) -> Any:
        """The visitor's last result of this name, while the model stays the same."""
        model = (self.films.source, self.recipe, self.run and self.run.curve[-1].epoch)
        return uploads.remembered(f"recommender:{name}", (model, depends_on), compute)
