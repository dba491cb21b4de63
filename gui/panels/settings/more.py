"""The settings that a beginner need not see."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from gui.panels.settings.controls import Entry
from gui.panels.settings.form import SettingsForm
from gui.state.edit_queue import Edit
from gui.state.workspace import Workspace
from gui.widgets.controls import button, choice, set_items
from gui.widgets.layout import STRETCH, named
from gui.widgets.retranslate import say
from model.data.parse.typed import typed_numbers, typed_share, typed_whole_number
from model.data.table import Grouping, Table, Weighting, WeightType
from model.data.terms.dose_scale import DOSE_SCALES
from model.data.terms.edits import set_condition
from model.data.terms.laws import LAWS
from model.data.terms.writing import write_term
from model.data.weights import WEIGHT_TYPE_LABELS, set_weighting
from model.errors import InputError
from model.i18n import N_, _, listing, shortened
from model.text.dose_scale import describe_dose_scale
from model.text.statistics_notes import describe_weighting
from model.text.verdict import Command
from model.training.losses import LOSSES
from model.training.optimizers import OPTIMIZERS
from model.training.plan import takes_epsilon, takes_momentum
from model.training.settings import STANDARD_ERRORS
lazy from model.data.terms.reading import read_term

_HINTS = {
    "loss": N_("What it costs to get a row wrong. Training makes the mean of that small."),
    "curve": N_("A law with named constants, for one feature. Improve tries them too."),
    "dose_scale": N_("Whether the feature holds doses or their logarithms."),
    "condition": N_("Train only on the rows where this is true, such as year>=2010 or region=north."),
    "weights": N_("A column, or a term such as 1/x^2. A row of weight 2 counts twice as much."),
    "groups": N_("A column such as school or patient, whose rows belong together."),
    "standard_errors": N_(
        "Robust ones allow for uneven errors, clustered ones for groups too, and Newey–West for a series."
    ),
    "standardise": N_("Puts all features on one scale, so that one learning rate suits them all."),
    "intercept": N_("Adds a constant to the formula. Without it the line passes through zero."),
    "start": N_("The parameters at epoch 0."),
    "seed": N_("Fixes the random start, the order of batches and the held-out rows."),
    "degree": N_("2 adds the square of each numeric feature, 3 its cube too, so the fit can bend."),
    "optimizer": N_("The rule that turns the gradient into a step."),
    "momentum": N_("How much of the earlier steps carries over, from 0 to just under 1."),
    "epsilon": N_("Added to the size of the gradient that a step is divided by. Larger makes calmer steps."),
    "batch_size": N_("Rows used for each step. Fewer make more steps an epoch, and noisier ones."),
    "decay": N_("Shrinks the rate as training goes on: rate ÷ (1 + decay × epoch)."),
    "ridge": N_("Pulls the standardised weights towards zero, against overfitting."),
    "lasso": N_("Pulls them towards zero too, and sets the least useful to exactly 0."),
    "validation": N_("The percentage of rows held out, to see how the formula does on new ones."),
    "hold_out_at_random": N_("Otherwise whole groups are held out, or the last periods of a series."),
}
WEIGHTINGS = (N_("Row weights"), N_("Measurement errors"))
_WEIGHT_TYPES = [None, *WEIGHT_TYPE_LABELS]


class MoreSettings(SettingsForm):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.loss = choice(N_("Loss"), [N_("automatic"), *(loss.title for loss in LOSSES.values())])
        self.loss.activated.connect(lambda at: self.change(loss=[None, *LOSSES][at]))
        self.curve = named("curve", choice(N_("Curve"), [N_("none"), *(law.title for law in LAWS.values())]))
        self.curve.activated.connect(lambda at: self.bench.configure(self.bench.settings.with_curve([None, *LAWS][at])))
        scale_titles = [N_("automatic"), *(scale.title for scale in DOSE_SCALES.values())]
        self.dose_scale = named("dose_scale", choice(N_("Dose scale"), scale_titles))
        self.dose_scale.activated.connect(lambda index: self.change(dose_scale=[None, *DOSE_SCALES][index]))
        self.condition = named("condition", Entry())
        self.condition.entered.connect(self._filter)
        self.requests.typing_end_wanted.connect(self.condition.commit)
        self.weights, self.weighting = (
            named("row_weights", Entry()),
            named("weight_type", choice(N_("Weight type"), [N_("automatic"), *WEIGHT_TYPE_LABELS.values()])),
        )
        self.weights.entered.connect(self._weigh)
        self.requests.typing_end_wanted.connect(self.weights.commit)
        self.weighting.activated.connect(lambda: self._weigh(self.weights.text()))
        self.groups = named("groups", choice(N_("Groups")))
        self.groups.activated.connect(self._group)
        self._groupings: list[Grouping | None] = []
        self.standard_errors = choice(N_("Standard errors"), [N_("automatic"), *STANDARD_ERRORS.values()])
        self.standard_errors.activated.connect(lambda at: self.change(standard_errors=[None, *STANDARD_ERRORS][at]))
        self.standardise = self.switch("", lambda on: self.change(standardise=on))
        self.intercept = self.switch("", lambda on: self.change(intercept=on))
        self.at_random = self.switch("", lambda on: self.change(hold_out_at_random=on))
        self.start = choice(N_("Start from"), [N_("random"), N_("zeros"), N_("typed")])
        self.start.activated.connect(self._choose_start)
        self.typed = self.entry("start", self._read_start, "random")
        self.typed.setMaximumWidth(10_000)
        self.optimizer = choice(N_("Optimiser"), [N_("automatic"), *(rule.title for rule in OPTIMIZERS.values())])
        self.optimizer.activated.connect(
            lambda at: self.change(optimizer=[None, *OPTIMIZERS][at], momentum=None, epsilon=None)
        )
        self.entries = {
            "seed": self.entry("seed", typed_whole_number, 42),
            "degree": self.entry("degree", typed_whole_number, 1),
            "momentum": self.entry("momentum"),
            "epsilon": self.entry("epsilon"),
            "batch_size": self.entry("batch_size", typed_whole_number),
            "decay": self.entry("decay", blank=0.0),
            "ridge": self.entry("ridge", blank=0.0),
            "lasso": self.entry("lasso", blank=0.0),
            "validation": self.entry("validation", typed_share, 0.0),
        }
        self.choose_ridge, self.choose_lasso = (
            say(
                button(N_("Choose for me"), partial(self.requests.run, command)),
                toolTip=N_("Take the penalty that predicts new rows best."),
            )
            for command in (Command.RIDGE, Command.LASSO)
        )
        controls: dict[str, tuple[QWidget | None, ...]] = {
            "loss": (self.loss, STRETCH),
            "curve": (self.curve, STRETCH),
            "dose_scale": (self.dose_scale, STRETCH),
            "condition": (self.condition,),
            "weights": (self.weights, self.weighting),
            "groups": (self.groups,),
            "standard_errors": (self.standard_errors, STRETCH),
            "standardise": (self.standardise, STRETCH),
            "intercept": (self.intercept, STRETCH),
            "hold_out_at_random": (self.at_random, STRETCH),
            "start": (self.start, self.typed),
            "optimizer": (self.optimizer, STRETCH),
            **{name: (entry, STRETCH) for name, entry in self.entries.items()},
            "ridge": (self.entries["ridge"], self.choose_ridge, STRETCH),
            "lasso": (self.entries["lasso"], self.choose_lasso, STRETCH),
        }
        for name in _HINTS:
            self.add(
                name,
                *controls[name],
                title={"weights": WEIGHTINGS[0], "groups": N_("Groups"), "condition": N_("Only rows with")}.get(
                    name, ""
                ),
            )

    def refresh(self) -> None:
        settings, plan = self.bench.settings, self.bench.plan
        problem = self.bench.prepared and self.bench.prepared.problem
        hints = {name: _(hint) for name, hint in _HINTS.items()}
        self.loss.setCurrentIndex([None, *LOSSES].index(settings.loss))
        if problem:
            hints["loss"] = _("{loss}: {hint}").format(loss=_(problem.loss.title), hint=_(problem.loss.hint))
        self.curve.setCurrentIndex([None, *LAWS].index(settings.curve))
        if settings.curve:
            hints["curve"] = f"y = {LAWS[settings.curve].form}"
        self.dose_scale.setCurrentIndex([None, *DOSE_SCALES].index(settings.dose_scale))
        for part in self.parts["dose_scale"]:
            part.setVisible(bool(settings.dose_scale or (settings.curve and LAWS[settings.curve].is_dose_response)))
        if problem and (notes := describe_dose_scale(problem)):
            hints["dose_scale"] = notes[0]
        if parsed := self.bench.parsed:
            self.condition.show_value(
                write_term(parsed.table.condition, parsed) if parsed.table.condition else "", _("all rows")
            )
        self._show_weighting()
        self._show_grouping()
        self.standard_errors.setCurrentIndex([None, *STANDARD_ERRORS].index(settings.standard_errors))
        if _WEIGHT_TYPES[self.weighting.currentIndex()] is WeightType.MEASUREMENT_ERROR:
            hints["weights"] = _("A column or a term with each row's measurement error. It gives error bars and χ².")
        elif problem and problem.dataset.weights:
            [hints["weights"]] = describe_weighting(problem.dataset)
        self.standardise.setChecked(settings.standardise)
        self.intercept.setChecked(settings.intercept)
        self.at_random.setChecked(settings.hold_out_at_random)
        for part in self.parts["hold_out_at_random"]:
            part.setVisible(bool(settings.validation or settings.hold_out_at_random))
        self.optimizer.setCurrentIndex([None, *OPTIMIZERS].index(settings.optimizer))
        typed = settings.start if isinstance(settings.start, tuple) else ()
        self.start.setCurrentIndex(2 if typed else int(settings.start == "zeros"))
        self.typed.setEnabled(bool(typed))
        self.typed.show_value(", ".join(f"{value:.10g}" for value in typed))
        if typed and problem:
            hints["start"] = _("One number each for: {names}.").format(names=listing(problem.trained_names))
        blanks = {"batch_size": _("all rows")}
        for name in ("momentum", "epsilon"):
            if plan and (decided := getattr(plan.tuning, name)) is not None:
                blanks[name] = f"{decided:.10g}"
        for name, entry in self.entries.items():
            entry.show_value(_written(name, getattr(settings, name)), blanks.get(name, ""))
        for part in self.parts["epsilon"]:
            part.setVisible(takes_epsilon(settings.optimizer))
        self.entries["momentum"].setEnabled(takes_momentum(settings.optimizer))
        if not takes_momentum(settings.optimizer):
            hints["momentum"] = _("Choose Momentum, Nesterov or Adam to set this.")
        for name, hint in hints.items():
            self.hints[name].setText(hint)

    def _show_weighting(self) -> None:
        if parsed := self.bench.parsed:
            weighting = parsed.table.weighting
            self.weights.show_value(write_term(weighting.expression, parsed) if weighting else "", _("all equal"))
            if weighting:
                self.weighting.setCurrentIndex(_WEIGHT_TYPES.index(weighting.weight_type))

    def _show_grouping(self) -> None:
        if (prepared := self.bench.prepared) is None:
            return
        parsed, grouping = prepared.parsed, prepared.table.grouping
        groups = prepared.problem.groups if prepared.problem and not grouping else None
        automatic = _("automatic") + (f" ({shortened(groups.name, 20)})" if groups else "")
        if prepared.problem and prepared.problem.duplicates and not (grouping or groups):
            automatic += f" ({_('duplicate rows')})"
        self._groupings = [None, Grouping(None), *(Grouping(column.key) for column in parsed.table.columns)]
        names = [automatic, _("none"), *(shortened(field.name, 30) for field in parsed.fields)]
        set_items(self.groups, names, self._groupings.index(grouping))

    def _group(self, at: int) -> None:
        grouping = self._groupings[at]

        def grouped(table: Table) -> Table:
            is_there = grouping is None or grouping.key in {None, *table.positions}
            return replace(table, grouping=grouping) if is_there and grouping != table.grouping else table

        self.bench.edit(Edit(grouped, is_instant=True))

    def _filter(self, text: str) -> None:
        if (parsed := self.bench.parsed) is None:
            return
        try:
            condition = read_term(text, parsed) if text.strip() else None
        except InputError as refusal:
            self.requests.remark(str(refusal))
            return
        if condition != parsed.table.condition:
            self.bench.edit(Edit(partial(set_condition, condition=condition), is_instant=True))

    def _weigh(self, text: str) -> None:
        if (parsed := self.bench.parsed) is None:
            return
        try:
            weight_type = _WEIGHT_TYPES[self.weighting.currentIndex()]
            weighting = Weighting(read_term(text, parsed), weight_type) if text.strip() else None
        except InputError as refusal:
            self.requests.remark(str(refusal))
            return
        if weighting == parsed.table.weighting:
            self.refresh()
        else:
            self.bench.edit(Edit(partial(set_weighting, weighting=weighting), is_instant=True))

    def _read_start(self, text: str) -> tuple[float, ...]:
        problem = self.bench.prepared and self.bench.prepared.problem
        return typed_numbers(text, problem.size if problem else None)

    def _choose_start(self, at: int) -> None:
        plan = self.bench.plan
        typed = tuple(float(f"{value:.4g}") for value in plan.start) if plan else (0.0,)
        self.change(start=("random", "zeros", typed)[at])


def _written(name: str, value: float | None) -> str:
    if value is None:
        return ""
    return f"{value * 100:g}%" if name == "validation" else f"{value:.10g}"
