"""The models behind /latent-vectors: MovieLens's for everyone, an upload's for its owner alone."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd

from fm_app import background, lesson, movies, uploads
from fm_app.jobs import Job
from fm_app.shared import shared
from fm_core.data.datasets import Dataset
from fm_core.lab import alignment, film_vectors, latent, projection
from fm_core.lab.latent import Vectors

T = TypeVar("T")
Kind = Literal["FM", "FFM"]
IDS = ("user", "film")

_ready: set[tuple[object, ...]] = set()  # what the caches below hold; they have room for it all


@shared(max_entries=3)
def _films(fields: tuple[str, ...], kind: Kind, _job: Job | None = None) -> dict[str, Vectors]:
    def report(record: dict[str, Any]) -> None:
        if _job:
            _job.report(record["epoch"] / film_vectors.N_EPOCHS, f"epoch {record['epoch']}")

    learnt = film_vectors.learn_films(movies.movielens(), fields, kind, on_epoch=report)
    _ready.add((fields, kind))
    return learnt


@shared(max_entries=2)
def _film_tsne(dimensions: int) -> np.ndarray:
    places = projection.tsne(_films(IDS, "FM")["film"].V, dimensions)
    _ready.add(("t-SNE", dimensions))
    return places


@shared(max_entries=1)
def genre_agreement() -> tuple[float, float]:
    return film_vectors.genre_agreement(_films(IDS, "FM")["film"])


@shared(max_entries=1)
def _film_strengths() -> pd.DataFrame:
    return latent.field_strengths(_films(film_vectors.DESCRIBED, "FFM"))


recovery = shared(max_entries=64)(alignment.recover)


def warm_up() -> None:
    genre_agreement()


def _finished(label: str, work: Callable[[Job], T], settings: object) -> T:
    """The job's result. Until there is one, the page ends at its progress bar."""
    job = background.run(label, work, settings)
    if job is None or job.status != "done":
        lesson.stop()
    return job.result


def vectors(own: Dataset | None, kind: Kind = "FM", described: bool = False) -> dict[str, Vectors]:
    """`described` tells the MovieLens model each film's genres and decade too."""
    if own is None:
        fields = film_vectors.DESCRIBED if described else IDS
        if (fields, kind) in _ready:
            return _films(fields, kind)
        label = f"Training an {kind} on MovieLens"
        return _finished(label, lambda job: _films(fields, kind, _job=job), fields)

    def work(job: Job) -> dict[str, Vectors]:
        def report(record: dict[str, Any]) -> None:
            # The estimator decides for itself how many runs it needs, so the bar only creeps on.
            job.report(job.reports / (job.reports + 60), f"epoch {record['epoch']}")

        return latent.learn_vectors(own, kind, report)

    return _finished(f"Training an {kind} on your data", work, own)


def tsne(own: Dataset | None, field: Vectors, dimensions: int) -> np.ndarray:
    if own is None and ("t-SNE", dimensions) in _ready:
        return _film_tsne(dimensions)

    def work(job: Job) -> np.ndarray:
        job.report(0.3, f"placing {len(field.V):,} points")
        return _film_tsne(dimensions) if own is None else projection.tsne(field.V, dimensions)

    return _finished(f"t-SNE in {dimensions}D", work, (own, field.field))


def field_strengths(own: Dataset | None, learnt: dict[str, Vectors]) -> pd.DataFrame:
    if own is None:
        return _film_strengths()
    return uploads.remembered("field strengths", own, lambda: latent.field_strengths(learnt))
