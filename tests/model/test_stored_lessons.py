"""Lesson files and submissions that earlier releases wrote. Expected marks are those printed in the PDFs."""

import base64
import io
import json
import os
import shutil
import tomllib
import tracemalloc
from dataclasses import fields
from pathlib import Path

import msgspec
import pypdf
import pypdfium2
import pytest

from model.errors import InputError
from model.lessons.marks import Marks
from model.lessons.progress import Result
from model.lessons.progress_schema import RegisterSchema, Release2ProgressSchema
from model.lessons.reading import course, read_lesson
from model.lessons.settings import apply_overrides, compute_overrides
from model.lessons.students import Student
from model.lessons.submission_file import decode_submissions, encode_submission
from model.resources import HOME
from model.training.settings import Settings

CLASS_DIRECTORY = HOME / "tests" / "files" / "release-3.0.0" / "class"
LESSON_DIRECTORY = HOME / "tests" / "files" / "release-2.0.0" / "lesson"
SUBMISSION_DIRECTORY = CLASS_DIRECTORY / "submissions"
STUDENT_PDF = SUBMISSION_DIRECTORY / "student_2.pdf"


def compute_total(lessons):
    marks = [attempt.mark for lesson in lessons for attempt in lesson.attempts.values() if attempt.mark is not None]
    return sum(marks), len(marks)


def read_register(name):
    return msgspec.json.decode((CLASS_DIRECTORY / name).read_bytes(), type=RegisterSchema).to_register()


def read_attachment(path):
    with pypdfium2.PdfDocument(path) as document:
        return bytes(document.get_attachment(0).get_data())


def serialize_pdf(document):
    buffer = io.BytesIO()
    document.write(buffer) if isinstance(document, pypdf.PdfWriter) else document.save(buffer)
    return buffer.getvalue()


def build_pdf(*attachments):
    """Return a PDF with the (name, content) pairs in `attachments`, which PDFium compresses."""
    with pypdfium2.PdfDocument.new() as document:
        document.new_page(100, 100)
        for name, content in attachments:
            document.new_attachment(name).set_data(content)
        return serialize_pdf(document)


def test_release_2_lesson_keeps_its_values():
    file = read_lesson(next(LESSON_DIRECTORY.glob("*.toml")), str)
    first, second, third, _fourth, _fifth = file.lesson.steps
    assert (file.heading, first.hide, first.slider_ranges) == (
        "第3周：小批量、动量与正则化",
        ("optimum",),
        ((0, 8), (-60, 20)),
    )
    assert (first.goal[0].fact, first.goal[0].most, first.solution.epoch) == ("loss", 6, 0)
    assert first.solution.settings == {"start": [4.2, -37]} and "4.2" in first.after
    assert second.ask.matches(68) and second.ask.hint_for(105) == "别忘了截距。"
    assert third.ask.predict and [choice.right for choice in third.ask.choices] == [True, False]
    assert [file.experiment_for(index).settings for index in (0, 2, 3, 4)] == [
        Settings(standardise=False, start=(1, 0)),
        Settings(start="zeros", batch_size=1, learning_rate=0.3, epochs=20),
        Settings(start="zeros", optimizer="momentum", learning_rate=0.1, epochs=60),
        Settings(degree=6, ridge=0.1, validation=0.3, hold_out_at_random=True),
    ]
    assert file.experiment_for(0).table.headers == ["气温 (℃)", "销量 (杯)"]


def test_every_setting_has_a_fixed_key_in_lessons():
    overrides = tomllib.loads(
        """learning_rate = 0.5\nepochs = 7\nstart = [1.0, 2.0]\noptimizer = "adam"\nmomentum = 0.8\nepsilon = 0.01
        batch_size = 4\ndecay = 0.1\nloss = "huber"\ncurve = "decay"\nstandardise = false\nintercept = false
        degree = 2\nridge = 0.2\nlasso = 0.3\nvalidation = 0.4\nhold_out_at_random = true\nstandard_errors = "robust"
        seed = 9\ndose_scale = "ln"
"""
    )
    settings = apply_overrides(Settings(), overrides)
    assert len(settings.differences(Settings())) == len(fields(Settings))
    assert json.loads(json.dumps(compute_overrides(settings))) == overrides


def test_release_2_progress_keeps_every_value():
    content = (LESSON_DIRECTORY / "progress.json").read_bytes()
    lessons = {
        key: value.to_progress() for key, value in msgspec.json.decode(content, type=Release2ProgressSchema).items()
    }
    student = Student(lessons=lessons)
    for file, (key, expected) in zip(course(), json.loads(content).items(), strict=False):
        progress = student.progress_in(file)
        assert (file.key, progress.step) == (key, expected["step"])
        for index, values in expected["attempts"].items():
            attempt = progress.attempts[int(index)]
            assert (list(attempt.answers), attempt.is_right) == (values["answers"], values["is_right"])
            assert (attempt.was_shown, attempt.is_done) == (values["was_shown"], values["is_done"])
    assert len(lessons) == 7 and compute_total([student.progress_in(course()[1])]) == (3.5, 4)


@pytest.mark.parametrize("name", ["students.json", "students_course.json"])
def test_release_3_register_round_trips(name):
    encoded = msgspec.json.encode(RegisterSchema.from_register(read_register(name)))
    assert json.loads(encoded) == json.loads((CLASS_DIRECTORY / name).read_bytes()) | {"version": 1}


def test_release_3_answers_still_match_their_lessons():
    """A changed checksum of a step's solution would reset or re-grade the step."""
    file = read_lesson(CLASS_DIRECTORY / "spring.toml", str)
    students = read_register("students.json").students
    totals = {student.title: compute_total([student.progress_in(file)]) for student in students}
    assert totals == {"2603 孙三": (3, 3), "2604 李四": (0, 3), "周五": (2, 3)}
    (course_student,) = read_register("students_course.json").students
    lessons = [(student, file) for student in students]
    lessons += [(course_student, file) for file in course() if file.key in course_student.lessons]
    assert len(lessons) == 16
    for student, file in lessons:
        stored, current = student.lessons[file.key].attempts, student.progress_in(file).attempts
        assert [attempt.solution for attempt in current.values()] == [attempt.solution for attempt in stored.values()]
    assert compute_total(course_student.progress_in(file) for _student, file in lessons[4:]) == (20, 27)


def test_release_3_submissions_have_the_marks_printed_on_them():
    marks = Marks.of(SUBMISSION_DIRECTORY)
    assert marks.set_aside == []
    assert [(student.number, student.student, compute_total(student.lessons)) for student in marks.students] == [
        ("2601", "赵一", (3, 3)),
        ("2602", "钱二", (1, 3)),
        ("2603", "孙三", (3, 3)),
        ("2604", "李四", (0, 3)),
        ("0026001", "明", (20, 27)),
        ("", "周五", (2, 3)),
    ]
    attempts = marks.students[1].lessons[0].attempts
    assert (attempts[1].answers, attempts[2].result) == (("变小", "不变", "变大"), Result.SHOWN)
    assert marks.students[3].conclusion == "李四" and marks.students[3].made.startswith("2027-01-08")


@pytest.mark.parametrize("path", sorted(SUBMISSION_DIRECTORY.glob("*.pdf")), ids=lambda path: path.name)
def test_release_3_attachment_round_trips(path):
    (submission,) = decode_submissions(path.read_bytes())
    assert encode_submission(submission) == read_attachment(path)


def test_submission_omits_lesson_paths():
    (submission,) = decode_submissions(STUDENT_PDF.read_bytes())
    lessons = tuple(read_register("students.json").current.lessons.values())
    record = encode_submission(msgspec.structs.replace(submission, lessons=lessons))
    assert lessons[0].path == "spring.toml" and b"spring.toml" not in base64.b64decode(record.split()[3][:-1])


def test_resaved_pdf_equals_the_original():
    content = (CLASS_DIRECTORY / "resaved" / "student_1.pdf").read_bytes()
    assert b"GRADIENT-LAB" not in content
    assert decode_submissions(content) == decode_submissions((SUBMISSION_DIRECTORY / "student_1.pdf").read_bytes())


def test_merged_pdf_gives_each_submission_and_ignores_other_attachments():
    first, second = (read_attachment(SUBMISSION_DIRECTORY / f"student_{number}.pdf") for number in (2, 3))
    content = build_pdf(("answers.txt", first), ("copy-answers.txt", second), ("data.csv", bytes(20_000_000)))
    assert [submission.number for submission in decode_submissions(content)] == ["2602", "2603"]


def test_decompression_is_bounded():
    content = build_pdf(("answers.txt", bytes(60_000_000)))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="exceeds a limit"):
            decode_submissions(content)
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()


def test_unusable_pdf_is_refused_with_its_cause(capfd):
    encrypted = pypdf.PdfWriter(clone_from=STUDENT_PDF)
    encrypted.encrypt("password", algorithm="RC4-128")
    newer_record = read_attachment(STUDENT_PDF).replace(b"ANSWERS 1", b"ANSWERS 2")
    for content, message in [
        (serialize_pdf(encrypted), "encrypted"),
        (build_pdf(), "no answers attached"),
        (build_pdf(("answers.txt", newer_record)), "later version"),
        (STUDENT_PDF.read_bytes()[:2000], "damaged"),
        (b"", "damaged"),
        (b"PK", "not a file that Hand in makes"),
    ]:
        with pytest.raises(InputError, match=message):
            decode_submissions(content)
    assert capfd.readouterr().err == ""


@pytest.mark.skipif(os.name == "nt", reason="It depends on the POSIX limit PATH_MAX.")
def test_unlistable_directory_is_reported(tmp_path, monkeypatch):
    """A path that exceeds PATH_MAX cannot be listed even by root, which ignores permissions."""
    shutil.copy(STUDENT_PDF, tmp_path)
    monkeypatch.chdir(tmp_path)
    for _depth in range(os.pathconf(tmp_path, "PC_PATH_MAX") // 200 + 1):
        Path("d" * 200).mkdir()
        os.chdir("d" * 200)
    marks = Marks.of(tmp_path)
    ((name, reason),) = marks.set_aside
    assert len(marks.students) == 1 and name.startswith("ddd") and "cannot be listed" in reason
