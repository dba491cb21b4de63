"""The learning rate and the number of epochs."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from gui.panels.settings.controls import RateSlider
from gui.panels.settings.form import SettingsForm
from gui.panels.settings.more import WEIGHTINGS, MoreSettings
from gui.panels.settings.yes import YesChoice
from gui.state.workspace import Workspace
from gui.widgets.labels import Line
from gui.widgets.layout import STRETCH, card, column, holder, row, scrolling
from gui.widgets.retranslate import say
from model.data.parse.typed import typed_whole_number
from model.i18n import N_, _, listing, number, sentences
from model.training.optimizers import Plain
from model.training.plan import takes_rate
from model.training.settings import Settings


class BasicSettings(SettingsForm):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.rate, self.slider = self.entry("learning_rate"), RateSlider()
        self.automatic = self.switch(N_("Automatic"), self._set_automatic)
        self.add("learning_rate", self.rate, self.automatic, self.slider)
        self.epochs = self.entry("epochs", typed_whole_number)
        self.until = self.switch(N_("Until converged"), lambda on: self.change(epochs=None if on else 200))
        self.add("epochs", self.epochs, self.until, STRETCH)
        # The mouse can move faster than runs are drawn, so only its latest position is trained.
        self._dragged = QTimer(self, singleShot=True, interval=1)
        self._dragged.timeout.connect(self._follow_slider)
        self._unticked: tuple[Settings, Settings] | None = None
        """The settings just before Automatic was unticked, and just after."""
        self.slider.valueChanged.connect(lambda: self._dragged.start())
        self._view_state = workspace.view_state
        self._view_state.changed.connect(self.refresh)
        self.slider.sliderPressed.connect(lambda: self._sketch(True))
        self.slider.sliderReleased.connect(lambda: self._sketch(False))

    @property
    def is_following_slider(self) -> bool:
        return self._dragged.isActive()

    def show_only_the_slider(self) -> None:
        """For a second one, on the stage."""
        for part in (*self.parts["epochs"], self.hints["learning_rate"], self.automatic):
            part.hide()
        for entry in (self.rate, self.epochs):
            entry.setObjectName("")

    def refresh(self) -> None:
        settings, plan = self.bench.settings, self.bench.plan
        rate = settings.learning_rate or (plan and plan.rate)
        self.rate.show_value(
            f"{settings.learning_rate:.10g}" if settings.learning_rate else "", f"{rate:g}" if rate else ""
        )
        self.automatic.setChecked(settings.learning_rate is None)
        self.epochs.show_value("" if settings.epochs is None else str(settings.epochs))
        self.until.setChecked(settings.epochs is None)
        if rate and not self._dragged.isActive():
            self.slider.show_rate(rate, plan.stable_limit if plan else None)
        self.slider.shows_limit = "limit" not in self._view_state.concealed
        hint = [_("How far each step goes.")]
        for control in (self.rate, self.slider):
            control.setEnabled(takes_rate(settings.optimizer))
        if plan and not plan.optimizer.takes_rate:
            self.rate.show_value("", _("none"))
            text = _("Each step's length is set by: {optimizer}.")
            if settings.optimizer is None:
                text = _("Plain descent would be too slow. In its place: {optimizer}.")
            hint = [text.format(optimizer=_(plan.optimizer.title))]
        elif plan and settings.optimizer is None and not isinstance(plan.optimizer, Plain):
            hint.append(_("Momentum is on, since plain descent would be too slow."))
        elif plan and plan.stable_limit:
            hint.append(_("Above {limit}, training on this table diverges.").format(limit=number(plan.stable_limit)))
        self.hints["learning_rate"].setText(sentences(hint))
        self.hints["epochs"].setText(_("How many times training goes through the table."))

    def _set_automatic(self, automatic: bool) -> None:
        self.bench.configure(self._automatic_again() if automatic else self._by_hand())

    def _by_hand(self) -> Settings:
        """The settings with what Automatic had chosen written into them, so that the run stays as it is."""
        settings, prepared = self.bench.settings, self.bench.prepared
        if settings.learning_rate is not None:
            return settings
        if prepared is None or prepared.plan is None or prepared.settings != settings:
            return replace(settings, learning_rate=self.slider.rate)
        self._unticked = (settings, prepared.plan.tuning.applied_to(settings))
        return self._unticked[1]

    def _automatic_again(self) -> Settings:
        """What unticking wrote is taken back, unless the user has changed it since."""
        settings = self.bench.settings
        if self._unticked:
            before, after = self._unticked
            if not {"optimizer", "momentum", "epsilon"} & set(settings.differences(after)):
                settings = replace(
                    settings, optimizer=before.optimizer, momentum=before.momentum, epsilon=before.epsilon
                )
            if settings.start == after.start:
                settings = replace(settings, start=before.start)
        return replace(settings, learning_rate=None)

    def _follow_slider(self) -> None:
        if self.bench.is_settling:
            self._dragged.start()
        else:
            self._take_slider()

    def _take_slider(self) -> None:
        settings = self._by_hand()
        if not takes_rate(settings.optimizer):  # Automatic had chosen it, and whoever drags the rate wants one.
            settings = replace(settings, optimizer=None)
        self.bench.configure(replace(settings, learning_rate=self.slider.rate), at_once=True)

    def _sketch(self, sketching: bool) -> None:
        if self._dragged.isActive():
            self._dragged.stop()
            self._take_slider()
        self.bench.set_dragging(sketching)


class SettingsPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.bench = workspace.bench
        self.basic, self.more = BasicSettings(workspace), MoreSettings(workspace)
        self.yes = YesChoice(workspace)
        self._area = scrolling(self.more)
        self._area.hide()
        self._changed = Line("caution", 0.88)
        self.toggle = QToolButton()
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self._open)
        self._open(False)
        holder(
            column(card(column(self.yes, self.basic, row(self.toggle, self._changed), self._area, spacing=2))),
            into=self,
        )
        self.bench.prepared_changed.connect(self._list_changes)

    def show_only_the_rate(self, only: bool) -> None:
        self.toggle.setChecked(False)
        for part in (*self.basic.parts["epochs"], self.basic.hints["learning_rate"], self.toggle, self._changed):
            part.setVisible(not only)

    def _open(self, opened: bool) -> None:
        say(self.toggle, text=N_("▾ More settings") if opened else N_("▸ More settings"))
        self._area.setVisible(opened)
        self.setSizePolicy(
            QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding if opened else QSizePolicy.Policy.Fixed
        )

    def _list_changes(self) -> None:
        """A hidden setting that is not at its default would otherwise be a puzzle."""
        settings = self.bench.settings
        names = [name for name in settings.differences(Settings()) if name not in ("learning_rate", "epochs")]
        changes, table = list(map(settings.describe, names)), self.bench.table
        if table.weighting:
            changes.append(_(WEIGHTINGS[table.weighting.are_errors]))
        if table.condition:
            changes.append(_("Some rows only"))
        if table.grouping:
            changes.append(_("No groups") if table.grouping.key is None else _("Groups"))
        self._changed.setText(listing(changes))
