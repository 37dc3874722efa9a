"""A student's way through the exercises, and the sheets that a lecturer prints."""

import re
from html import unescape

import numpy as np

from fm_app import course, worksheet
from fm_core.exercises.bank import EXERCISES
from fm_core.exercises.challenges import HiddenRatings
from tests.app.harness import figures, move, open_page, press


def text(app):
    return " ".join(block.value for block in app.markdown)


def test_every_lesson_and_laboratory_page_has_questions():
    taught = [p.title for p in course.PAGES if p.section in (course.LESSONS, course.LABORATORY)]
    lessons = worksheet.by_lesson()
    assert list(lessons) == taught
    assert min(map(len, lessons.values())) >= 2


def test_a_hint_then_the_solution_then_the_right_answer():
    question, box = EXERCISES["square"].draw(7), "square.7"
    app = open_page("/exercises", seed=7, q="square")
    move(app, **{box: str(question.slips[0].value).replace(".", ",")})
    assert question.slips[0].hint in app.warning[0].value
    assert question.solution[0] not in text(app)
    assert question.solution[0] in text(press(app, "Show the worked solution"))
    move(app, **{box: f"{2 * question.answer:g}/2"})
    assert app.success and "**1 of" in text(app)
    move(app, seed=8)
    assert not app.success and not app.warning and "**0 of" in text(app)
    assert "**1 of" in text(move(app, seed=7))


def test_every_question_can_be_answered_from_a_link():
    for exercise in sum(worksheet.by_lesson().values(), []):
        question, name = exercise.draw(3), f"{exercise.key}.3"
        answer = question.answer_text[0] if question.options else question.answer_text
        app = open_page("/exercises", seed=3, q=exercise.key, solution=name, **{name: answer})
        assert app.success, exercise.key
        if question.curves or question.terms:
            assert len(figures(app)) == 2


def test_a_new_sheet_keeps_the_question_and_drops_the_answers():
    app = press(open_page("/exercises", seed=123456, q="auc", **{"auc.123456": "9"}), "New sheet")
    assert set(app.query_params) <= {"seed", "q"} and not app.warning
    assert app.selectbox[0].value == "auc" and app.number_input[0].value != 123456


def test_typed_text_is_not_shown_as_markup():
    app = move(open_page("/exercises"), **{"encode.1": "**bold** <b>"})
    assert "bold" not in text(app) + app.info[0].value


def test_the_test_rows_speak_only_for_what_was_handed_in():
    app = open_page("/exercises", part="tame")
    assert figures(app) and not app.warning
    assert press(app, "Hand it in").warning
    assert not move(app, k=4, l2=0.1).warning and not app.success
    assert press(app, "Hand it in").success


def test_the_other_challenges_can_be_lost_and_won():
    app = press(open_page("/exercises", part="columns"), "Hand it in")
    assert "known in time" in app.warning[0].value
    assert press(move(app, columns=[]), "Hand it in").warning
    assert press(move(app, model="FFM", columns=["diner", "dish", "meal"]), "Hand it in").success

    assert press(move(app, part="hand"), "Hand it in").warning
    pairs = HiddenRatings.draw(1).ratings - 3
    films = pairs[np.abs(pairs[:, 0]).argmax()]
    sliders = {f"f{i}": film for i, film in enumerate(films, 1)}
    sliders |= {f"u{i}": user for i, user in enumerate(pairs[:, 0] / films[0], 1)}
    app = press(open_page("/exercises", part="hand", **sliders), "Hand it in")
    assert app.success and figures(app)


def test_the_worksheet_and_its_key():
    lessons = worksheet.by_lesson()
    count = sum(map(len, lessons.values()))
    for seed in (0, 20270105):
        sheet, key = (worksheet.worksheet(lessons, seed, with_answers=a) for a in (False, True))
        assert sheet.count("Answer: ___") == key.count("<strong>Answer:") == count
        assert "<ol>" not in sheet and "<math" in sheet and "<polyline" in sheet
        assert f"Answer:</strong> {EXERCISES['fm-score'].draw(seed).answer_text}<" in key
        for page in (sheet, key):
            assert not re.search(r"<script|<link|src=", page)
            assert not re.search(r"[$\\|]|\*\*", unescape(page)), "markup was left unset"
