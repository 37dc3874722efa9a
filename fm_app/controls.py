"""Controls that live in the URL. Each is one call that returns its value.

`key` is the name in the URL. Further keywords (`help`, `disabled`, `format_func`, `width` ...) go
to the Streamlit widget. An option stands in the URL as its `str`, so keep options short and plain.
"""

import inspect
import json
import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
import streamlit as st

from fm_app import course, state

T = TypeVar("T")
Number = TypeVar("Number", int, float)

MAX_TABLE_ROWS = 200  # an edited table has to fit in a link


def widget_key(key: str) -> str:
    return f"{state.visit().address}:{key}"


def _draw(widget: Callable[..., Any], key: str, value: T, domain: object, **keywords: Any) -> T:
    """Show `value` in the widget. The setting is the truth, and the widget only reports changes."""
    name = widget_key(key)
    domains = st.session_state.setdefault("domains", {})
    # Assigning on every run would overwrite what the visitor is typing or dragging.
    if name not in st.session_state or (st.session_state[name], domains[name]) != (value, domain):
        domains[name] = domain
        st.session_state[name] = value
    # After two quick runs the browser can miss that assignment, and starts from the default.
    takes = inspect.signature(widget).parameters
    if "index" in takes and isinstance(domain, list):
        keywords["index"] = [option for option, _ in domain].index(value)
    else:
        keywords["default" if "default" in takes else "value"] = value
    widget(key=name, on_change=lambda: state.update(**{key: st.session_state[name]}), **keywords)
    return value


def _number_setting(key: str, low: Number, high: Number, default: Number) -> Number:
    def parse(text: str) -> Number:
        value = type(low)(text)
        if not low <= value <= high:
            raise ValueError(text)
        return value

    return state.get(key, min(max(default, low), high), parse)


def _numeric(
    widget: Callable[..., Any], label: str, key: str, *numbers: Any, **keywords: Any
) -> Any:
    kind = float if any(isinstance(number, float) for number in numbers) else int
    low, high, default, step = (None if number is None else kind(number) for number in numbers)
    value = _number_setting(key, low, high, default)  # type: ignore[type-var]
    if low == high:  # Streamlit refuses a slider with no room to move
        high, keywords["disabled"] = kind(numbers[0] + 1), True
    draw = partial(widget, label, low, high, step=step)
    return _draw(draw, key, value, (low, high, step), **keywords)


def slider(
    label: str,
    key: str,
    low: Number,
    high: Number,
    default: Number,
    step: Number | None = None,
    **keywords: Any,
) -> Number:
    return _numeric(st.slider, label, key, low, high, default, step, **keywords)


def number(
    label: str,
    key: str,
    low: Number,
    high: Number,
    default: Number,
    step: Number | None = None,
    **keywords: Any,
) -> Number:
    return _numeric(st.number_input, label, key, low, high, default, step, **keywords)


def setting(key: str, options: Iterable[T], default: T) -> T:
    """A setting with no widget, such as a clicked cell. Change it with `state.update`."""
    return state.get(key, default, {state.encode(option): option for option in options}.__getitem__)


def _one_of(
    widget: Callable[..., Any], label: str, key: str, options: list[T], default: T | None, **kw: Any
) -> T:
    value = setting(key, options, default if default in options else options[0])
    labels = [(option, kw.get("format_func", str)(option)) for option in options]
    return _draw(partial(widget, label, options), key, value, labels, **kw)  # type: ignore[return-value]


def choice(
    label: str,
    key: str,
    options: Iterable[T],
    default: T | None = None,
    *,
    style: Literal["segmented", "radio", "select"] = "segmented",
    **keywords: Any,
) -> T:
    """One of at least one option. The first stands in for a default that is not among them."""
    widgets: dict[str, Callable[..., Any]] = {
        "segmented": partial(st.segmented_control, required=True, wrap=True),
        "radio": st.radio,
        "select": st.selectbox,
    }
    return _one_of(widgets[style], label, key, list(options), default, **keywords)


def steps(label: str, key: str, options: Iterable[T], default: T, **keywords: Any) -> T:
    """A slider over given values. `log_steps` makes it a log scale."""
    options = list(options)
    keywords.setdefault("format_func", state.encode)
    widget: Any = st.select_slider if len(options) > 1 else st.selectbox
    return _one_of(widget, label, key, options, default, **keywords)


def log_steps(low: float, high: float) -> list[float]:
    """The round numbers 1, 2, 5, 10, 20 ... from `low` to `high`."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    values = (float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5))
    return [value for value in values if low <= value <= high]


def choices(
    label: str,
    key: str,
    options: Iterable[T],
    default: Iterable[T] = (),
    *,
    style: Literal["pills", "select"] = "pills",
    **keywords: Any,
) -> list[T]:
    """Any number of the options, none included."""
    options = list(options)
    known = {state.encode([option]): option for option in options}

    def parse(text: str) -> list[T]:
        chosen = [known[part] for part in dict.fromkeys(text.split(",")) if part in known]
        if text and not chosen:
            raise ValueError(text)
        return chosen[: keywords.get("max_selections")]

    value = state.get(key, [option for option in default if option in options], parse)
    pills = partial(st.pills, selection_mode="multi", wrap=True)
    widget: Callable[..., Any] = pills if style == "pills" else st.multiselect
    labels = [(option, keywords.get("format_func", str)(option)) for option in options]
    return list(_draw(partial(widget, label, options), key, value, labels, **keywords))


def toggle(label: str, key: str, default: bool = False, **keywords: Any) -> bool:
    value = setting(key, [False, True], default)
    return _draw(partial(st.toggle, label), key, value, None, **keywords)


def text(
    label: str, key: str, default: str = "", *, max_chars: int = 200, lines: int = 1, **kw: Any
) -> str:
    value = state.get(key, default, lambda typed: typed if len(typed) <= max_chars else default)
    widget: Callable[..., Any] = st.text_input
    if lines > 1:
        widget = partial(st.text_area, height=48 + 24 * lines)
    return _draw(partial(widget, label, max_chars=max_chars), key, value, None, **kw)


def table_text(frame: pd.DataFrame) -> str:
    """A table as it stands in the URL, for `preset` and `link`."""
    return frame.to_json(orient="values", force_ascii=False)


def _parse_table(text: str, like: pd.DataFrame, fixed_rows: bool) -> pd.DataFrame:
    rows = json.loads(text)
    cells = np.array(rows, dtype=object).reshape(len(rows), like.shape[1])
    if len(rows) > MAX_TABLE_ROWS or (fixed_rows and len(rows) != len(like)):
        raise ValueError("wrong number of rows")
    frame = pd.DataFrame(cells, columns=like.columns, index=like.index if fixed_rows else None)
    for name, column in like.items():
        if pd.api.types.is_bool_dtype(column):
            frame[name] = frame[name].eq(True)
        elif pd.api.types.is_numeric_dtype(column):
            numbers = frame[name].astype(float)
            numbers = numbers.where(np.isfinite(numbers))
            whole = (numbers % 1 == 0).all() and (numbers.abs() < 2**53).all()
            frame[name] = numbers.astype(column.dtype) if whole else numbers
        else:
            frame[name] = frame[name].astype("str")
    return frame


def table(key: str, default: pd.DataFrame, **keywords: Any) -> pd.DataFrame:
    """An editable table of text, numbers and ticks; `num_rows="dynamic"` lets rows come and go.

    A cell may come back missing, and a link may hold any number: check the result.
    """
    fixed_rows = keywords.get("num_rows", "fixed") == "fixed"

    def parse(text: str) -> str:
        try:
            return table_text(_parse_table(text, default, fixed_rows))
        except (TypeError, RecursionError) as error:
            raise ValueError(text) from error

    default_text = table_text(default)
    wanted = state.get(key, default_text, parse)
    # The editor holds its edits relative to a base table. Keeping that base keeps the cursor in
    # place, so start a new editor only when the setting changed by another way, such as Reset.
    name = widget_key(key)
    version, base, shown = st.session_state.get(name, (0, None, None))
    schema = (list(default.columns), list(default.index))
    if shown != (wanted, schema) or f"{name}:{version}" not in st.session_state:
        version, base = version + 1, _parse_table(wanted, default, fixed_rows)
    keywords.setdefault("hide_index", isinstance(default.index, pd.RangeIndex))
    edited = st.data_editor(base, key=f"{name}:{version}", on_change=state.update, **keywords)
    if len(edited) > MAX_TABLE_ROWS:
        st.warning(f"This table holds at most {MAX_TABLE_ROWS} rows. Delete some to apply edits.")
        current = wanted
    else:
        current = parse(table_text(edited))
    if current != wanted:
        state.update(**{key: None if current == default_text else current})
    st.session_state[name] = (version, base, (current, schema))
    return _parse_table(current, default, fixed_rows)


def preset(label: str, settings: dict[str, Any], *, reset: bool = True, **keywords: Any) -> bool:
    """A button that sets several controls and, unless `reset` is off, resets the others."""

    def apply() -> None:
        if reset:
            state.reset()
        state.update(**settings)

    return st.button(label, on_click=apply, **keywords)


def link(address: str, label: str | None = None, settings: dict[str, Any] | None = None) -> None:
    """A link to a page: with `settings` and otherwise defaults, or without, as it was left."""
    page = course.find(address)
    query = {key: state.encode(value) for key, value in (settings or {}).items()}
    st.page_link(page.file, label=label or page.title, icon=page.icon, query_params=query)
