"""What to predict and from what: every guess, and the control that corrects it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from fm_app import controls, state, uploads
from fm_app.workbench.files import OWN, Source
from fm_core.data.roles import ROLES, Role, guess_role
from fm_core.errors import DataError
from fm_core.workbench import guessing
from fm_core.workbench.contest import ENTRANTS
from fm_core.workbench.problem import as_dataset, target_of
from fm_core.workbench.recipe import Recipe

T = TypeVar("T")

TASKS = {"regression": "A number", "classification": "Yes or no", "ranking": "A top ten"}
ROLE_NAMES: dict[Role, str] = {
    "category": "Category",
    "multi": "Several values",
    "shares": "Several, sum 1",
    "binned": "Number, in bins",
    "scaled": "Number, scaled",
    "number": "Number, as is",
    "date": "Date",
    "ignore": "Leave out",
}
_NOTHING = "(nothing: every row is a like)"


def choose_recipe(source: Source) -> Recipe:
    data = source.data
    if source.tag == OWN:
        uploads.offer(None, None)
    is_table = isinstance(data, pd.DataFrame)
    if is_table and data.shape[1] < 2:  # type: ignore[union-attr]
        raise DataError("The table has only one column. Check the separator, under the options.")
    target = _choose_target(source) if is_table else "label"
    tasks: list[str] = []
    if target is not None:
        tasks += _about(source, "tasks", target, guessing.possible_tasks)
    if is_table and (target is None or (data.shape[1] > 2 and "regression" in tasks)):  # type: ignore[union-attr]
        tasks.append("ranking")
    place = list(data).index(target) if isinstance(data, pd.DataFrame) and target else 0
    offered = [task for task in TASKS if task in tasks]
    task = controls.choice(
        "As", source.key(f"task{place}"), offered, tasks[0], format_func=TASKS.get
    )
    if task == "ranking":
        choices = _choose_likes(source, target, place)
        return Recipe(source.origin, choices | _choose_split(source))

    assert target is not None
    choices = {"task": task, "target": target}
    if task == "classification":
        choices["positive"] = _choose_positive(source, target, place)
    choices["roles"] = {name: role for name, role in roles_of(source).items() if name != target}
    if source.tag == OWN:
        make = partial(as_dataset, source.origin.name, data, **choices)
        uploads.offer((source.origin, choices), make)
    choices = choices | _choose_split(source)
    return Recipe(source.origin, choices, tuple(_choose_models()))


def roles_of(source: Source) -> dict[str, Role]:
    """The guesses, with the visitor's corrections."""
    guesses = _guessed_roles(source)
    names = list(guesses)

    def parse(text: str) -> str:
        for place, role in (change.split("-") for change in text.split("_")):
            if role not in ROLES or not 0 <= int(place) < len(names):
                raise ValueError(text)
        return text

    changes = [change.split("-") for change in state.get(source.key("roles"), "", parse).split("_")]
    return guesses | {names[int(change[0])]: change[1] for change in changes if change[0]}  # type: ignore[operator]


def set_roles(source: Source, changes: dict[str, Role]) -> None:
    guesses, roles = _guessed_roles(source), roles_of(source) | changes
    text = "_".join(
        f"{i}-{roles[name]}" for i, name in enumerate(roles) if roles[name] != guesses[name]
    )
    state.update(**{source.key("roles"): text or None})


def edit_roles(source: Source, target: str) -> None:
    """One line for each column, with a menu for its role."""
    roles = {name: role for name, role in roles_of(source).items() if name != target}
    summary = uploads.remembered("summary", source.origin, lambda: _summary(source.data))
    shown = summary.loc[list(roles)].reset_index()
    shown.insert(1, "Role", [ROLE_NAMES[role] for role in roles.values()])
    key = f"roles:{hash((repr(source.origin), *roles.items()))}"  # a new editor after each change
    by_name = {name: role for role, name in ROLE_NAMES.items()}

    def edited() -> None:
        rows = st.session_state[key]["edited_rows"].items()
        set_roles(source, {list(roles)[int(row)]: by_name[cell["Role"]] for row, cell in rows})

    menu = st.column_config.SelectboxColumn(options=list(by_name), required=True, width=130)
    st.data_editor(
        shown,
        key=key,
        on_change=edited,
        hide_index=True,
        disabled=[name for name in shown if name != "Role"],
        column_config={"Role": menu},
    )


def pick(label: str, key: str, values: Sequence[T], default: T, **keywords: Any) -> T:
    """A menu of the visitor's own names or values, of which the URL gets only the position."""
    position = controls.choice(
        label,
        key,
        range(len(values)),
        list(values).index(default),
        style="select",
        format_func=lambda i: str(values[i]),
        **keywords,
    )
    return values[position]


def _about(source: Source, what: str, name: str, work: Callable[[pd.Series], T]) -> T:
    """A fact about one column, worked out once."""
    return uploads.remembered(
        what, (source.origin, name), lambda: work(target_of(source.data, name))
    )


def _guessed_roles(source: Source) -> dict[str, Role]:
    columns = source.data if isinstance(source.data, pd.DataFrame) else {}
    return uploads.remembered(
        "roles", source.origin, lambda: {name: guess_role(columns[name]) for name in columns}
    )


def _summary(table: Any) -> pd.DataFrame:
    def describe(column: pd.Series) -> dict[str, Any]:
        values = column.dropna()
        distinct = (values.astype(str) if values.dtype == object else values).drop_duplicates()
        examples = ", ".join(str(value)[:30] for value in distinct[:4])
        return {"Values": len(distinct), "Empty": len(column) - len(values), "Such as": examples}

    return pd.DataFrame(
        [describe(table[name]) for name in table], pd.Index(table.columns, name="Column")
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
        return [pick("Yes is", key, names, guess[0])]
    chosen = controls.choices(
        "Yes is any of",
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


def _choose_split(source: Source) -> dict[str, Any]:
    left, right = st.columns(2)
    with left:
        percent = controls.steps(
            "Test rows",
            "test",
            [5, 10, 20, 30, 50],
            20,
            format_func="{}%".format,
            disabled=source.test_data is not None,
        )
    with right:
        seed = controls.number("Seed", "seed", 0, 9999, 0, help="Picks the split and the start.")
    return {"test_share": percent / 100, "seed": seed}


def _choose_models() -> list[str]:
    chosen = controls.choices("Models", "models", ENTRANTS, ENTRANTS, label_visibility="collapsed")
    if not chosen:
        raise DataError("Choose at least one model.")
    return [name for name in ENTRANTS if name in chosen]
