"""A student's record, what they hand in, the teacher's marks, and writing a lesson."""

import json
import zlib

import fastexcel
import pytest

from gui.platform.paths import own_folder
from gui.state.stored_progress import StoredProgress
from model.cli.marks_command import marks
from model.errors import InputError
from model.lessons.answers import read_answer
from model.lessons.hand_in import HandIn
from model.lessons.marks import Marks
from model.lessons.markup import as_plain_text
from model.lessons.progress import Result
from model.lessons.reading import course, read_lesson
from model.lessons.submission_file import encode_submission
from tests.lesson_scripts import Student
from tests.user import User

pytestmark = pytest.mark.not_about_plots

WEEK = """title = "Week 3"
numbers.a = { low = 11, high = 999 }

[[steps]]
experiment.table = "x,y\\n1,{{a}}\\n2,{{2*a}}\\n3,{{3*a}}"
show = ["table"]
text = 'If $y_1 = {{a}}$ costs $5 or $10, what is the next y?'
ask.number = "{{4*a}}"
ask.hint = "Look agian."

[[steps]]
experiment.settings = { epochs = 7 }
show = ["line"]
text = "Why?"
ask.free_text = true
"""
PLAIN = WEEK.replace("numbers.a = { low = 11, high = 999 }", "")
for _blank, _value in {"{{a}}": 5, "{{2*a}}": 10, "{{3*a}}": 15, '"{{4*a}}"': 20}.items():
    PLAIN = PLAIN.replace(_blank, str(_value))


def signing(name, number="", then=lambda dialog: None):
    def fill_in(dialog):
        dialog.student.setText(name)
        dialog.number.setText(number)
        then(dialog)
        dialog.accept()

    return fill_in


def results(user):
    progress = list(user.window.workspace.progress.student.lessons.values())[-1]
    return [attempt.result for attempt in progress.attempts.values()]


def sheet(path, name):
    return fastexcel.read_excel(path).load_sheet(name, header_row=None, dtypes="string").to_polars().rows()


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *(("18/7", 18 / 7), ("-36/3", -12), ("y=50", 50), ("ŷ ≈ 50分", 50), ("负4", -4), ("负四", -4), ("约50", 50)),
        *(
            ("6万", 60000),
            ("1.5千", 1500),
            ("98.7%", 0.987),
            ("—4", -4),
            ("-3。9", -3.9),
            ("０．３", 0.3),
            ("0,3", 0.3),
        ),
        *(
            ("18/7=2.57", 2.57),
            ("七分之十八", 18 / 7),
            ("零点五", 0.5),
            ("1e6", 1e6),
            ("1,000,000", 1e6),
            ("10^6", 1e6),
        ),
        *(("98 m²", 98), ("3千克", 3), ("5×4+30", 50), ("200次", 200), ("一百万", 1e6), ("1000²", 1e6), (".5", 0.5)),
    ],
)
def test_an_answer_is_read_as_it_is_typed(typed, value):
    assert read_answer(typed) == pytest.approx(value)


@pytest.mark.parametrize("typed", ["", "abc", "1/0", "9^9^9", "3 4", "3或4", "3 1/2", "__import__('os')", "(" * 39])
def test_what_is_no_number_is_refused(typed):
    with pytest.raises(InputError):
        read_answer(typed)


def test_a_multiplier_that_is_the_targets_unit_is_only_that():
    assert read_answer("220万", "万元") == read_answer("220万元", "万元") == 220


def test_the_record_is_of_what_happened_first_and_a_finished_step_stays_so(user):
    user.do("lesson_1")
    student = Student(user)
    panel = student.panel
    user.click(panel.show_me)
    user.click(panel.next)
    student.slide(6, 40)
    student.slide(0, 0)
    assert panel.is_done and panel.after.paragraphs and not panel.show_me.isEnabled()
    user.click(panel.back)
    panel.question.typed.emit("50")
    user.click(panel.next)
    user.click(panel.next)
    assert not any(user.command(name).isEnabled() for name in ("train", "step", "skip"))
    student.choose(1)
    student.train()
    assert results(user) == [Result.SHOWN, Result.FIRST_TRY, Result.PREDICTED]
    user.click(panel.next)
    for guess in range(15, -5, -1):
        student.type(guess)
    attempt = user.window.workspace.progress.student.lessons[course()[1].key].attempts[0]
    assert (attempt.answers[0], attempt.tries, attempt.mark) == ("15", 20, 0.5)
    user.click(panel.leave)
    user.do("continue_course")
    assert (panel.file.number, panel.at) == (2, 1)


def test_a_corrected_file_restarts_nobody_and_is_gone_on_with(user, write):
    user.do("open_lesson", path := write(PLAIN, "week.toml"))
    student = Student(user)
    shown = student.panel.text.findChild(type(student.panel.title).__base__).text()
    assert shown.count("<img") == 1 and "$5 or $10" in shown
    student.type(20)
    first, rest = PLAIN.replace("agian", "again").replace("next y", "fourth y").split("[[steps]]", 1)
    added = '[[steps]]\nexperiment.example = "by_hand"\nshow = ["table"]\ntext = "How many rows?"\nask.number = 3\n'
    path.write_text(first + added + "[[steps]]" + rest, "utf-8")
    user.window.close()
    user.start_again()
    user.do("continue_course")
    assert results(user) == [Result.UNDONE, Result.FIRST_TRY, Result.UNDONE]
    assert len(user.window.workspace.progress.student.lessons) == 1


def test_the_progress_of_release_2_opens_whole(user, write):
    path = write(PLAIN, "week.toml")

    def attempt(*answers, is_right=True):
        return {"question": "", "answers": answers, "is_right": is_right, "was_shown": False, "is_done": True}

    stored = {
        course()[0].key: {
            "title": "1.",
            "step": 2,
            "attempts": {0: attempt("7", "50"), 2: attempt("0", is_right=False)},
        },
        f"week-{zlib.crc32(path.read_bytes()):08x}": {"title": "Week 3", "step": 0, "attempts": {0: attempt("20")}},
    }
    user.window.close()
    own_folder("progress.json").write_text(json.dumps(stored))
    own_folder("preferences.json").write_text(json.dumps({"student": "A", "student_number": "1"}))
    user.start_again()
    user.do("lesson_1", signing("A", "1"))
    assert results(user) == [Result.LATER_TRY, Result.UNDONE, Result.PREDICTED]
    user.do("open_lesson", path)
    assert results(user) == [Result.FIRST_TRY, Result.UNDONE]


def test_a_week_of_homework_on_one_computer_comes_to_its_marks(user, write, tmp_path, capsys):
    lesson, folder, seen = write(WEEK, "week.toml"), tmp_path / "class", set()
    folder.mkdir()
    for name, number, wrong in (("=1+1", "007", 0), ("学生乙", "008", 1), ("C", "009", 1)):
        user.do("change_student", signing(name, number))
        user.do("open_lesson", lesson)
        student = Student(user)
        assert not student.panel.is_done
        seen.add(first := float(user.cell(0, 1)))
        for given in [1] * wrong + [4 * first]:
            student.type(given)
        user.click(student.panel.next)
        assert user.bench.settings.epochs == 7 and float(user.cell(0, 1)) == first
        student.panel.question.free_text.setPlainText(f"=SUM(A1) {name}")
        user.click(student.panel.question.submit)
        user.do("hand_in", signing(name, number), folder / f"{number}.pdf")
        user.click(student.panel.leave)
    assert len(seen) == 3
    listed = []
    user.do("hand_in", signing("D", "010", lambda dialog: listed.append(dialog.lessons.count())), folder / "010.pdf")
    assert listed == [0]
    content = (folder / "009.pdf").read_bytes()
    at = content.index(b"GRADIENT-LAB") + 60
    others = {
        "009 copy.pdf": content,
        "cut.pdf": content[:at],
        "changed.pdf": content[:at] + b"AAAA" + content[at + 4 :],
    }
    for name, data in (others | {"essay.docx": b"PK"}).items():
        (folder / name).write_bytes(data)
    assert (
        marks([str(folder), "--language", "en"]) == 0 and "Students: 4. Files to check: 4." in capsys.readouterr().out
    )
    rows = sheet(tmp_path / "class-marks.xlsx", "Marks")
    assert [(*row[:3], *row[-2:]) for row in rows[2:5]] == [
        ("007", "=1+1", "1", "1", "=SUM(A1) =1+1"),
        ("008", "学生乙", "0.5", "0.5", "=SUM(A1) 学生乙"),
        ("009", "C", "0.5", "0.5", "=SUM(A1) C"),
    ]
    assert sheet(tmp_path / "class-marks.xlsx", "Most missed")[1][2:6] == ("3", "2", "1", "2")
    reasons = dict(sheet(tmp_path / "class-marks.xlsx", "Files to check"))
    assert "repeated" in reasons["009 copy.pdf"] and all(
        "damaged" in reasons[name] for name in ("cut.pdf", "changed.pdf")
    )
    user.do("mark_homework", folder, tmp_path / "again.xlsx", lambda dialog: dialog.accept())
    assert sheet(tmp_path / "again.xlsx", "Marks") == rows


def test_a_screen_is_saved_as_a_step_without_the_columns_that_are_not_in_use(user, write, tmp_path):
    def saying(text):
        return lambda dialog: (dialog.setTextValue(text), dialog.accept())

    user.open(
        write("name,x,y\n" + "".join(f"secret{at},{at * at % 7},{at * at % 7 * 2 + at % 2}\n" for at in range(9)))
    )
    user.train()
    formula, path = user.formula, tmp_path / "mine.toml"
    user.do("save_step", saying('It\'s $\\hat{y}$.\n\n"Look"'), path)
    user.tab("landscape")
    user.do("save_step", saying("And now?"), path)
    assert "secret" not in path.read_text("utf-8")
    user.do("open_lesson", path)
    steps = user.window.theatre.lesson.file.lesson.steps
    assert steps[0].paragraphs == ["It's $\\hat{y}$.", '"Look"'] and steps[1].show[:2] == ("line", "landscape")
    assert str(user.bench.scene.snapshot.formula) == formula.replace("\xa0", " ")


def test_a_goal_that_is_met_from_the_start_is_warned_of(user, write):
    goal = 'show = ["table", "train"]\ngoal = [{ fact = "epoch", least = 0 }]'
    user.do("open_lesson", write(PLAIN.replace('show = ["table"]', goal), "week.toml"))
    assert "Step 1: Its goal is met from the start" in user.window.theatre.lesson.warnings.text()


def test_the_right_choice_is_not_mostly_the_last():
    asks = [step.ask for file in course() for step in file.lesson.steps if step.ask and step.ask.choices]
    assert 0.2 < sum(ask.choices[-1].right for ask in asks) / len(asks) < 0.5


def quiz(*questions):
    steps = (
        f'[[steps]]\nexperiment.example = "by_hand"\nshow = ["table"]\ntext = "{text}"\nask.number = {answer}\n'
        for text, answer in questions
    )
    return 'title = "Quiz"\n' + "".join(steps)


def take(user, path, *answers):
    user.do("open_lesson", path)
    student = Student(user)
    for answer in answers:
        student.type(answer)
        user.click(student.panel.next)


def test_a_corrected_answer_is_judged_again_and_another_lesson_of_that_title_is_another(user, write):
    take(user, write(quiz(("Rows?", 3), ("Sum of x?", 6), ("Mean of y?", 15), ("Least y?", 2)), "a.toml"), 3, 6, 5, 2)
    corrected = quiz(("What is the largest x?", 3), ("Sum of x?", 6), ("Mean of y?", 5), ("Least y?", 2))
    take(user, write(corrected, "a.toml"))
    assert results(user) == [Result.UNDONE, *[Result.FIRST_TRY] * 3]
    take(user, write(quiz(("Sum of x?", 10), ("Mean of y?", 7), ("Least y?", 1)), "b.toml"))
    assert results(user) == [Result.UNDONE] * 3 and len(user.window.workspace.progress.student.lessons) == 2


def test_marks_follow_the_question_across_versions_and_a_number_alone_is_nobodys_name(user, write, tmp_path):
    (folder := tmp_path / "class").mkdir()
    user.do("change_student", signing("Kim", "14"))
    take(user, write(quiz(("Rows?", 3), ("Least y?", 2)), "a.toml"), 3, 2)
    user.do("change_student", signing("Lu", "14"))
    take(user, write(quiz(("Rows?", 3), ("Sum of y?", 15), ("Least y?", 2)), "a.toml"), 3, 1, 2)
    user.do("hand_in", signing("Lu", "14"), folder / "lu.pdf")
    user.do("change_student", signing("Kim", "14"))
    user.do("hand_in", signing("Kim", "4"), folder / "kim.pdf")
    marks([str(folder), "--language", "en"])
    assert [(*row[:4], *row[-3:]) for row in sheet(tmp_path / "class-marks.xlsx", "Marks")[2:4]] == [
        ("4", "Kim", "2", "2", "1", None, "1"),
        ("14", "Lu", "2", "3", "1", "0", "1"),
    ]


def test_mathematics_in_a_question_can_be_read_in_a_cell():
    assert as_plain_text(r"Is $\hat{y} = \frac{1}{n}\sum \lambda x_{i}$?") == "Is ŷ = (1/n)Σ λ x_i?"


@pytest.mark.parametrize(
    ("text", "value"),
    [("一百二", 120), ("一百零二", 102), ("两千五", 2500), ("两万五", 25000), ("十二", 12), ("3 million", 3e6)],
)
def test_a_number_is_read_as_it_is_said(text, value):
    assert read_answer(text) == value


def test_two_windows_keep_each_others_students():
    first, second = StoredProgress(), StoredProgress()
    first.sign_in("A", "1")
    second.sign_in("B", "2")
    first.sign_in("C", "3")
    assert sorted(each.title for each in StoredProgress().register.students) == ["1 A", "2 B", "3 C"]


def test_an_answer_is_kept_after_another_window_has_saved(user):
    progress = user.window.workspace.progress
    progress.sign_in("A", "1")
    user.do("lesson_1")
    StoredProgress().sign_in("B", "2")
    student = Student(user)
    student.type(49)
    student.type(50)
    stored = StoredProgress().register.find("A", "1")
    assert stored.lessons[course()[0].key].attempts[0].answers == ("49", "50")


def test_a_students_two_files_are_one_row_with_both_conclusions(tmp_path):
    (tmp_path / "1.pdf").write_bytes(encode_submission(HandIn("A", "1", "first", made="2027-01-01")))
    (tmp_path / "2.pdf").write_bytes(encode_submission(HandIn("A", "", "second", made="2027-01-02")))
    assert [(each.number, each.conclusion) for each in Marks.of(tmp_path).students] == [("1", "first\nsecond")]


def test_one_student_in_two_windows_loses_no_answer(user):
    user.window.workspace.progress.sign_in("A", "1")
    other = User(sees_plots=False)
    other.window.workspace.progress.sign_in("A", "1")
    other.do("lesson_1")
    user.do("lesson_1")
    user.click(Student(user).panel.next)
    Student(other).type(50)
    Student(user).slide(6, 40)
    assert results(user)[:2] == results(other)[:2] == [Result.FIRST_TRY] * 2
    other.leave()


def test_a_classifiers_view_of_a_numeric_target_asks_for_the_target(write):
    lesson = 'title = "T"\n[[steps]]\nexperiment.table = "a,b,c\\n1,2,no\\n2,5,yes\\n3,4,no\\n4,9,yes"\ntext = "?"\n'
    with pytest.raises(InputError, match=r"this one is b\. Name another as experiment\.target"):
        read_lesson(write(lesson + 'show = ["s-curve"]', "t.toml"), str)
