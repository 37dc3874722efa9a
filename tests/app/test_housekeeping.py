import asyncio
import time
import weakref
from pathlib import Path

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.runtime import Runtime, RuntimeConfig
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager

from fm_app import housekeeping


class Tab:
    client_context = None

    def __init__(self):
        self.drawn = asyncio.Event()

    def write_forward_msg(self, message):
        if message.WhichOneof("type") == "script_finished":
            self.drawn.set()


async def arrive(server):
    """A visit to the real app, by someone with an upload. Gives a weak reference to that."""
    tab, upload, ask = Tab(), np.zeros(3), BackMsg()
    session = server.connect_session(tab, {})
    ask.rerun_script.page_name = "glossary"
    server.handle_backmsg(session, ask)
    await asyncio.wait_for(tab.drawn.wait(), 60)
    server.get_app_session(session).session_state["upload:data"] = upload
    return session, weakref.ref(upload)


def test_the_last_visitor_to_leave_is_forgotten_too(monkeypatch):
    monkeypatch.setattr(Runtime, "_instance", None)
    monkeypatch.setattr(housekeeping, "_last_seen", {})
    entry = str(Path(__file__).with_name("entry.py"))
    stores = MemoryMediaFileStorage("/media"), MemoryUploadedFileManager("/upload")

    async def lecture():
        server = Runtime(RuntimeConfig(entry, *stores))
        await server.start()
        (_, stays), (leaver, leaves) = await arrive(server), await arrive(server)
        await asyncio.sleep(0.2)
        server.disconnect_session(leaver)
        now = time.monotonic()
        housekeeping.forget_the_departed(server, now + 30)
        assert leaves() is not None
        housekeeping.forget_the_departed(server, now + 70)
        assert leaves() is None and stays() is not None
        server.stop()
        await server.stopped

    asyncio.run(lecture())
