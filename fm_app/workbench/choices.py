"""What to predict and from what: every guess, and the control that corrects it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from fm_app import controls, uploads
from fm_app.workbench.columns import roles_of
from fm_app.workbench.files import OWN, Source
from fm_core.errors import DataError
from fm_core.workbench import guessing
from fm_core.workbench.contest import ENTRANTS
from fm_core.workbench.problem import FEWEST_ROWS_TO_SPLIT, as_dataset, has_target, target_of
from fm_core.workbench.recipe import Recipe

T = TypeVar("T")

TASKS = {"regression": "A number", "classification": "Yes or no", "ranking": "A top ten"}
_NOTHING = "(nothing: every row is a like)"


def choose_recipe(source: Source) -> Recipe:
    data = source.data
    target: str | None = "label"
    place, can_rank = 0, False
    if isinstance(data, pd.DataFrame):
        if data.shape[1] < 2:
            raise DataError("The table has only one column. Check the separator, in the options.")
        target = _choose_target(source)
        place, can_rank = list(data).index(target) if target else 0, data.shape[1] > 2
    tasks: list[str] = [*_about(source, "tasks", target, guessing.possible_tasks)] if target else []
    if target is None or (can_rank and "regression" in tasks):
        tasks.append("ranking")
    offered = [task for task in TASKS if task in tasks]
    key = source.key(f"task{place}")
    task = controls.choice("As", key, offered, tasks[0], format_func=TASKS.get)
    if task == "ranking" or target is None:
        _offer(source, None)
        choices = _choose_likes(source, target, place)
        return Recipe(source.origin, choices | _choose_split(source.test_data is None))

    choices = {"task": task, "target": target}
    if task == "classification":
        choices["positive"] = _choose_positive(source, target, place)
    choices["roles"] = {name: role for name, role in roles_of(source).items() if name != target}
    _offer(source, choices)
    at_random = source.test_data is None or not has_target(source.test_data, target)
    split = _choose_split(at_random and len(target_of(data, target)) >= FEWEST_ROWS_TO_SPLIT)
    return Recipe(source.origin, choices | split, tuple(_choose_models()))


def _offer(source: Source, choices: dict[str, Any] | None) -> None:
    """Put an upload, as it is now set up, on the menus of the other pages."""
    if source.tag == OWN:
        make = partial(as_dataset, source.origin.name, source.data, **choices) if choices else None
        uploads.offer((source.origin, choices), make)


def pick(label: str, key: str, values: Sequence[T], default: T) -> T:
    """A menu of the visitor's own names or values, of which the URL gets only the position."""
    position = controls.choice(
        label,
        key,
        range(len(values)),
        list(values).index(default),
        style="select",
        format_func=lambda i: str(values[i]),
    )
    return values[position]


def _about(source: Source, what: str, name: str, work: Callable[[pd.Series], T]) -> T:
    """A fact about one column, worked out once."""
    return uploads.remembered(
        what, (source.origin, name), lambda: work(target_of(source.data, name))
    )


def _choose_target(source: Source) -> str | None:
    table: Any = source.data

    def examine() -> tuple[list[str], str | None]:
        usable = [name for name in table if guessing.possible_tasks(table[name])]
        return usable, guessing.guess_target(table)

    usable, guess = uploads.remembered("targets", source.origin, examine)
    target = pick("Predict", source.key("target"), [*usable, _NOTHING], guess or _NOTHING)
    return None if target == _NOTHING else target


def _choose_positive(source: Source, target: str, place: int) -> list[str]:
    names = _about(source, "classes", target, guessing.class_names)
    guess = _about(source, "positive", target, guessing.guess_positive)
    key = source.key(f"yes{place}")
    if len(names) <= 2:
        return [pick("The value that counts as yes", key, names, guess[0])]
    chosen = controls.choices(
        "The values that count as yes",
        key,
        range(len(names)),
        map(names.index, guess),
        style="select",
        format_func=names.__getitem__,
    )
    return [names[position] for position in sorted(chosen)]


def _choose_likes(source: Source, rating: str | None, place: int) -> dict[str, Any]:
    table: Any = source.data
    names = [name for name in table if name != rating]
    user, item = guessing.guess_user_and_item(table[names])
    left, right = st.columns(2)
    with left:
        user = pick("Users", source.key(f"user{place}"), names, user)
    with right:
        others = [name for name in names if name != user]
        item = pick(
            "Items", source.key(f"item{place}"), others, item if item != user else others[0]
        )
    if rating is None:
        return {"user": user, "item": item}
    levels, guess = _about(source, "levels", rating, guessing.like_levels)
    at_least = pick("A like is at least", source.key(f"like{place}"), levels, guess)
    return {"user": user, "item": item, "rating": rating, "at_least": at_least}


def _choose_split(at_random: bool) -> dict[str, Any]:
    left, right = st.columns(2)
    with left:
        percent = controls.steps(
            "Test rows",
            "test",
            [5, 10, 20, 30, 50],
            20,
            format_func="{}%".format,
            disabled=not at_random,
        )
    with right:
        seed = controls.number("Seed", "seed", 0, 9999, 0, help="Picks the split and the start.")
    return {"test_share": percent / 100, "seed": seed}


def _choose_models() -> list[str]:
    chosen = controls.choices("Models", "models", ENTRANTS, ENTRANTS, label_visibility="collapsed")
    if not chosen:
        raise DataError("Choose at least one model.")
    return [name for name in ENTRANTS if name in chosen]
