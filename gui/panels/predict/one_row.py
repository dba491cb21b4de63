"""A form with one field a feature, and what the formula makes of it."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QLineEdit, QWidget

from gui.panels.predict.page import Groundwork, Page, Points
from gui.state.workspace import Workspace
from gui.widgets import theme
from gui.widgets.grid import Grid
from gui.widgets.labels import Text
from gui.widgets.layout import column, holder, named, scrolling
from model.data.terms.learned import Variable
from model.errors import InputError
from model.i18n import N_, _, language, shortened, with_unit
from model.plotting.lettering import fitted
from model.results.covariance import why_no_covariance
from model.results.new_rows import typed_value
from model.results.prediction import filled_variables, predict_typed
from model.results.snapshot import Snapshot
from model.text.tables import contribution_title, in_target_digits, shown_contribution

_AT_ONCE = 30


class OneRowPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.fields: dict[Variable, QLineEdit | QComboBox] = {}
        self.value, self.interval, self.warnings = named("answer_line", Text()), Text(muted=True), Text()
        self.grid = Grid(N_("Contribution"))
        self._form, self._spare = scrolling(QWidget()), QWidget()
        self._answer = holder(column(self.value, self.interval, self.warnings))
        self._own, self._beside = column(self._form, self._spare, shares=(1, 1)), column(self.grid)
        self.details = holder(self._beside)
        """For the tab to put beside the page when there is no curve: the answer, and each term's contribution."""
        self._has_curve: bool | None = None
        self._language = language()
        self._typed: dict[Variable, str] = {}
        self._edited: dict[Variable, str] = {}
        """The part of `_typed` that the user has changed. It outlasts a change of the formula."""
        self._may_be_empty: set[Variable] = set()
        holder(self._own, into=self)
        workspace.bench.opened.connect(self._forget)

    def arrange(self, has_curve: bool) -> None:
        """Put the answer under the form's one field if there is a curve, and otherwise in the `details`."""
        if has_curve != self._has_curve:
            self._has_curve = has_curve
            layout, place = (self._own, 1) if has_curve else (self._beside, 0)
            layout.insertWidget(place, self._answer)
            self._answer.show()
            self._form.setMaximumHeight(theme.pixels(30) if has_curve else 100_000)
            self._spare.setVisible(has_curve)

    def set_up(self, groundwork: Groundwork, suggests: bool) -> None:
        """Make the form again if it needs other fields. What was typed stays, for each column that is still in it."""
        ranges, filled = groundwork.ranges, filled_variables(groundwork.problem.dataset)
        # A column with no header has a name in each language.
        if list(ranges) != list(self._typed) or filled != self._may_be_empty or language() != self._language:
            self._may_be_empty, self._language = filled, language()
            before = {variable.label.untranslated: text for variable, text in self._edited.items()}
            self._typed = {
                variable: before.get(variable.label.untranslated, ranges[variable].typical) for variable in ranges
            }
            self._empty_form()
            self._add_fields()

    def answer(self, snapshot: Snapshot | None, groundwork: Groundwork | None) -> Points:
        try:
            if snapshot and not snapshot.has_formula:
                raise InputError(_("A run that is diverging has no formula to predict from."))
            if not (snapshot and groundwork and groundwork.ranges):
                raise InputError(_("Train first, then type a new row here to predict it."))
            return self._predict(snapshot, groundwork)
        except InputError as refusal:
            self.value.setText("")
            self.interval.setText(str(refusal))
            self.warnings.hide()
            self.grid.show_rows([[]])
            return []

    def _predict(self, snapshot: Snapshot, groundwork: Groundwork) -> Points:
        """Show the prediction, its intervals and each term's contribution."""
        prediction = predict_typed(snapshot, self._typed, groundwork.ranges, groundwork.margins, groundwork.outlook)
        target, value = snapshot.formula.target, prediction.value
        self.value.setText(f"{shortened(target.name, 32)} = {in_target_digits(snapshot.problem, value)} {target.unit}")
        if prediction.intervals is None:
            self.interval.setText(
                why_no_covariance(snapshot.problem) or _("A 95% interval appears once training has converged.")
            )
        else:
            lines = []
            of_the_mean = _("95% interval of the mean: {low} to {high}")
            if target.is_probability:
                of_the_mean = _("95% interval of the probability: {low} to {high}")
            elif snapshot.problem.gives_the_typical_value:
                of_the_mean = _("95% interval of the typical value: {low} to {high}")
            for message, ends in (
                (_("95% prediction interval: {low} to {high}"), prediction.intervals.new_row),
                (of_the_mean, prediction.intervals.mean),
            ):
                if ends is not None and not np.isnan(ends).any():
                    low, high = (in_target_digits(snapshot.problem, end) for end in ends[:, 0])
                    lines.append(message.format(low=low, high=with_unit(high, target.unit)))
            self.interval.setText("\n".join(lines))
        self.warnings.setText("\n".join(f"⚠ {warning}" for warning in prediction.warnings[:3]))
        self.warnings.setVisible(bool(prediction.warnings))
        names, terms = snapshot.problem.parameter_names, prediction.contributions
        title, show = contribution_title(snapshot.problem), partial(shown_contribution, snapshot.problem)
        features = zip(snapshot.formula.features, terms, strict=False)
        absent = {at for at, (feature, term) in enumerate(features) if feature.term.has_categories and not term}
        listed = [at for at in range(len(terms)) if at not in absent]
        self.grid.show_lazily([_("Term"), title], len(listed), lambda at: [names[listed[at]], show(terms[listed[at]])])
        variable, text = next(iter(self._typed.items()))
        return [(float(typed_value(variable, text)[0]), value)] if self._has_curve and text.strip() else []

    def _empty_form(self) -> None:
        self.fields, self._lines = {}, QGridLayout()
        self._lines.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._lines.setColumnStretch(1, 1)
        self._form.setWidget(content := holder(self._lines))
        content.setAutoFillBackground(False)

    def _add_fields(self) -> None:
        """Add the missing fields a few at a time, since hundreds at once would stall the window."""
        for variable in list(self._typed)[len(self.fields) :][:_AT_ONCE]:
            field = self.fields[variable] = QComboBox() if variable.levels else QLineEdit(self._typed[variable])
            if isinstance(field, QComboBox):
                field.addItems([*variable.levels, ""] if variable in self._may_be_empty else variable.levels)
                field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
                field.setCurrentText(self._typed[variable])
                self._typed[variable] = field.currentText()
            changed = field.currentTextChanged if isinstance(field, QComboBox) else field.textChanged
            changed.connect(partial(self._enter, variable))
            field.setAccessibleName(variable.name)
            field.setMinimumWidth(theme.pixels(90))
            title = fitted(variable.name, 22) + (f" ({shortened(variable.unit, 8)})" if variable.unit else "")
            label = QLabel(title, textFormat=Qt.TextFormat.PlainText)
            label.setMinimumWidth(1)  # Where room is short, the name gives way to the number.
            self._lines.addWidget(label, len(self.fields) - 1, 0)
            self._lines.addWidget(field, len(self.fields) - 1, 1)
        if len(self.fields) < len(self._typed):
            QTimer.singleShot(1, self, self._add_fields)

    def _enter(self, variable: Variable, text: str) -> None:
        self._typed[variable] = self._edited[variable] = text
        self.changed.emit()

    def _forget(self) -> None:
        self._typed, self._edited = {}, {}
        self._empty_form()
