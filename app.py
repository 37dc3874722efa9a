"""FM Lab. Start it with `streamlit run app.py`."""

import streamlit as st

from fm_app import chart_frame, shell, warmup


def main() -> None:
    shell.show_current_page()


app = st.App(main, lifespan=warmup.lifespan, routes=[chart_frame.ROUTE])
