"""Choose the data: an upload, with the options for reading it, or an example."""

import io
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from fm_app import controls, escape, state, uploads
from fm_app.shared import shared
from fm_core.data.column_types import UnclearColumnError
from fm_core.data.workbooks import sheet_names
from fm_core.errors import DataError
from fm_core.workbench import guessing
from fm_core.workbench.recipe import Origin
from fm_core.workbench.sources import EXAMPLES, Data, read_data

OWN = "own"
JOB = "Training"
_EXAMPLES = {name.split()[0].lower(): name for name in EXAMPLES}
_HEADERS = {"auto": None, "names": True, "data": False}
_SEPARATORS = {"auto": None, "comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}


@dataclass(frozen=True, eq=False)
class Source:
    origin: Origin
    data: Data
    test_data: Data | None = None
    tag: str = OWN

    def key(self, name: str) -> str:
        """Each source has settings of its own. They hold positions, never names or values."""
        return f"{self.tag}.{name}"


def choose_data(problems: Any) -> Source | None:
    """None if a file cannot be read. The reason and its remedies then stand in `problems`."""
    upload = uploads.uploader("CSV, Excel, Parquet, libsvm or libffm", "data", _start_afresh)
    if upload is None:
        tag = controls.choice(
            "Or try an example", "example", _EXAMPLES, style="select", format_func=_EXAMPLES.get
        )
        return Source(Origin(_EXAMPLES[tag]), _example(_EXAMPLES[tag]), tag=tag)
    try:
        return _read(upload)
    except DataError as refusal:
        uploads.offer(None, None)
        with problems:
            _show_refusal(refusal)
        return None


@shared(max_entries=len(EXAMPLES))
def _example(name: str) -> pd.DataFrame:
    return EXAMPLES[name]()


def _start_afresh() -> None:
    """A new file, or none: nothing of the old one stays."""
    state.update(**{key: None for key in state.visit().settings.texts if key.startswith(f"{OWN}.")})
    for name in ("answers", "upload:test"):
        st.session_state.pop(name, None)
    if job := st.session_state.get("jobs", {}).pop(JOB, None):
        job.cancel()
    uploads.forget()


def _read(upload: uploads.Upload) -> Source:
    with st.expander("Test file and reading options"):
        test = uploads.uploader("A test file, instead of a random split", "test")
        options = _reading_options(upload) | st.session_state.get("answers", {})

    def read(file: uploads.Upload, like: Data | None, options: dict[str, Any]) -> Data:
        name = "data" if like is None else "test data"
        depends_on = (upload, file, options)
        return uploads.remembered(
            name, depends_on, lambda: read_data(io.BytesIO(file.content), like, **options)
        )

    data, test_data = read(upload, None, options), None
    if test:
        try:
            test_data = read(test, data, {k: v for k, v in options.items() if k != "sheet"})
        except DataError as refusal:
            refusal.__notes__ = ["In the test file:"]  # its type stays, and with it the buttons
            raise
    digests = (upload.digest, test.digest) if test else (upload.digest,)
    grid = _grid_options(data, (upload, options)) if isinstance(data, pd.DataFrame) else None
    origin = Origin(upload.name, digests, test.name if test else None, options, grid)
    if grid is not None:
        tables = [table for table in (data, test_data) if table is not None]
        long = uploads.remembered(
            "long", origin, lambda: [guessing.grid_to_long(table, **grid) for table in tables]
        )
        data, test_data = long[0], long[1] if test else None
    return Source(origin, data, test_data)


def _reading_options(upload: uploads.Upload) -> dict[str, Any]:
    options: dict[str, Any] = {}
    options["header"] = _HEADERS[controls.choice("The first row holds", f"{OWN}.header", _HEADERS)]
    if sheets := uploads.remembered("sheets", upload, lambda: sheet_names(upload.content)):
        names = [None, *sheets]
        position = controls.choice(
            "Sheet",
            f"{OWN}.sheet",
            range(len(names)),
            style="select",
            format_func=lambda i: names[i] or "the first with a table",
        )
        options["sheet"] = names[position]
    else:
        separator = controls.choice("Separator", f"{OWN}.separator", _SEPARATORS, style="select")
        options["separator"] = _SEPARATORS[separator]
    if st.session_state.get("answers"):
        st.button(
            "Ask again about unclear columns", on_click=st.session_state.pop, args=["answers"]
        )
    return {name: value for name, value in options.items() if value is not None}


def _grid_options(table: pd.DataFrame, depends_on: object) -> dict[str, Any] | None:
    def examine() -> tuple[bool, bool, bool]:
        if not guessing.could_be_grid(table):
            return False, False, False
        return True, guessing.looks_like_grid(table), bool((table.iloc[:, 1:] == 0).any(axis=None))

    possible, likely, has_zeros = uploads.remembered("grid", depends_on, examine)
    why = "Each row is a user, each column an item, and each filled cell one rating."
    if not (possible and controls.toggle("A user × item grid", f"{OWN}.grid", likely, help=why)):
        return None
    return {"zero_is_empty": has_zeros and controls.toggle("0 means not rated", f"{OWN}.zeros")}


def _show_refusal(refusal: DataError) -> None:
    unclear = refusal if isinstance(refusal, UnclearColumnError) else None
    message = [*getattr(refusal, "__notes__", []), unclear.problem if unclear else str(refusal)]
    (st.warning if unclear else st.error)(escape.markdown(" ".join(message)))
    if unclear:
        st.markdown("Correct the file, or say how to read it:")
        answers = st.session_state.setdefault("answers", {})
        with st.container(horizontal=True):
            for label, answer in unclear.choices.items():
                st.button(
                    escape.markdown(label.capitalize()), on_click=answers.update, args=[answer]
                )
