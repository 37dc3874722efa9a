"""The controls and the small tables that the views share."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from fm_app import controls, escape, state
from fm_app.charts.latent_map import GENRES
from fm_app.charts.waterfall import plain
from fm_core.lab.latent import Vectors

FILM_COLOURS = {"year": "year", "genre": "genres", "popularity": "likes"}
OWN_COLOURS = {"frequency": "rows", "bias": "bias"}


def pick_field(
    learnt: dict[str, Vectors], label: str = "Field", key: str = "field", at: int = 0
) -> Vectors:
    """The fields with most features come first, as they make the best pictures."""
    fields = sorted(learnt, key=lambda field: -len(learnt[field].V))
    return learnt[controls.choice(label, key, fields, fields[at % len(fields)], style="select")]


def pick_feature(field: Vectors, default: str, key: str = "pick") -> int:
    label = f"Search by {escape.markdown(field.field)}"
    return field.names.index(controls.choice(label, key, field.names, default, style="select"))


def pick_on_click(field: Vectors, key: str = "pick") -> Callable[[dict[str, Any]], None]:
    def clicked(point: dict[str, Any]) -> None:
        if point.get("customdata") is not None:
            state.update(**{key: field.names[point["customdata"]]})

    return clicked


def pick_colour(field: Vectors) -> tuple[str, list[str]]:
    """A column of `field.about`, and the genres to tell apart."""
    colours = FILM_COLOURS if "genres" in field.about else OWN_COLOURS
    colour = colours[controls.choice("Colour by", "colour", colours)]
    if colour != "genres":
        return colour, []
    known = sorted(set().union(*field.about["genres"]))
    label = "A film takes the first that it has"
    return colour, controls.choices(
        label, "genres", known, GENRES, style="select", max_selections=4, wrap=True
    )


def listing(title: str, table: pd.DataFrame, columns: list[str]) -> str:
    """A small Markdown table: a name, then numbers."""
    lines = [f"| {title} | {' | '.join(columns)} |", "|---" + "|--:" * len(columns) + "|"]
    for name, *numbers in table[["name", *columns]].itertuples(index=False):
        lines.append(f"| {escape.markdown(name)} | {' | '.join(map(plain, numbers))} |")
    return "\n".join(lines)
