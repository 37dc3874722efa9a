"""A visitor's settings: a set for each page, remembered for the visit and mirrored in the URL.

Streamlit's `bind="query-params"` shares a key between pages, writes labels instead of values and
leaves out tables, so settings are kept here, as the text that stands in the URL.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

PRESENT = "present"  # the one key that all pages share
_ECHO_SECONDS = 1.0  # how long the browser may still send the URL from before a change


@dataclass
class Settings:
    texts: dict[str, str] = field(default_factory=dict)
    unlisted: set[str] = field(default_factory=set)  # at their default or unusable: not in the URL
    keys: set[str] = field(default_factory=set)  # all that the page has asked for


@dataclass
class Visit:
    address: str = ""
    presenting: bool = False
    pages: dict[str, Settings] = field(default_factory=dict)
    url: dict[str, str] = field(default_factory=dict)
    changed_at: float = float("-inf")
    n_charts: int = 0  # so far in this run; a chart is known by its place

    @property
    def settings(self) -> Settings:
        return self.pages.setdefault(self.address, Settings())


def visit() -> Visit:
    return st.session_state.setdefault("visit", Visit())


def presenting() -> bool:
    return visit().presenting


def encode(value: object) -> str:
    """A value as it stands in the URL."""
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, list | tuple):
        return ",".join(encode(item).replace("%", "%25").replace(",", "%2C") for item in value)
    return str(value)


def get(key: str, default: T, parse: Callable[[str], T]) -> T:
    """This page's setting `key`. `parse` raises ValueError or LookupError to refuse a text."""
    settings = visit().settings
    settings.keys.add(key)
    try:
        value = parse(settings.texts[key])
    except (ValueError, LookupError, OverflowError):
        value = default
    if encode(value) == encode(default):
        settings.unlisted.add(key)
    else:
        settings.unlisted.discard(key)
    return value


def update(**values: Any) -> None:
    """Change settings of this page, from a callback or before their controls are drawn.

    None puts a setting back to its default.
    """
    current = visit()
    for key, value in values.items():
        current.settings.unlisted.discard(key)
        if value is None:
            current.settings.texts.pop(key, None)
        else:
            current.settings.texts[key] = encode(value)
    current.changed_at = time.monotonic()


def reset() -> None:
    update(**dict.fromkeys(visit().settings.texts))


def read_url(address: str) -> None:
    """Take over the settings of a link, or of the browser's Back button."""
    current = visit()
    url = st.query_params.to_dict()
    arrived = address != current.address
    went_back = url != current.url and time.monotonic() - current.changed_at > _ECHO_SECONDS
    current.address = address
    if not (arrived or went_back):
        return
    if PRESENT in url or not arrived:
        current.presenting = url.pop(PRESENT, "") == "1"
    if url or not arrived:  # a bare link returns to the page as it was left
        current.pages[address] = Settings(url)


def write_url() -> None:
    current = visit()
    settings = current.settings
    url = {key: text for key, text in settings.texts.items() if key not in settings.unlisted}
    if current.presenting:
        url[PRESENT] = "1"
    current.url = url
    if url != st.query_params.to_dict():
        current.changed_at = time.monotonic()
        st.query_params.from_dict(url)
