"""A visitor's own files. They live in that visitor's session, in memory, and nowhere else."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from fm_app import escape
from fm_core.errors import DataError

if TYPE_CHECKING:
    from fm_core.data.datasets import Dataset

T = TypeVar("T")

# The web server would spool an upload of more than 1 MB to a temporary file. Zero means never.
MultiPartParser.spool_max_size = 0


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False, compare=False)
    digest: str  # the content's SHA-256


def kept(slot: str) -> Upload | None:
    return st.session_state.get(f"upload:{slot}")


def uploader(label: str, slot: str, on_change: Callable[[], None] = lambda: None) -> Upload | None:
    """A file box whose file outlives a change of page, which Streamlit's own does not."""
    # Each file gets a new box, so that the browser cannot offer a removed file again.
    count = st.session_state.get(f"uploads:{slot}", 0)
    widget = f"uploader:{slot}:{count}"

    def keep(upload: Upload | None) -> None:
        st.session_state[f"upload:{slot}"] = upload
        on_change()

    def arrived() -> None:
        if isinstance(file := st.session_state[widget], UploadedFile):
            st.session_state[f"uploads:{slot}"] = count + 1
            content = file.getvalue()
            keep(Upload(file.name, content, hashlib.sha256(content).hexdigest()))
            if context := get_script_run_ctx():  # or Streamlit's copy would outlive Remove
                files: Any = context.uploaded_file_mgr
                files.remove_file(context.session_id, file.file_id)

    upload = kept(slot)
    if upload is None:
        st.file_uploader(label, key=widget, on_change=arrived)
    else:
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.markdown(f":material/draft: {escape.markdown(upload.name)}", width="stretch")
            st.button("Remove", key=f"remove:{slot}", on_click=keep, args=[None])
    return upload


def remembered(name: str, depends_on: object, compute: Callable[[], T]) -> T:
    """A cache of one result for this visitor alone. A refusal is remembered too."""
    memory: dict[str, tuple[object, Any]] = st.session_state.setdefault("remembered", {})
    if name not in memory or memory[name][0] != depends_on:
        memory.pop(name, None)  # free the old result before the new one is made
        try:
            memory[name] = (depends_on, compute())
        except DataError as refusal:
            memory[name] = (depends_on, refusal)
    result = memory[name][1]
    if isinstance(result, DataError):
        raise result.with_traceback(None)
    return result


def forget() -> None:
    """Drop everything that was worked out from a file."""
    st.session_state.pop("remembered", None)
    offer(None, None)


def offer(settings: object, make: "Callable[[], Dataset] | None") -> None:
    """Say what `current` should give. It is made only when another page asks."""
    st.session_state["offered"] = make and (settings, make)


def current() -> "Dataset | None":
    """This visitor's upload with the target, task and roles chosen on /your-data, if usable.

    It is the same object until one of those changes. Never put it in a shared cache.
    """
    offered = st.session_state.get("offered")
    try:
        return remembered("dataset", *offered) if offered else None
    except DataError:
        return None


def why_unusable() -> str:
    """Why `current` gives None although there is an upload, or nothing."""
    current()
    _, result = st.session_state.get("remembered", {}).get("dataset", (None, None))
    return str(result) if isinstance(result, DataError) else ""
