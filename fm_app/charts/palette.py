"""The colours. Each is a mid-tone, so it reads on the light and on the dark background.

The server does not know the theme. Leave chart text without a colour and it follows the theme.
Hues follow Okabe and Ito's colour-blind-safe set. Pair each with its symbol or a label.
"""

from fm_app import escape

BLUE, ORANGE, GREEN, PINK = "#2F7FD8", "#D9690B", "#109C78", "#C9599F"
GOLD, VIOLET, TEAL, RED = "#A98A00", "#8A6BE8", "#2497B0", "#DB4B55"
GREY = "#808894"
FAINT = "rgba(128,136,148,0.22)"  # grid lines, empty cells
CLEAR = "rgba(0,0,0,0)"
POSITIVE, NEGATIVE = BLUE, ORANGE

FIELD_COLOURS = (BLUE, ORANGE, GREEN, PINK, GOLD, VIOLET, TEAL, RED)
FIELD_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "star", "x", "hexagon")
FIELD_GLYPHS = "●■◆▲✚★✖⬢"  # the same symbols, for text

MODEL_COLOURS = {"Linear": GREY, "Poly2": GREEN, "FM": BLUE, "FFM": ORANGE}
MODEL_SYMBOLS = {"Linear": "x", "Poly2": "square", "FM": "circle", "FFM": "diamond"}


def tint(colour: str, opacity: float) -> str:
    """A see-through version of a `#rrggbb` colour."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:g})"


# The scales fade into the page, so zero is quiet and text on a cell is legible in both themes.
SEQUENTIAL = [[0, tint(BLUE, 0.06)], [1, tint(BLUE, 0.9)]]
DIVERGING = [
    [0, tint(NEGATIVE, 0.9)],
    [0.4999, tint(NEGATIVE, 0.04)],
    [0.5001, tint(POSITIVE, 0.04)],
    [1, tint(POSITIVE, 0.9)],
]


def field_colour(position: int) -> str:
    return FIELD_COLOURS[position % len(FIELD_COLOURS)]


def field_symbol(position: int) -> str:
    """Colours repeat after eight fields; the symbols then shift, so the pair stays distinct."""
    return FIELD_SYMBOLS[(position + position // len(FIELD_COLOURS)) % len(FIELD_SYMBOLS)]


def field_glyph(position: int) -> str:
    return FIELD_GLYPHS[FIELD_SYMBOLS.index(field_symbol(position))]


def in_katex(maths: str, colour: str) -> str:
    """Colour a piece of an equation. Put names through `escape.katex` first."""
    return rf"\textcolor{{{colour}}}{{{maths}}}"


def in_markdown(text: object, colour: str) -> str:
    """Colour a piece of plain text, which is escaped here."""
    return f':color[{escape.markdown(text)}]{{foreground="{colour}"}}'
