"""A page with one of everything, for the shell's own tests."""

import threading

import pandas as pd
import streamlit as st

from fm_app import background, controls, escape, lesson, state
from fm_app.charts import base, palette
from fm_core.errors import DataError

NAMES = ["M*A*S*H", "Succe$s and Exce$s", "<b>bold</b>", "![x](pic.png)", ":red[a] www.a.b :smile:"]

lesson.question("One of everything.")
left, right = st.columns([1, 2])
with left:
    model = controls.choice("Model", "model", ["FM", "FFM", "Linear"])
    k = controls.slider("Factors", "k", 1, 8, 2) if model != "Linear" else 1
    factor = controls.choice("Factor", "factor", range(k), style="select")
    rate = controls.steps("Rate", "rate", controls.log_steps(0.001, 1), 0.1)
    tags = controls.choices("Tags", "tags", ["a", "b,c"], ["a"])
    fail = controls.text("Fail", "fail")
    controls.preset("Big", {"model": "FFM", "k": 8})
with right:
    bar = controls.setting("bar", range(len(NAMES)), -1)
    bars = {
        "type": "bar",
        "x": [escape.plotly(name) for name in NAMES],
        "y": [k + position for position in range(len(NAMES))],
        "customdata": list(range(len(NAMES))),
        "marker": {"color": [palette.field_colour(i) if i != bar else "grey" for i in range(5)]},
    }
    lesson.chart(
        base.figure([bars], yaxis={"title": "Score"}),
        "Five bars",
        on_click=lambda point: state.update(bar=point["customdata"]),
    )
    rows = pd.DataFrame({"user": ["Al", "Bo"], "rating": [5, 3]})
    table = controls.table("rows", rows, num_rows="dynamic")
st.text(f"{model} {k} {factor} {rate} {tags} {bar} {table['rating'].tolist()}")
controls.link("/other", "Other with six", {"k": 6})
with st.container(key="names"):
    for name in NAMES:
        st.markdown(palette.in_markdown(name, palette.BLUE))
        st.markdown(f"${palette.in_katex(escape.katex(name), palette.ORANGE)}$")
if fail == "data":
    raise DataError("Column *y* is empty.")
if fail == "bug":
    raise KeyError("secret")


def count(job):
    for step in range(20):
        job.report(step / 20, f"step {step}", partial=step)
        threading.Event().wait(0.1)
    return "counted"


job = background.run("Counting", count, k, button="Count")
if job and job.status == "done":
    st.success(job.result)
lesson.prose("Some prose.")
lesson.guess("Which?", ["This", "That"], "That", "Because.")
lesson.code(controls.log_steps)
lesson.takeaway("That is all.")
