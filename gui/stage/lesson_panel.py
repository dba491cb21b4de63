"""A lesson's words, question and tick, beside the stage that it has set."""

from collections.abc import Callable
from copy import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QWidget

from gui.stage.prose import Prose
from gui.stage.question import MOST_LETTERS, QuestionBox
from gui.stage.scenery import views_for
from gui.stage.stage import Stage
from gui.state.document import Document
from gui.state.jobs import Action
from gui.state.workspace import Workspace
from gui.views.base import Panel, PlotCard
from gui.widgets import theme
from gui.widgets.controls import button, tool_button
from gui.widgets.labels import Line, Text
from gui.widgets.layout import STRETCH, card, column, holder, row, scrolling
from gui.widgets.retranslate import say
from model.errors import InputError
from model.i18n import N_, _, language, number, sentences
from model.lessons.answers import read_answer
from model.lessons.facts import WORKED_STEPS, facts_of
from model.lessons.lesson import LessonStep, in_each_language
from model.lessons.markup import as_plain_text, paragraphs_of
from model.lessons.progress import Attempt, LessonProgress, Result
from model.lessons.reading import LessonFile, course
from model.lessons.settings import apply_overrides
from model.text.steps import Step
from model.text.verdict import Command


class LessonPanel(Panel):
    step_shown = Signal(object)

    def __init__(self, workspace: Workspace, stage: Stage, confirm_discard: Callable[[Action], None]) -> None:
        """`confirm_discard` guards edits that were made to a lesson's own table."""
        super().__init__(workspace)
        self.file, self.at = course()[0], 0
        self._stage, self._confirm_discard = stage, confirm_discard
        self._document: Document | None = None
        self._student, self._progress = workspace.progress.student, LessonProgress()
        self._has_shown = False
        """Whether Show me has been pressed on this visit."""
        self._hint = ""
        self._written: object = None
        self.title, self.position = Text(), Line()
        self.text, self.after, self.question = Prose(workspace.jobs), Prose(workspace.jobs), QuestionBox()
        self.question.typed.connect(self._take_number)
        self.question.chosen.connect(self._take_choice)
        self.question.written.connect(self._take_text)
        self.question.submitted.connect(self._submit_text)
        self.feedback, self.warnings = Text(), Text(muted=True)
        self.page = say(
            scrolling(
                holder(column(self.warnings, self.text, self.question, self.feedback, self.after, STRETCH, spacing=10))
            ),
            accessibleName=N_("Lesson"),
        )
        self.page.setObjectName("lesson")
        self.page.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page.verticalScrollBar().rangeChanged.connect(self._scroll_to_the_outcome)
        self.back = button(N_("Previous"), self.go_back)
        self.show_me = button(N_("Show me"), self._show_me)
        self.next = button(N_("Next"), self.go_on)
        self.next.setAutoDefault(True)
        self.leave = tool_button(lambda: confirm_discard(workspace.own_work.resume), text=N_("Leave"))
        content = column(
            self.title, row(self.position, self.leave), self.page, row(self.back, self.show_me, self.next), spacing=4
        )
        holder(column(card(content)), into=self)

    @property
    def step(self) -> LessonStep:
        return self.file.lesson.steps[self.at]

    @property
    def is_done(self) -> bool:
        return self._attempt.is_done

    @property
    def _attempt(self) -> Attempt:
        return self._progress.attempts.get(self.at, Attempt())

    def begin_now(self, file: LessonFile) -> None:
        self._show(file, self.workspace.progress.student.progress_in(file).next_step(file.lesson))

    def go_on(self) -> None:
        if self.at + 1 < len(self.file.lesson.steps):
            self._go(self.file, self.at + 1)
        elif 0 < self.file.number < len(course()):
            self._go(course()[self.file.number], 0)
        else:
            progress = self._progress
            self.leave.click()
            said = _("{done} of {count} tasks are done. To hand them in, choose Learn → Hand in as a PDF.")
            self.requests.remark(said.format(done=progress.done, count=len(progress.attempts)))

    def go_back(self) -> None:
        if self.at:
            self._go(self.file, self.at - 1)
        elif self.file.number > 1:
            earlier = course()[self.file.number - 2]
            self._go(earlier, len(earlier.lesson.steps) - 1)

    def advance(self) -> None:
        """Show the answer or, after that, the next step, as a presenter's clicker should."""
        if self.show_me.isEnabled() and not self._has_shown:
            self._show_me()
        else:
            self.go_on()

    def refresh(self) -> None:
        step = self.step
        if self.bench.document is not self._document:
            return
        if (written := (self.file, self.at, language(), theme.style())) != self._written:
            self._written = written
            self._write()
        is_pending = step.has_task and not self.is_done and (step.ask is None or self._attempt.is_answered)
        if is_pending and self._is_goal_met():
            self._note(partial(Attempt.finished, has_question=step.ask is not None))
        self._show_outcome()
        self._frame()

    def _is_goal_met(self) -> bool:
        scene = self.bench.current_scene
        if scene is None:
            return False
        facts = facts_of(scene.snapshot, scene.selected, self.view_state.worked_step, scene.threshold)
        return all(condition.holds(facts) for condition in self.step.goal)

    def _frame(self) -> None:
        is_locked = self._attempt.kind == "prediction" and not self._attempt.is_answered
        self._stage.unlock(not is_locked)
        self.view_state.frame(self._concealed(), self.step.slider_ranges, is_locked)

    def _concealed(self) -> frozenset[str]:
        """What to hide. Once the step is done, only what the next has still to find, unless it was just clicked on."""
        hidden, lesson = frozenset(self.step.hide), self.file.lesson
        if not self.is_done:
            return hidden
        if (self.step.ask and self.step.ask.x) or self.at + 1 == len(lesson.steps):
            return frozenset()
        is_the_same_table = lesson.set_ups_for(self.at)[0].source == lesson.set_ups_for(self.at + 1)[0].source
        return hidden.intersection(lesson.steps[self.at + 1].hide if is_the_same_table else ())

    def _note(self, change: Callable[[Attempt], Attempt]) -> None:
        index = self.at  # After a failed save, the change is applied again while another step may be shown.
        self._keep(lambda progress: progress.with_attempt(index, change(progress.attempts.get(index, Attempt()))))

    def _keep(self, change: Callable[[LessonProgress], LessonProgress]) -> None:
        stored = self.workspace.progress
        is_signed_in = stored.is_signed_in(self._student)
        self._progress = stored.update(self.file, change) if is_signed_in else change(self._progress)

    def _go(self, file: LessonFile, at: int) -> None:
        self._confirm_discard(partial(self._show, file, at))

    def _show(self, file: LessonFile, at: int) -> None:
        """Show a step. It sets up its own experiment, so what it says holds however the last one was left."""
        try:
            experiment = file.experiment_for(at)
        except InputError as refusal:  # A teacher's table may have gone since the lesson was read.
            self.workspace.jobs.refuse(refusal)
            return
        self.file, self.at, self._document = file, at, None
        self._student, self._hint, self._written, self._has_shown = self.workspace.progress.student, "", None, False
        self._keep(partial(replace, step=at))
        self._stage.present([], ())
        self._frame()
        self.view_state.walk_to(Step.PREDICT)
        self.bench.open_built_in(experiment, file.lesson.set_ups_for(at)[0].example or None)
        self._document = self.bench.document
        views = views_for(self.step, self.workspace)
        if self.step.ask and self.step.ask.x:
            next(view for view in views if isinstance(view, PlotCard)).canvas.mpl_connect(
                "button_press_event", self._take_click
            )
        self._stage.present(views, self.step.show, self.step.sliders)
        self.question.entry.clear()
        self.step_shown.emit(self.step)
        self.view_state.select(None)
        self.refresh()
        self.page.verticalScrollBar().setValue(0)
        boxes: list[QWidget] = [self.question.entry, self.question.free_text]
        next(filter(QWidget.isVisible, boxes), self.page).setFocus()

    def _write(self) -> None:
        self.setFixedWidth(min(theme.pixels(310), self.window().width() * 2 // 5))
        self.title.setText(self.file.heading)
        self.title.setStyleSheet(f"font-size: {theme.pixels(16)}px")
        self.page.setStyleSheet(f"QLabel, QLineEdit {{ font-size: {theme.pixels(14)}px }}")
        position = _("Step {step} of {count}").format(step=self.at + 1, count=len(self.file.lesson.steps))
        self.position.setText(" · ".join(filter(None, [position, self._student.name])))
        self.text.show_paragraphs(self.step.paragraphs)
        self.warnings.setText("\n".join(self.file.warnings))
        self.warnings.setVisible(bool(self.file.warnings) and not self.at)
        self._show_question()

    def _show_question(self) -> None:
        """With the answer that stands: the student's own, or the right one."""
        ask, attempt, chosen = self.step.ask, self._attempt, None
        given = attempt.answers[-1] if attempt.answers and not attempt.was_shown else ""
        if ask and attempt.is_answered:
            texts = (map(as_plain_text, in_each_language(choice.text)) for choice in ask.choices)
            own = (at for at, written in enumerate(texts) if given in written)
            chosen = next(own, next((at for at, choice in enumerate(ask.choices) if choice.right), None))
            if ask.number is not None:
                self.question.entry.setText(given or number(ask.number, 7))
        if ask and ask.free_text:
            with QSignalBlocker(self.question):
                self.question.free_text.setPlainText(given)
        self.question.show_question(ask, chosen)

    def _show_outcome(self) -> None:
        step, attempt, colours = self.step, self._attempt, theme.colours()
        said, colour = self._hint, colours.caution
        if attempt.is_answered and not self.is_done:
            right = [_("✓ Right.")] if attempt.result in (Result.FIRST_TRY, Result.LATER_TRY) else []
            said, colour = sentences([*right, _("Now try it, and see.")]), colours.muted
        elif self.is_done and attempt.was_shown:
            said, colour = _("The answer was shown."), colours.muted
        elif self.is_done and not self._hint:
            said, colour = _("✓ Right.") if step.ask and attempt.is_right else _("✓ Done."), colours.optimum
        if (said, f"color: {colour}") != (self.feedback.text(), self.feedback.styleSheet()):
            self.feedback.setText(said)
            self.feedback.setStyleSheet(f"color: {colour}")
        self.feedback.setVisible(bool(said))
        self.after.show_paragraphs(paragraphs_of(step.after) if self.is_done or not step.has_task else [])
        self.question.setEnabled(not attempt.is_answered)
        self.show_me.setEnabled(step.has_task and not self.is_done and attempt.kind != "free_text")
        self.back.setEnabled(self.at > 0 or self.file.number > 1)
        if self.at + 1 < len(self.file.lesson.steps):
            self.next.setText(_("Skip") if step.has_task and not self.is_done else _("Next"))
        else:
            self.next.setText(_("Next lesson") if 0 < self.file.number < len(course()) else _("Finish"))

    def _scroll_to_the_outcome(self, _top: int, bottom: int) -> None:
        if self.is_done or self.feedback.isVisible():
            self.page.verticalScrollBar().setValue(bottom)

    def _take_number(self, text: str) -> None:
        if not text.strip():
            return
        try:
            scene = self.bench.current_scene
            self._judge(read_answer(text, scene.problem.dataset.target.unit if scene else ""), text.strip())
        except InputError as refusal:
            self._hint = str(refusal)
            self.refresh()
        if self.is_done:  # Another Enter then goes on.
            self.next.setFocus()

    def _take_click(self, event: Any) -> None:
        if event.inaxes and not self._attempt.is_answered:
            self._judge(
                (float(event.xdata), float(event.ydata)), f"({number(event.xdata, 3)}, {number(event.ydata, 3)})"
            )

    def _judge(self, given: float | tuple[float, float], written: str) -> None:
        assert self.step.ask
        is_right = self.step.ask.matches(given)
        self._answer(written, is_right, self.step.ask.hint_for(given))

    def _take_choice(self, at: int) -> None:
        assert self.step.ask
        choice = self.step.ask.choices[at]
        otherwise = _("It turned out otherwise.") if self.step.ask.predict else _("Not yet. Try again.")
        self._answer(
            as_plain_text(str(choice.text)), choice.right, str(choice.hint) or str(self.step.ask.hint) or otherwise
        )

    def _take_text(self, text: str) -> None:
        """It is kept as it is typed."""
        is_too_long = len(text) > MOST_LETTERS
        self._hint = (
            _("Only the first {limit:,} characters are kept.").format(limit=MOST_LETTERS) if is_too_long else ""
        )
        self._note(partial(replace, answers=(text[:MOST_LETTERS],) if text else ()))
        self._show_outcome()

    def _submit_text(self) -> None:
        if self._attempt.answers:
            self._note(partial(Attempt.finished, has_question=True))
            self.refresh()

    def _answer(self, written: str, is_right: bool, hint: str) -> None:
        self._hint = "" if is_right else as_plain_text(hint)
        is_goal_met = self._is_goal_met()

        def record_answer(attempt: Attempt) -> Attempt:
            attempt = attempt.answered(written, is_right)
            return attempt.finished(has_question=True) if is_goal_met and attempt.is_answered else attempt

        self._note(record_answer)
        self.refresh()

    def _show_me(self) -> None:
        step, solution = self.step, self.step.solution
        if not self._attempt.is_answered:
            self._hint = ""
            self._note(Attempt.shown)
            self._show_question()
            self._frame()
        self._has_shown = True
        if solution.threshold:
            self.view_state.set_threshold(solution.threshold)
        if solution.improve:
            self.requests.run(Command.IMPROVE)
        elif step.goal:
            if solution.worked_step:
                self.view_state.walk_to(WORKED_STEPS[solution.worked_step])
            self.bench.configure(apply_overrides(self.bench.settings, solution.settings))
            if solution.epoch == "end":
                self.bench.train()
            else:
                self.bench.seek(solution.epoch)
        self.refresh()
