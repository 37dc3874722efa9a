"""The data as it was read, and each column's role."""

from typing import Any

import pandas as pd
import streamlit as st

from fm_app import escape, state, uploads
from fm_app.workbench.files import Source
from fm_core.data.columns import as_label
from fm_core.data.roles import Role, guess_role
from fm_core.workbench.spellings import look_alikes

PREVIEW_ROWS = 100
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


def preview(source: Source) -> None:
    data = source.data
    if isinstance(data, pd.DataFrame):
        rows = data.head(PREVIEW_ROWS)
        lists = {name: rows[name].map(str) for name in rows if rows[name].dtype == object}
        height = min(35 * len(rows) + 38, 250)
        st.dataframe(rows.assign(**lists), hide_index=True, height=height, placeholder="")
        st.caption(f"{counted(len(data), 'row')} and {counted(data.shape[1], 'column')}.")
        return
    names = uploads.remembered("names", source.origin, lambda: data.feature_names)
    for_each_row = [
        [f"{y:g}", *(f"{names[i]}:{x:g}" for i, x in zip(row.indices, row.data, strict=True))]
        for y, row in zip(data.y[:5], data.X[:5], strict=True)
    ]
    lines = [" ".join(tokens[:40]) + " …" * (len(tokens) > 40) for tokens in for_each_row]
    st.code("\n".join(lines), language=None)
    about = f"{counted(len(data.y), 'row')}, with {counted(data.X.shape[1], 'feature')}"
    if data.fields is not None:
        about += f" in {counted(data.fields.max() + 1, 'field')}"
    if unseen := getattr(source.test_data, "n_unseen", 0):
        about += f". Left out, as training lacks the feature: {counted(unseen, 'test value')}"
    st.caption(about + ".")


def counted(n: int, thing: str) -> str:
    return f"{n:,} {thing}{'s' * (int(n) != 1)}"


def roles_of(source: Source) -> dict[str, Role]:
    """The guesses, with the visitor's corrections. In the URL these read `0-date_3-ignore`."""
    guesses = _guessed_roles(source)
    names, roles = dict(enumerate(guesses)), {str(role): role for role in ROLE_NAMES}

    def changes(text: str) -> dict[str, Role]:
        pairs = (change.split("-") for change in text.split("_") if change)
        return {names[int(place)]: roles[role] for place, role in pairs}

    return guesses | changes(state.get(source.key("roles"), "", lambda t: t * bool(changes(t))))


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
    st.caption(
        "Each column is a field. Its role says how a cell becomes features, and is a guess: "
        "double-click it, or press Enter, to change it. Ids should be categories."
    )
    alike = uploads.remembered("alike", source.origin, lambda: look_alikes(source.data))
    for name in [name for name in alike if roles.get(name) == "category"][:3]:
        first, second = map(escape.markdown, alike[name][:2])
        st.info(
            f"In {escape.markdown(name)}, “{first}” and “{second}” count as two categories. "
            "If they are one, spell them alike in the file."
        )


def _guessed_roles(source: Source) -> dict[str, Role]:
    columns = source.data if isinstance(source.data, pd.DataFrame) else {}
    return uploads.remembered(
        "roles", source.origin, lambda: {name: guess_role(columns[name]) for name in columns}
    )


def _summary(table: Any) -> pd.DataFrame:
    def describe(column: pd.Series) -> dict[str, Any]:
        values = column.dropna()
        distinct = (values.map(str) if values.dtype == object else values).drop_duplicates()
        examples = ", ".join(as_label(value)[:30] for value in distinct[:4])
        return {"Values": len(distinct), "Empty": len(column) - len(values), "Such as": examples}

    return pd.DataFrame(
        [describe(table[name]) for name in table], pd.Index(table.columns, name="Column")
    )
