"""What `fit` adds when a flag asks for it. Each is given as data for --json, and as text."""

import argparse
import math
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..data.table import Kind
from ..data.terms.writing import write_term
from ..errors import InputError
from ..i18n import _, number, sentences
from ..results import comparison
from ..results.snapshot import Snapshot
from ..text.outcome import aligned
from ..training.losses import LOSSES
lazy from ..data.parse.dates import date_of
lazy from ..forecasting.labels import in_full
lazy from ..proposal import Proposal, suspects_in
lazy from ..results.curve import Curve, check_is_invertible
lazy from ..results.forecast import Forecast
lazy from ..results.intervals import Margins
lazy from ..text.forecasts import about_forecast, forecast_table
lazy from ..text.search import about_choice, about_the_star, left_out_of_search, search_table


@dataclass(frozen=True, eq=False)
class Fitted:
    """What `fit` has trained, and the flags that asked for it."""

    flags: argparse.Namespace
    snapshot: Snapshot

    @cached_property
    def raced(self) -> list[comparison.Record]:
        """The runs of --race, which --save and --report keep too."""
        return comparison.race(self.snapshot.problem, self.snapshot.run.settings) if self.flags.race else []


def analyses(fitted: Fitted) -> dict[str, tuple[Any, str]]:
    """Those that the flags ask for, by their keys in the JSON."""
    flags, snapshot = fitted.flags, fitted.snapshot
    found: dict[str, tuple[Any, str]] = {}
    if flags.sweep:
        found["sweep"] = sweep(comparison.sweep(snapshot.problem, snapshot.run.settings))
    if flags.race:
        found["race"] = race(fitted.raced)
    if flags.inverse is not None and snapshot.has_formula:
        found["inverse"] = predict_inverse(snapshot, flags.inverse)
    if flags.forecast is not None and snapshot.has_formula:
        ahead = Forecast.asked_for(snapshot, flags.forecast)
        found["forecast"], found["forecast_parts"] = forecast(ahead), forecast_parts(ahead)
    return found


def search(proposal: Proposal) -> tuple[dict[str, Any], str]:
    improvement, present = proposal.improvement, proposal.present
    notes = [*about_choice(proposal, improvement.chosen), *filter(None, [about_the_star(improvement)])]
    data = {
        "terms": [write_term(term, improvement.parsed) for term in improvement.terms],
        improvement.metric.key: improvement.errors.tolist(),
        "chosen": improvement.chosen,
        "left_out": [field.header for field in improvement.left_out],
        "suspects": [field.header for field in suspects_in(improvement, improvement.chosen)],
        "without_suspects": proposal.error_without_suspects,
        "present": present and present.on_new_rows.error,
        "applied": proposal.is_recommended,
        "notes": notes,
    }
    table = search_table(improvement, proposal.prepared.problem)
    rows = [[*row, "★" if count == improvement.chosen else ""] for count, row in enumerate(table)]
    return data, "\n".join([aligned(rows), *notes, left_out_of_search(improvement)]).rstrip()


def sweep(found: comparison.Sweep) -> tuple[list[dict[str, Any]], str]:
    pairs = [
        (rate, None if math.isnan(loss) else loss)
        for rate, loss in zip(found.rates.tolist(), found.losses.tolist(), strict=True)
    ]
    rows = [[number(rate), _("diverged") if loss is None else number(loss)] for rate, loss in pairs]
    data = [{"learning_rate": rate, "epochs": found.epochs, "loss": loss} for rate, loss in pairs]
    return data, aligned([[_("Learning rate"), _("Loss J")], *rows])


def race(records: list[comparison.Record]) -> tuple[list[dict[str, Any]], str]:
    score = LOSSES[records[0].loss].score
    data = [
        {"optimizer": run.settings.optimizer, "status": run.status, "epochs": int(run.epochs[-1]), score.key: run.score}
        for run in records
    ]
    rows = [
        [run.title, _(comparison.STATUS_WORDS[run.status]), f"{run.epochs[-1]:,}", number(run.score, 6)]
        for run in records
    ]
    return data, aligned([[_("Optimiser"), _("Result"), _("Epochs"), _(score.title)], *rows])


def predict_inverse(snapshot: Snapshot, targets: list[float]) -> tuple[list[dict[str, Any]], str]:
    """Return each target's solutions, or the reason why it has none. Raise `InputError` only if no target has any."""
    check_is_invertible(snapshot.problem)
    curve, margins = Curve(snapshot.problem), Margins.at_epoch(snapshot)
    to_json = partial(_as_json, curve)
    data: list[dict[str, Any]] = []
    lines, reasons = [], []
    for y in targets:
        try:
            solutions = curve.solve(snapshot.formula, margins, y)
        except InputError as refusal:
            reasons.append(text := str(refusal))
            data.append({"x": None, "low": None, "high": None, "y": y, "reason": text})
        else:
            text = "\n".join("    ".join(curve.describe(solution)).strip() for solution in solutions)
            data += (
                {"x": to_json(solution.x), "low": to_json(solution.low), "high": to_json(solution.high), "y": y}
                for solution in solutions
            )
        lines.append(f"{number(y, 7)} → {text}" if len(targets) > 1 else text)
    if len(reasons) == len(targets):
        raise InputError(sentences(reasons))
    return data, "\n".join(lines)


def forecast(found: Forecast) -> tuple[list[dict[str, Any]], str]:
    timetable = found.forecaster.timetable
    lows, highs = [[None] * len(found.times)] * 2 if found.intervals is None else found.intervals.tolist()
    data = [
        {
            "x": x if timetable.clock.counted else in_full(x),
            "label": timetable.label(x),
            "y": y,
            "low": low,
            "high": high,
        }
        for x, y, low, high in zip(found.times.tolist(), found.values.tolist(), lows, highs, strict=True)
    ]
    return data, aligned(forecast_table(found))


def forecast_parts(found: Forecast) -> tuple[dict[str, Any], str]:
    said = about_forecast(found)
    data: dict[str, Any] = {"notes": said}
    if outlook := found.forecaster.outlook:
        trend, seasons = outlook.parts.trend, outlook.parts.seasons
        effects = np.roll(seasons.effects, -outlook.parts.next_season)
        data |= {"level": trend.level, "trend": trend.trend, "fade": trend.fade}
        data |= {"factors": np.exp(effects).tolist()} if seasons.are_factors else {"amounts": effects.tolist()}
        data["trial"] = outlook.trial and asdict(outlook.trial)
    return data, "\n".join(said)


def _as_json(curve: Curve, x: float | None) -> float | str | None:
    return str(date_of(x)) if x is not None and math.isfinite(x) and curve.variable.kind is Kind.DATE else x
