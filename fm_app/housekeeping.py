"""Forget visitors who have left, uploads and all, and give their memory back.

Streamlit drops a closed tab's session only when another tab closes later, so the last one's
would stay for ever.
"""

import asyncio
import ctypes
import gc
import platform
import time

from streamlit import runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx

KEEP_SECONDS = 60  # time to reconnect; it must stay under Streamlit's own limit of 120
ROUND_SECONDS = 10

_last_seen: dict[AppSession, float] = {}


def note_visitor() -> None:
    context = get_script_run_ctx()
    if context and (session := runtime.get_instance().get_app_session(context.session_id)):
        _last_seen[session] = time.monotonic()


def forget_the_departed(server: runtime.Runtime, now: float) -> None:
    for session in list(_last_seen):
        if server.is_active_session(session.id):
            _last_seen[session] = now
    departed = [session for session, seen in list(_last_seen.items()) if now - seen > KEEP_SECONDS]
    for session in departed:
        session.session_state.clear()  # Streamlit's loop may refer to a session after it is closed
        server.close_session(session.id)
        del _last_seen[session]
    if departed:
        gc.collect()
        if platform.libc_ver()[0] == "glibc":  # which holds on to freed memory until asked
            ctypes.CDLL(None).malloc_trim(0)


async def make_rounds() -> None:
    """A task and not a thread, as only the server's own loop may close a session."""
    while True:
        await asyncio.sleep(ROUND_SECONDS)
        forget_the_departed(runtime.get_instance(), time.monotonic())
