"""What the user may set. None means automatic."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from .. import limits
from ..data.terms.dose_scale import DOSE_SCALES
from ..data.terms.laws import LAWS
from ..errors import InputError
from ..i18n import N_, _, listing, number
from .losses import LOSSES
from .optimizers import OPTIMIZERS

type Start = Literal["random", "zeros"] | tuple[float, ...]
type Penalty = Literal["ridge", "lasso"]

PENALTIES: tuple[Penalty, ...] = ("ridge", "lasso")
LABELS = {
    "learning_rate": N_("Learning rate"),
    "epochs": N_("Epochs"),
    "loss": N_("Loss"),
    "curve": N_("Curve"),
    "dose_scale": N_("Dose scale"),
    "standardise": N_("Standardise"),
    "intercept": N_("Fit an intercept"),
    "start": N_("Start from"),
    "seed": N_("Seed"),
    "degree": N_("Highest power"),
    "optimizer": N_("Optimiser"),
    "momentum": N_("Momentum β"),
    "epsilon": N_("Damping ε"),
    "batch_size": N_("Batch size"),
    "decay": N_("Rate decay"),
    "ridge": N_("Ridge penalty λ"),
    "lasso": N_("Lasso penalty λ"),
    "validation": N_("Validation"),
    "hold_out_at_random": N_("Hold out at random"),
    "standard_errors": N_("Standard errors"),
}
"""In the order in which settings are listed."""
STANDARD_ERRORS = {
    "classical": N_("classical"),
    "robust": N_("robust"),
    "clustered": N_("clustered"),
    "newey-west": N_("Newey–West"),
}
RANGES: dict[str, tuple[float, float]] = {
    "learning_rate": (1e-300, 1e300),
    "epochs": (0, limits.EPOCHS),
    "seed": (0, 2**32 - 1),
    "degree": (1, limits.DEGREE),
    "momentum": (0, 0.999999),
    "epsilon": (1e-300, 1e300),
    "batch_size": (1, limits.CELLS),
    "decay": (0, 1000),
    "ridge": (0, 1e12),
    "lasso": (0, 1e100),
    "validation": (0, 0.9),
}


@dataclass(frozen=True)
class Descent:
    """How the optimum is looked for. None of this moves the optimum itself."""

    learning_rate: float | None = None
    epochs: int | None = None
    start: Start = "random"
    """Typed values are a weight for each feature, then the bias."""
    optimizer: str | None = None
    momentum: float | None = None
    epsilon: float | None = None
    batch_size: int | None = None
    decay: float = 0.0


@dataclass(frozen=True)
class Specification:
    """What is fitted. Two runs on one table share a `Problem` if they agree in all of this."""

    loss: str | None = None
    """Automatic is logistic for a yes or a no, and else squared error."""
    curve: str | None = None
    """One of LAWS, to fit in the place of the one feature."""
    dose_scale: str | None = None
    """One of DOSE_SCALES: whether the feature of a dose–response curve is a dose or its logarithm."""
    standardise: bool = True
    intercept: bool = True
    degree: int = 1
    ridge: float = 0.0
    lasso: float = 0.0
    validation: float = 0.0
    hold_out_at_random: bool = False
    """Whether single rows are held out even where they come in groups or make a series."""
    standard_errors: str | None = None
    """Automatic is clustered where the rows come in groups, and else classical."""
    seed: int = 42
    """It deals the held-out rows. Descent takes its random start and its batches from it too."""

    @property
    def is_penalised(self) -> bool:
        return bool(self.ridge or self.lasso)

    @property
    def specification(self) -> Specification:
        """This part alone. With no rows held out, the seed has no say in it."""
        return Specification(**_specified(self, seed=self.seed if self.validation else 0))


@dataclass(frozen=True)
class Settings(Specification, Descent):
    """Both parts side by side, as files, flags and lessons name them."""

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise InputError(
                    _("{setting} must lie between {low} and {high}.").format(
                        setting=_(LABELS[name]), low=number(low, 6), high=number(high, 6)
                    )
                )
        if self.loss is not None and self.loss not in LOSSES:
            raise InputError(_("The loss must be one of: {names}.").format(names=listing(LOSSES)))
        if self.curve is not None and self.curve not in LAWS:
            raise InputError(_("The curve must be one of: {names}.").format(names=listing(LAWS)))
        if self.dose_scale is not None and self.dose_scale not in DOSE_SCALES:
            raise InputError(_("The dose scale must be one of: {names}.").format(names=listing(DOSE_SCALES)))
        if self.standard_errors is not None and self.standard_errors not in STANDARD_ERRORS:
            raise InputError(_("Standard errors must be one of: {names}.").format(names=listing(STANDARD_ERRORS)))
        if self.optimizer is not None and self.optimizer not in OPTIMIZERS:
            raise InputError(_("The optimiser must be one of: {names}.").format(names=listing(OPTIMIZERS)))
        if isinstance(self.start, tuple) and not all(map(math.isfinite, self.start)):
            raise InputError(_("The starting parameters must be numbers."))

    def differences(self, other: Settings) -> list[str]:
        names = (name for name, value in vars(self).items() if value != getattr(other, name))
        return sorted(names, key=list(LABELS).index)

    def automatic(self) -> Settings:
        """The same question, with the way of answering it left to the program."""
        return Settings(**_specified(self, standardise=True))

    def for_new_terms(self) -> Settings:
        """What a search assumes: no further powers, no penalty, and descent that copes with whatever it finds."""
        return replace(self.automatic().with_curve(None), degree=1, ridge=0.0, lasso=0.0)

    def with_curve(self, curve: str | None) -> Settings:
        """With the intercept that the curve has. A start that was typed for other parameters lapses."""
        if curve == self.curve:
            return self
        intercept = LAWS[curve].has_intercept if curve else True
        start = "random" if isinstance(self.start, tuple) else self.start
        return replace(self, curve=curve, intercept=intercept, degree=1, start=start)

    def with_penalty(self, kind: Penalty, strength: float) -> Settings:
        return replace(self, ridge=strength) if kind == "ridge" else replace(self, lasso=strength)

    def describe(self, name: str) -> str:
        return self.shown(name) if name == "curve" and self.curve else f"{_(LABELS[name])} {self.shown(name)}"

    def shown(self, name: str) -> str:
        value = getattr(self, name)
        if value is None:
            return {"epochs": _("until converged"), "batch_size": _("all rows"), "curve": _("none")}.get(
                name, _("automatic")
            )
        if isinstance(value, bool):
            return _("on") if value else _("off")
        if isinstance(value, tuple):
            return listing(map(number, value), 4)
        if name == "loss":
            return _(LOSSES[value].title)
        if name == "curve":
            return _(LAWS[value].title)
        if name == "dose_scale":
            return _(DOSE_SCALES[value].title)
        if name == "standard_errors":
            return _(STANDARD_ERRORS[value])
        if name == "optimizer":
            return _(OPTIMIZERS[value].title)
        if name == "start":
            return _("random") if value == "random" else _("zeros")
        return f"{value:.0%}" if name == "validation" else number(value, 6)


def _specified(settings: Specification, **changes: Any) -> dict[str, Any]:
    return {field.name: getattr(settings, field.name) for field in fields(Specification)} | changes
