"""The player: it draws a recorded run in the browser, so the server rests while it plays."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from fm_app.charts.scene import scene
from fm_app.playground import words
from fm_app.playground.knobs import recorded
from fm_core.lab.recording import Experiment


def _read(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


_HTML, _CSS, _JS = _read("player.html"), _read("player.css"), _read("panels.js", "player.js")


def play(experiment: Experiment, pinned: Experiment | None, truth_title: str) -> None:
    run = recorded(experiment)
    data = scene(run, recorded(pinned) if pinned else None, experiment.recipe.source == "planted")
    data |= {
        "run": f"{hash(experiment):x}",
        "lineage": f"{hash(replace(experiment, n_epochs=0)):x}",  # shared by a run trained on
        "truthTitle": truth_title,
        "outcome": words.outcome(run),
    }
    player = st.components.v2.component("run_player", html=_HTML, css=_CSS, js=_JS)
    player(data=data, key="run_player")
