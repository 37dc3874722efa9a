"""Read numbers as people type them. Typed text is only ever matched against patterns."""

import math
import re
import unicodedata

LONGEST = 200  # characters
_DECIMAL = re.compile(r"(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.ASCII)
_GROUPED = re.compile(r"([1-9]\d{0,2}([., '_])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", re.ASCII)
_MIXED = re.compile(r"(\d+) (\d+/\d+)", re.ASCII)
_SIGNS = str.maketrans({"−": "-", "–": "-", "—": "-", "⁄": "/", "÷": "/", "’": "'"})


def read_number(typed: str) -> list[float]:
    """Every number that the text may mean: `1,500` is 1.5 to some people and 1500 to others."""
    text = _plain(typed).strip("() ")
    scale = 0.01 if text.endswith("%") else 1
    text = text.removesuffix("%").strip()
    sign = -1 if text.startswith("-") else 1
    if text.startswith(("+", "-")):
        text = text[1:].strip()
    if mixed := _MIXED.fullmatch(text):
        values = [int(mixed[1]) + part for part in _fraction(mixed[2])]
    else:
        values = _fraction(text) if "/" in text else _unsigned(text)
    return [sign * scale * value for value in values if math.isfinite(value)]


def read_row(typed: str) -> list[tuple[float, ...]]:
    """Every row that the text may mean. In `1 0 0,5` the comma is a decimal point."""
    text = re.sub(r"\s*/\s*", "/", _plain(typed).strip("()[]{}⟨⟩,; "))
    rows = []
    for between in (r"[;| ]+|, [;| ]*", r"[,;| ]+"):
        entries = [read_number(part) for part in re.split(between, text)]
        if all(entries):
            rows += [tuple(readings[end] for readings in entries) for end in (0, -1)]
    return list(dict.fromkeys(rows))


def _plain(typed: str) -> str:
    """What follows the last equals sign, with one kind of digit, minus and space."""
    if len(typed) > LONGEST:
        return ""
    text = re.split("[=≈~]", typed)[-1]
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)  # 1½ is not 11/2
    text = re.sub("[⁰¹²³⁴-⁹₀-₉]", "^", text)  # and 2² is not 22
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).lower()
    return " ".join(text.split()).removesuffix(".")


def _fraction(text: str) -> list[float]:
    above, _, below = (part.strip() for part in text.partition("/"))
    return [top / bottom for top in _unsigned(above) for bottom in _unsigned(below) if bottom]


def _unsigned(text: str) -> list[float]:
    values = []
    if _DECIMAL.fullmatch(text):
        values.append(float(text.replace(",", ".")))
    if grouped := _GROUPED.fullmatch(text):
        whole, mark, decimals = grouped.groups()
        values.append(float(f"{whole.replace(mark, '')}.{decimals or 0}"))
    return values
