"""A worksheet and its answer key, each as one HTML file that prints with no network."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

import mistune
import numpy as np
from latex2mathml.converter import convert

from fm_app import course
from fm_app.charts.exercises import describe
from fm_core.exercises.bank import EXERCISES, Exercise
from fm_core.exercises.question import Curves, Question

Lessons = Mapping[str, Sequence[Exercise]]

_STYLE = """
body { font: 11pt/1.45 Georgia, serif; max-width: 46em; margin: 2em auto; padding: 0 1em; }
h1, h2, h3 { font-family: system-ui, sans-serif; break-after: avoid; }
h2 { font-size: 13pt; border-bottom: 1px solid; }
h3 { font-size: 11pt; margin-bottom: 0; }
section { break-inside: avoid; }
p { margin: 0.5em 0; }
table { border-collapse: collapse; margin: 0.5em 0; font-size: 10pt; }
th, td { border: 1px solid #999; padding: 0.15em 0.45em; text-align: center; }
pre { font-size: 8.5pt; white-space: pre-wrap; }
svg { font: 12px system-ui, sans-serif; max-width: 100%; }
math { white-space: nowrap; }
.room { margin-top: 3.5em; }
"""


def by_lesson() -> dict[str, list[Exercise]]:
    """The exercises under the title of the page that teaches them."""
    lessons = {
        page.title: [one for one in EXERCISES.values() if one.address == page.address]
        for page in course.PAGES
    }
    return {title: exercises for title, exercises in lessons.items() if exercises}


def numbered(steps: Sequence[str]) -> str:
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))


def worksheet(lessons: Lessons, seed: int, *, with_answers: bool = False) -> str:
    title = f"FM Lab: {'answer key' if with_answers else 'worksheet'}, sheet {seed}"
    parts = [f"<h1>{title}</h1>", "" if with_answers else f"<p>Name: {'_' * 40}</p>"]
    numbers = {key: number for number, key in enumerate(EXERCISES, 1)}
    for lesson, exercises in lessons.items():
        for exercise in exercises:
            question = exercise.draw(seed)
            parts += [
                "<section>",
                f"<h2>{lesson}</h2>" if exercise is exercises[0] else "",
                f"<h3>{numbers[exercise.key]}. {exercise.title}</h3>",
                _asked(question),
                _answered(question) if with_answers else f"<p class=room>Answer: {'_' * 30}</p>",
                "</section>",
            ]
    head = f'<meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(parts)}</body></html>'


class _WithMathML(mistune.HTMLRenderer):
    def inline_math(self, text: str) -> str:
        return convert(text)


def _html(markdown: str) -> str:
    render: Any = mistune.create_markdown(renderer=_WithMathML(), plugins=["table", "math"])
    return render(markdown)


def _asked(question: Question) -> str:
    options = zip(ascii_uppercase, question.options, strict=False)
    return (
        _html(question.given)
        + (_drawn(question.curves) if question.curves else "")
        + _html("\n\n".join([question.ask, *(f"{letter}. {text}" for letter, text in options)]))
    )


def _answered(question: Question) -> str:
    return _html(f"**Answer:** {question.answer_text}\n\n{numbered(question.solution)}")


def _drawn(curves: Curves) -> str:
    """In black and white, with each line named at its end."""
    n_epochs = len(curves.training)
    lines = [("training", curves.training, "2 3"), ("validation", curves.validation, "none")]
    lines += [(name, [level] * n_epochs, "8 4") for name, level in curves.levels.items()]
    ticks = np.arange(0, max(curves.training + curves.validation) + 0.25, 0.25)
    xs = np.linspace(60, 400, n_epochs)

    def height(loss: float) -> float:
        return round(170 - 160 * loss / ticks[-1], 1)

    parts = ['<text x="0" y="94">RMSE</text><text x="215" y="204">Epoch</text>']
    for tick in ticks[:: 1 if len(ticks) < 5 else 2]:
        parts.append(f'<path d="M60 {height(tick)}H400" stroke="#ccc"/>')
        parts.append(f'<text x="56" y="{height(tick) + 4}" text-anchor="end">{tick:g}</text>')
    parts += [f'<text x="{x - 4:.0f}" y="186">{epoch}</text>' for epoch, x in enumerate(xs, 1)]
    label_y = -np.inf
    for name, losses, dashes in sorted(lines, key=lambda line: -line[1][-1]):
        points = " ".join(f"{x:.1f},{height(loss)}" for x, loss in zip(xs, losses, strict=True))
        label_y = max(height(losses[-1]) + 4, label_y + 12)  # lines may end close together
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="black" stroke-dasharray="{dashes}"/>'
        )
        parts.append(f'<text x="406" y="{label_y}">{name}</text>')
    label = f'role="img" aria-label="{describe(curves)}"'
    return f'<svg width="480" viewBox="0 0 480 210" {label}>{"".join(parts)}</svg>'
