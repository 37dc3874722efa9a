"""FM Lab. Start it with `streamlit run app.py`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from fm_app import chart_frame, housekeeping, shell, warmup


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    warmup.start()
    rounds = asyncio.create_task(housekeeping.make_rounds())
    yield
    rounds.cancel()


def main() -> None:
    shell.show_current_page()


app = st.App(main, lifespan=lifespan, routes=[chart_frame.ROUTE])
