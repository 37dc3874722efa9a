"""Show a Plotly figure so that the next one replaces it in place.

`st.plotly_chart` throws a chart away and builds a new one whenever its figure changes. That blinks,
and takes the browser about three times as long.
"""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from plotly.io.json import to_json_plotly
from starlette.responses import Response
from starlette.routing import Route

from fm_app.charts import base

OnClick = Callable[[dict[str, Any]], None]

_LIBRARY = f"plotly-{plotly.__version__}.js"
_HTML = '<div class="chart" role="img" aria-busy="true"><div></div></div>'
_JS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def _library(request: object) -> Response:
    # Zipping 5 MB anew for each visitor would hold up all the others.
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
    path = files("plotly") / "package_data" / "plotly.min.js"
    return Response(path.read_bytes(), headers=headers, media_type="text/javascript")


ROUTE = Route(f"/{_LIBRARY}", _library)


def show(figure: dict[str, Any], alt: str, key: str, on_click: OnClick | None) -> None:
    def clicked() -> None:
        if on_click and (point := st.session_state[key]["point"]):
            on_click(point)

    data = {
        "figure": to_json_plotly(figure),
        "alt": alt,
        "height": figure["layout"]["height"],
        "config": base.CONFIG,
        "clickable": on_click is not None,
        "library": _LIBRARY,
    }
    frame = st.components.v2.component("chart_frame", html=_HTML, js=_JS, isolate_styles=False)
    frame(data=data, key=key, height=data["height"], on_point_change=clicked)
