"""The course, a teacher's own lesson, and what is remembered of them."""

import re
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from model.errors import InputError
from model.lessons.reading import course, read_lesson
from model.plotting.typesetting import typeset
from model.resources import HOME, RESOURCES
from tests.lesson_scripts import SCRIPTS, Student
from tests.user import Button

pytestmark = pytest.mark.not_about_plots


def unexplained(paragraphs, known):
    """The figures in the text that are none of those known, as rounded there."""
    text = " ".join(paragraph for paragraph in paragraphs if not paragraph.startswith("$$"))
    quoted = [figure.replace(",", "") for figure in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)]
    return [each for each in quoted if each not in {f"{abs(value):.{len(each.partition('.')[2])}f}" for value in known}]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("number", range(1, len(course()) + 1))
def test_a_lesson_can_be_played_to_its_end_and_all_that_it_says_is_true(number, language, user):
    user.do(f"language_{language}")
    user.do(f"lesson_{number}")
    student, file = Student(user), course()[number - 1]
    panel, script = student.panel, SCRIPTS[number - 1](student)
    for step in file.lesson.steps:
        assert panel.step is step and not panel.is_done and not panel.after.paragraphs
        assert user.table.isVisible() == ("workbench" in step.show)
        known = list(next(script))
        assert panel.is_done, panel.feedback.text()
        said = [*panel.text.paragraphs, *panel.after.paragraphs]
        assert unexplained(said, [*known, 2] if "除以 2" in "".join(said) else known) == []
        assert all(("。" in text or "？" in text) == (language == "zh") for text in said[-1:] if "$$" not in text)
        user.click(panel.next)
    assert user.window.workspace.progress.student.lessons[file.key].done == len(file.lesson.steps)
    assert panel.isVisible() == (number < len(course()))


def test_a_clicker_shows_each_answer_and_then_moves_on_through_the_whole_course(user):
    user.improvise = lambda dialog: Button.Discard if dialog.inherits("QMessageBox") else lambda dialog: dialog.accept()
    user.bench.player.set_speed(float("inf"))
    user.do("lesson_1")
    panel = user.window.theatre.lesson
    for step in (step for file in course() for step in file.lesson.steps):
        assert panel.step is step
        QTest.keyClick(user.window, Qt.Key.Key_PageDown)
        user.wait(lambda: panel.is_done and user.is_idle() and not user.bench.player.active, seconds=20)
        user.window.activateWindow()  # With no window manager, nothing does so after a dialog.
        user.wait()
        QTest.keyClick(user.window, Qt.Key.Key_PageDown)
        user.wait()
    assert user.table.isVisible() and not panel.isVisible()


def test_the_lessons_that_ship_pass_the_checks_of_a_teachers_and_no_wrong_answer_is_right():
    for path in (RESOURCES / "lessons").glob("*.toml"):
        file = read_lesson(path, partial(typeset, pixels=12))
        assert not file.warnings
        for step in file.lesson.steps:
            for wrong in step.ask.wrong if step.ask and step.ask.number is not None else ():
                assert not step.ask.matches(wrong.number) and step.ask.hint_for(wrong.number) == str(wrong.hint)


def shows_the_exact_line(student):
    return any(line.get_visible() and line.get_linestyle() == "--" for line in student.stage.views[0].plot.ax.lines)


def test_a_wrong_answer_gets_the_hint_that_fits_it_and_the_answer_stays_hidden(user):
    user.do("lesson_1")
    student = Student(user)
    for given, hint in ((20, "Now add b"), (-50, "sign"), (7, "Multiply the hours")):
        student.type(given)
        assert hint in student.panel.feedback.text() and not student.panel.is_done
    student.panel.question.entry.setText("50分")
    user.click(student.panel.question.check)
    assert student.panel.is_done and not shows_the_exact_line(student), "the next step asks for it"
    user.click(student.panel.next)
    user.click(student.panel.next)
    student.choose(1)
    student.train()
    assert shows_the_exact_line(student)


def test_a_prediction_comes_before_training_and_a_wrong_one_is_explained_after_it(user):
    user.do("lesson_6")
    student = Student(user)
    assert not student.stage.buttons["train"].isEnabled()
    student.choose(0)
    assert "5.4" not in student.panel.feedback.text()
    student.train()
    assert student.panel.is_done and "5.4" in student.panel.feedback.text()


def test_the_first_start_invites_and_a_later_one_goes_on_where_the_student_left_off(user):
    assert user.formula == "Press Train to find the formula for Price." and user.window.result.figures.text() == ""
    user.click(user.window.result.buttons[0])
    student = Student(user)
    student.type(50)
    user.click(student.panel.next)
    user.window.close()
    user.start_again()
    assert user.verdict.startswith("Not trained yet")
    user.click(user.window.result.buttons[0])
    assert (user.window.theatre.lesson.file.number, user.window.theatre.lesson.at) == (1, 1)
    user.do("forget_progress", Button.Yes)
    assert not any(each.is_begun for each in user.window.workspace.progress.student.lessons.values())


def test_a_lesson_never_costs_the_user_their_table(user):
    user.type_in_cell(0, 1, "777")
    user.train()
    formula = user.formula
    user.do("lesson_1")
    user.do("lesson_13")
    panel = user.window.theatre.lesson
    user.click(panel.next)
    user.click(panel.next)
    user.type_in_cell(0, 0, "9")
    user.click(panel.leave, Button.Cancel)
    assert user.cell(0, 0) == "9"
    user.click(panel.leave, Button.Discard)
    assert (user.cell(0, 1), user.formula, user.window.isWindowModified()) == ("777", formula, True)
    assert [record.title for record in user.bench.runs.records] == ["Run 1"]
    user.do("lesson_2")
    user.do("quit", Button.Cancel)
    user.do("undo")
    assert user.cell(0, 1) == "55" and user.table.isVisible()


def documented_lesson():
    return re.search(r"```toml\n(.*?)```", (HOME / "docs" / "lessons.md").read_text("utf-8"), re.DOTALL)[1]


def test_the_lesson_in_the_docs_can_be_opened_and_played(user, write):
    user.do("open_lesson", write("\ufeff" + documented_lesson().replace("A spring", "<img src=x>", 1), "spring.toml"))
    student = Student(user)
    assert student.panel.title.text() == "<img src=x>"
    student.slide(2, 10)
    assert student.panel.is_done
    user.click(student.panel.next)
    student.type(22)
    assert student.panel.is_done and student.panel.next.text() == "Finish"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("hide =", "hied =", "Step 1: “hied” is not known here. Did you mean hide?"),
        ('"A spring"', "“A spring”", "In line 1, title = “A spring”: Outside text, write quotes"),
        ('"line", "J"', '"line"，"J"', "Outside text, write quotes, commas"),
        ("= false", "= False", "in small letters"),
        ("with **no load**", "\\hat y", "needs single quotes"),
        ("16.0", "l6.0", "l6.0"),
        ("start = [2, 10]", "start = [1, 10]", "Step 1: The solution does not reach the goal: its loss is 3.8"),
        ("high = 4,", "high = 1,", "Step 1: The solution lies beyond the slider w"),
        ("sliders =", "# sliders =", "Step 1: A goal needs sliders"),
        ("\\hat{y}", "长度", "Step 2: Write Chinese outside"),
        ('["table"]', '["tabel"]', "Step 2: show[0]: “tabel” is not known here. Did you mean table?"),
        ("number = 22", 'number = "22"', "Step 2: ask.number: It must be a number, without quotes."),
        ("ask.number = 22", "", "Step 2: A question needs"),
        ("standardise = false", "standardize = false", "Step 1: There is no setting called standardize"),
        ("standardise = false", "standardise = true", "Step 1: Sliders need"),
        ("most = 0.1", "equals = 'x'", "Step 1: loss needs least or most"),
        ("title =", "title", "line 1"),
        pytest.param("number = 22", "number = " + "9" * 5000, "The number is too large", id="5000 digits"),
        pytest.param("number = 22", "number = 0x" + "f" * 5000, "Step 2: ask.number: The number is too", id="hex"),
        ("number = 22", "number = nan", "Step 2: ask.number: nan is not a number"),
        ("number = 12", "number = -inf", "Step 2: ask.wrong[0].number: The number is too large"),
        ("most = 0.1", "most = nan", "Step 1: goal[0].most: nan is not a number"),
        ("start = [0, 12]", "start = [0, 1e300]", "Step 1: experiment.settings.start[1]: The number is too large"),
        ("number = 22", "number = 22\nask.within = -1", "Step 2: within cannot be below 0"),
        ("number = 12", "x = [3, 1]", "Step 2: Write x and y as [low, high]"),
        (
            "hide =",
            'experiment.file = "a\\u0000.csv"\nhide =',
            "experiment.file: It holds the control character U+0000",
        ),
        ("with **no load**", "\\frac", "Step 1: after: It holds the control character U+000C"),
        ("2x", "\\hspace{9999999}x", "Step 2: This mathematics is too large"),
        ("2x", "\\hspace{-9999999}x\\hspace{9999999}", "Step 2: This mathematics is too large"),
        ("2x", "\\genfrac{}{}{9999999}{0}{a}{b}", "Step 2: This mathematics is too large"),
        ("$$\\hat", "$$\\hut", "Step 2: This is not mathematics"),
        ('experiment.table = """', 'experiment.file = "../x.csv"\nexperiment.target = """', "must stand beside"),
    ],
)
def test_a_mistake_in_a_lesson_is_named(old, new, words, write):
    assert old in documented_lesson()
    with pytest.raises(InputError, match=re.escape(words)):
        read_lesson(write(documented_lesson().replace(old, new, 1), "l.toml"), partial(typeset, pixels=12))


def test_the_ball_can_be_moved_by_hand_and_has_no_next_step_at_the_optimum(user):
    user.do("lesson_5")
    student = Student(user)
    user.click(student.panel.next)
    card = student.stage.views[1]
    user.click(card.canvas, at=user.point_of(card, 9, 20))
    assert student.now.trained == pytest.approx([9, 20], abs=0.2)
    user.click(student.panel.next)
    user.click(student.panel.next)
    arrow = student.stage.views[0].plot._arrow
    assert len(arrow.get_xdata()) > 1
    student.choose(0)
    student.train()
    assert len(student.stage.views[0].plot._arrow.get_xdata()) == 1
