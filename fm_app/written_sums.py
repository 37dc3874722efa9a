"""Numbers and names for equations in KaTeX."""

from collections.abc import Iterable

from fm_app import escape
from fm_app.charts import palette


def number(value: float, decimals: int = 2) -> str:
    return f"{value:z.{decimals}f}"


def exact(value: float) -> str:
    """With no trailing zeros, for the short decimals that come from typed numbers."""
    return f"{value:z.5f}".rstrip("0").rstrip(".")


def factor(text: str) -> str:
    """A number that is about to be multiplied or squared."""
    return f"({text})" if text.startswith("-") else text


def added(terms: Iterable[str]) -> str:
    return " + ".join(terms).replace("+ -", "- ") or "0"


def name(text: str, field: int) -> str:
    return palette.in_katex(escape.katex(text), palette.field_colour(field))


def dot(first: str, second: str) -> str:
    return rf"\langle \mathbf v_{{{first}}}, \mathbf v_{{{second}}} \rangle"


def aligned(*lines: str) -> str:
    return r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"
