"""The pictures of the exercises: how far a student has come, and a run to read."""

from collections.abc import Mapping, Sequence
from typing import Any

from fm_app.charts import base, palette
from fm_app.charts.learning_curves import learning_curves
from fm_core.exercises.bank import Exercise
from fm_core.exercises.question import Curves

_LOOKS = {"right": ("✓", palette.GREEN), "wrong": ("✗", palette.ORANGE)}


def progress(
    lessons: Mapping[str, Sequence[Exercise]], statuses: Mapping[str, str], current: str
) -> base.Figure:
    """A line for each lesson and a dot for each question. A click gives its key as `customdata`."""
    dots = [
        (column, row, exercise)
        for row, exercises in enumerate(lessons.values())
        for column, exercise in enumerate(exercises)
    ]
    keys = [exercise.key for _, _, exercise in dots]
    looks = [_LOOKS.get(statuses[key], ("", palette.FAINT)) for key in keys]
    trace = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [column for column, _, _ in dots],
        "y": [row for _, row, _ in dots],
        "text": [sign for sign, _ in looks],
        "textfont": {"color": "white", "size": base.FONT_SIZE},
        "marker": {
            "size": 24,
            "color": [colour for _, colour in looks],
            "symbol": ["square" if key == current else "circle" for key in keys],
            "line": {"color": palette.BLUE, "width": [3 * (key == current) for key in keys]},
        },
        "customdata": keys,
        "hovertext": [exercise.title for _, _, exercise in dots],
        "hoverinfo": "text",
    }
    return base.figure(
        [trace],
        height=20 + 33 * len(lessons),
        xaxis={"visible": False, "range": [-0.6, 3]},
        yaxis={"tickvals": list(range(len(lessons))), "ticktext": list(lessons)}
        | {"range": [len(lessons) - 0.5, -0.5], "showgrid": False, "zeroline": False},
    )


def run_to_read(curves: Curves) -> base.Figure:
    """The app's learning curves, without the star that would give the best epoch away."""
    history: dict[str, Any] = {
        "epoch": range(1, len(curves.training) + 1),
        "train_loss": curves.training,
        "validation_loss": curves.validation,
    }
    figure = learning_curves({"FM": history}, "RMSE", levels=curves.levels, height=250)
    figure["data"] = [trace for trace in figure["data"] if trace["mode"] != "markers"]
    figure["layout"]["xaxis"]["dtick"] = 1
    return figure


def describe(curves: Curves) -> str:
    def course_of(losses: list[float]) -> str:
        return ", ".join(f"{loss:.2f}" for loss in losses)

    return (
        f"RMSE, epoch by epoch. Training: {course_of(curves.training)}. "
        f"Validation: {course_of(curves.validation)}."
    )
