"""What a question is, and how an answer to it is marked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple

import numpy as np

from fm_core.exercises.answers import read_number, read_row

Value = float | tuple[float, ...]
# NumPy promises that this generator's numbers never change, so a printed sheet keeps its key.
Random = np.random.RandomState

EXACT = 1e-4  # the kernels work in float32
TWO_DECIMALS = 0.0099  # 0.67 and 0.66 both pass for 2/3


class Slip(NamedTuple):
    """The answer that a usual mistake leads to."""

    value: Value
    hint: str


class Verdict(NamedTuple):
    status: Literal["empty", "unreadable", "wrong", "right"]
    message: str = ""


class Curves(NamedTuple):
    """A run's RMSE after each epoch."""

    training: list[float]
    validation: list[float]
    levels: dict[str, float]


@dataclass(frozen=True)
class Question:
    """Texts are Markdown with `$maths$`. The answer among `options` is its position."""

    given: str
    ask: str
    answer: Value
    slips: Sequence[Slip]
    hint: str  # for a wrong answer that no slip explains
    solution: Sequence[str]
    tolerance: float = EXACT
    options: Sequence[str] = ()
    curves: Curves | None = None
    terms: dict[str, float] = field(default_factory=dict)  # they add up to the answer

    def mark(self, typed: str) -> Verdict:
        if not typed.strip():
            return Verdict("empty")
        readings = self._readings(typed)
        if not readings:
            return Verdict("unreadable", f"That is not readable as an answer. {self.form}")
        if any(self._same(reading, self.answer) for reading in readings):
            return Verdict("right")
        for slip in self.slips:
            if any(self._same(reading, slip.value) for reading in readings):
                return Verdict("wrong", slip.hint)
        sizes = [np.size(reading) for reading in readings]
        if np.size(self.answer) not in sizes:
            counts = f"The answer has {np.size(self.answer)} entries, and yours has {sizes[0]}."
            return Verdict("wrong", f"{counts} {self.hint}")
        if any(self._is_rough(reading) for reading in readings):
            return Verdict("wrong", "Nearly. Keep more decimals, and round only at the end.")
        return Verdict("wrong", self.hint)

    @property
    def form(self) -> str:
        if self.options:
            return "Pick one of the options."
        if isinstance(self.answer, tuple):
            return "Type numbers with spaces between them, such as 1 0 0.5."
        if isinstance(self.answer, int):
            return "Type a whole number."
        return "Type one number, such as 0.5, 0,5 or 1/2."

    @property
    def answer_text(self) -> str:
        if self.options:
            assert isinstance(self.answer, int)
            return f"{ascii_uppercase[self.answer]}. {self.options[self.answer]}"
        decimals = 4 if self.tolerance == EXACT else 2
        entries = [shown(entry, decimals) for entry in np.ravel(self.answer)]
        text = f"({', '.join(entries)})" if isinstance(self.answer, tuple) else entries[0]
        return text.replace("-", "−")

    def is_clear(self) -> bool:
        """Whether no slip can pass for the answer, or for another slip."""
        values = [self.answer, *(slip.value for slip in self.slips)]
        return not any(self._same(a, b, slack=3) for a, b in combinations(values, 2))

    def _readings(self, typed: str) -> Sequence[Value]:
        if self.options:
            letters = ascii_uppercase[: len(self.options)]
            return [
                place for place, letter in enumerate(letters) if letter == typed.strip().upper()
            ]
        return read_row(typed) if isinstance(self.answer, tuple) else read_number(typed)

    def _same(self, a: Value, b: Value, slack: float = 1) -> bool:
        firsts, seconds = (value if isinstance(value, tuple) else (value,) for value in (a, b))
        return len(firsts) == len(seconds) and all(
            abs(x - y) <= slack * self.tolerance for x, y in zip(firsts, seconds, strict=True)
        )

    def _is_rough(self, reading: Value) -> bool:
        return any(self._same(reading, _rounded(self.answer, places)) for places in (1, 2, 3))


def _rounded(value: Value, places: int) -> Value:
    return (
        tuple(round(x, places) for x in value) if isinstance(value, tuple) else round(value, places)
    )


def multiple_choice(random: Random, right: str, wrong: dict[str, str], **texts: Any) -> Question:
    """`wrong` gives each other option its hint. The options are shuffled."""
    options = pick(random, [right, *wrong], len(wrong) + 1)
    slips = [Slip(options.index(option), hint) for option, hint in wrong.items()]
    return Question(answer=options.index(right), slips=slips, hint="", options=options, **texts)


def pick(random: Random, options: Sequence[Any], count: int) -> list[Any]:
    """So many different options, in random order."""
    return [options[place] for place in random.permutation(len(options))[:count]]


def one_of(random: Random, options: Sequence[Any]) -> Any:
    return options[random.randint(len(options))]


def small(random: Random, *shape: int) -> np.ndarray:
    """Whole numbers that are easy to multiply in the head."""
    return random.choice([-2.0, -1.0, 1.0, 2.0, 3.0], shape)


def shown(value: float, decimals: int = 4) -> str:
    """With no needless zeros, and never as -0."""
    return np.format_float_positional(round(float(value), decimals) + 0.0, trim="-")


def factor(value: float) -> str:
    """In brackets if it is negative."""
    return f"({shown(value)})" if value < 0 else shown(value)


def added(values: Any) -> str:
    return " + ".join(map(shown, values)).replace("+ -", "- ")


def vector(values: Any) -> str:
    return "(" + r",\, ".join(map(shown, values)) + ")"


def dot_product(a: Any, b: Any) -> str:
    """Written out, with its result."""
    products = " + ".join(rf"{factor(x)} \cdot {factor(y)}" for x, y in zip(a, b, strict=True))
    return f"{products} = {shown(np.dot(a, b))}"


def table(head: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """In Markdown. Numbers and vectors are set as maths."""

    def cell(value: Any) -> str:
        if isinstance(value, str):
            return value
        return f"${vector(value) if np.ndim(value) else shown(value)}$"

    lines = [head, ["---"] * len(head), *rows]
    return "\n\n" + "".join(f"| {' | '.join(map(cell, line))} |\n" for line in lines) + "\n"
