from fm_core.lessons.grouping import COLUMNS
from tests.app.harness import control, move, open_page, press


def words(app):
    return " ".join(element.value for element in app.markdown)


def lines(app):
    return [code.value for code in app.code[1:3]]


def test_the_libffm_line_follows_every_choice():
    app = open_page("/fields")
    assert lines(app) == [
        "1 P:ESPN:1 A:Nike:1 G:Male:1 M:Apple:1 T:T:34.2",
        "1 0:0:1 1:3:1 2:6:1 3:8:1 4:11:34.2",
    ]
    move(app, split=True, maker="Google", encoding="Binned", clicked=False)
    assert lines(app) == [
        "0 P:ESPN:1 A:Nike:1 G:Male:1 M3:Google:1 T:30:1",
        "0 0:0:1 1:3:1 2:6:1 5:10:1 6:14:1",
    ]


def test_zero_degrees_in_a_dummy_field_is_left_out_of_both_lines():
    app = open_page("/fields", degrees=0)
    assert [len(line.split()) for line in lines(app)] == [5, 5]


def test_with_every_field_merged_the_ffm_is_the_fm():
    app = open_page("/fields", merge=list(COLUMNS), split=1)
    assert "the FFM is an FM" in words(app) and control(app, "split").disabled
    table = next(text.value for text in app.markdown if "| FFM | FM |" in text.value)
    figures = [line.split("|")[2:4] for line in table.splitlines()[2:]]
    assert len(figures) == 3 and all(ffm == fm for ffm, fm in figures)


def test_the_stories_change_the_winner():
    def winner(app):
        verdicts = [text.value for text in app.markdown if "Misses the truth" in text.value]
        return ["Closer" in verdict for verdict in verdicts]

    app = open_page("/fields")
    assert winner(app) == [True, False]
    assert winner(press(app, "A sweet spot")) == [False, True]
