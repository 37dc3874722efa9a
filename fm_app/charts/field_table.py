"""A table whose columns are features, grouped and coloured by field.

It is HTML and not Plotly, so that it scrolls on a phone and a screen reader can walk its cells.
Every text is escaped here.
"""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fm_app.charts import palette

_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")


class Block(NamedTuple):
    title: str
    features: Sequence[str]
    position: int | None  # of the field in the palette; None for a block that is no field

    @property
    def colour(self) -> str:
        return palette.GREY if self.position is None else palette.field_colour(self.position)


class Cell(NamedTuple):
    text: str
    look: str = ""  # any of "on", "off" and "flagged"
    arrow: tuple[float, float] | None = None  # degrees and a length up to 1, drawn for the text


class Row(NamedTuple):
    title: str
    cells: Sequence[Cell]
    apart: bool = False  # set off from the rows above


def field_table(blocks: Sequence[Block], rows: Iterable[Row], alt: str, upright: bool) -> str:
    """`upright` turns the features' names on end, for many narrow columns."""
    gap = '<th class="gap" aria-hidden="true"></th>'
    fields = gap.join(_field_heading(block) for block in blocks)
    features = gap.join(
        "".join(_heading(name, "feature", "col") for name in block.features) for block in blocks
    )
    return (
        f'<div class="field-table{" upright" * upright}" role="region" tabindex="0" '
        f'aria-label="{escape(alt)}"><style>{_STYLE}</style><table>'
        f"<thead><tr><th></th>{fields}</tr><tr><th></th>{features}</tr></thead>"
        f"<tbody>{''.join(_row(row, blocks) for row in rows)}</tbody></table></div>"
    )


def _field_heading(block: Block) -> str:
    glyph = "" if block.position is None else f"<b>{palette.field_glyph(block.position)}</b> "
    return (
        f'<th class="field" scope="colgroup" colspan="{len(block.features)}" '
        f'style="--field:{block.colour}">{glyph}{escape(block.title)}</th>'
    )


def _heading(text: str, look: str, scope: str) -> str:
    text = escape(text)
    return f'<th class="{look}" scope="{scope}" title="{text}"><span>{text}</span></th>'


def _row(row: Row, blocks: Sequence[Block]) -> str:
    cells = iter(row.cells)
    body = '<td class="gap" aria-hidden="true"></td>'.join(
        "".join(_cell(cell, block.colour) for cell in islice(cells, len(block.features)))
        for block in blocks
    )
    return f'<tr class="{"apart" * row.apart}">{_heading(row.title, "row", "row")}{body}</tr>'


def _cell(cell: Cell, colour: str) -> str:
    content = escape(cell.text)
    if cell.arrow:
        degrees, length = cell.arrow
        content = (
            f'<span class="arrow" role="img" title="{content}" aria-label="{content}" '
            f'style="rotate:{-degrees:.0f}deg;scale:{length:.2f}"></span>'
        )
    return f'<td class="{cell.look}" style="--field:{colour}">{content}</td>'
