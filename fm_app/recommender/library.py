"""The MovieLens release that the page works on: bundled, downloaded or uploaded."""

import io
from dataclasses import dataclass
from functools import cached_property

import streamlit as st

from fm_app import background, controls, lesson, movies, uploads
from fm_app.jobs import Job
from fm_app.shared import shared
from fm_core.data.movielens import MovieLens, load_movielens
from fm_core.data.movielens_files import RELEASES, download
from fm_core.recommending.exports import TitleIndex

BUNDLED, UPLOAD = "bundled", "upload"
N_PICKABLE = 1500  # a longer menu of films is slow to send


@dataclass(frozen=True)
class Source:
    name: str  # BUNDLED, UPLOAD or a release's name
    digest: str = ""


class Library:
    """Ratings, and what the page looks up in them. Nothing in here is ever changed."""

    def __init__(self, source: Source, data: MovieLens) -> None:
        self.source, self.movies = source, data
        self.public = source.name != UPLOAD
        self.labels: dict[int, str] = data.labels().to_dict()
        self.genres = sorted({genre for genres in data.items["genres"] for genre in genres})
        self.well_known: list[int] = data.ratings["item"].value_counts().index[:N_PICKABLE].tolist()

    @cached_property
    def titles(self) -> TitleIndex:
        return TitleIndex(self.movies.items)


@shared(max_entries=1 + len(RELEASES))
def public(name: str) -> Library:
    data = movies.movielens() if name == BUNDLED else load_movielens(download(name))
    return Library(Source(name), data)


def choose() -> str:
    names = {BUNDLED: "Bundled ratings", UPLOAD: "Upload a release"}
    return controls.choice(
        "Data",
        "data",
        [BUNDLED, *RELEASES, UPLOAD],
        style="select",
        format_func=lambda name: names.get(name, name),
        width=180,
        label_visibility="collapsed",
    )


def load(name: str) -> Library:
    """The chosen ratings. Until they are there, the page ends with the way to get them."""
    if name == BUNDLED:
        return public(name)
    job = _upload() if name == UPLOAD else _download(name)
    if not (job and job.status == "done"):
        lesson.stop()
    return job.result


def _download(name: str) -> Job | None:
    job = background.latest("Download")
    if job and job.settings == name and job.status == "done":
        return job
    st.markdown(
        f"**{name}** comes from GroupLens, at files.grouplens.org, under its terms of use. "
        "The server fetches it once, checks it and keeps it."
    )
    button = f"Download {name} ({RELEASES[name].megabytes:g} MB)"
    return background.run("Download", lambda job: public(name), name, button=button)


def _upload() -> Job | None:
    upload = uploads.uploader("The zip of a MovieLens release, as GroupLens lays it out", "release")
    if not upload:
        return None
    source = Source(UPLOAD, upload.digest)
    return background.run(
        "Reading", lambda job: Library(source, load_movielens(io.BytesIO(upload.content))), source
    )
