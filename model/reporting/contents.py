"""What the report says. It is for a reader who wants the result, so training comes last."""

import datetime
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..data.dataset import Fingerprints
from ..i18n import _, listing, sentences, shortened
from ..lessons.hand_in import HandIn, about_marks, answers_table, in_order, totals
from ..lessons.mistakes import in_step
from ..plotting.pictures import PlotGrid, checks_of, plots_of
from ..plotting.plot import Plot
from ..plotting.scene import Sample, Scene
from ..progress import Progress
from ..results.comparison import Record, comparable, figure_titles, what_differs
from ..results.constants import constants_of
from ..results.curve import is_curve
from ..results.effects import Effects
from ..results.forecast import Forecast
from ..results.inference import Inference
from ..results.new_rows import extents
from ..results.snapshot import Snapshot
from ..text import statistics_notes, tables
from ..text.advice import at_epoch
from ..text.curve_tables import about_the_marks, unknowns_table
from ..text.explanation import Explanation, title_of
from ..text.forecasts import about_forecast, forecast_table
from ..text.formula_advice import formula_findings, what_was_checked
from ..text.long_formula import heading, term_lines
from ..text.outcome import Outcome
from ..text.verdict import verdict
from ..training.problem import Problem
from ..version import VERSION
from .blocks import Block, Bullets, Pairs, Passage, Picture, Tabulation
from .subject import Subject

_LONGEST_FORMULA = 300
_MOST_COLUMNS = 7


def homework(hand_in: HandIn, subject: Subject | None, progress: Progress) -> list[Block]:
    """The answers to the lessons, and then the report on the student's own table, if there is one."""
    if not hand_in.lessons and subject:
        return contents(replace(subject, hand_in=hand_in), progress)
    blocks = [*_head(_("Answers to the lessons"), "", hand_in), *_answers(hand_in)]
    if subject is None:
        return [*blocks, *_conclusion(hand_in)]
    return [
        *blocks,
        *contents(replace(subject, hand_in=HandIn(conclusion=hand_in.conclusion, made=hand_in.made)), progress),
    ]


def contents(subject: Subject, progress: Progress) -> list[Block]:
    parsed, snapshot, problem = subject.parsed, subject.snapshot, subject.snapshot.problem
    outcome = Outcome.of(parsed, snapshot, lambda done: progress(done / 6))
    effects, doubts = Effects(problem), formula_findings(parsed, outcome.diagnostics)
    scene = Scene(snapshot, Sample.of(problem, outcome.residuals))

    def pictures(done: float, *kinds: str) -> Iterator[Picture]:
        plots = [plot for kind in kinds for plot in plots_of(kind, snapshot, subject.periods)]
        for at in range(0, len(plots), 2):
            progress(done)
            yield _picture(plots[at : at + 2], scene)

    said = verdict(snapshot, is_doubted=bool(doubts))
    return [
        *_opening(subject, Explanation.of(snapshot, outcome.diagnostics, effects, extents(problem.dataset))),
        *(Passage("caution", doubt.text) for doubt in at_epoch(doubts[:1], snapshot)),
        *_conclusion(subject.hand_in or HandIn()),
        *_forecast(Forecast.for_a_reader(snapshot, subject.periods)),
        *_unknowns(unknowns_table(snapshot, parsed)),
        *_formula(outcome),
        Passage("heading", _("Effects")),
        *pictures(0.3, "line" if is_curve(problem) else "effects"),
        Passage("heading", _("Checks")),
        Bullets([finding.text for finding in outcome.advice]),
        Passage("small", what_was_checked(outcome.diagnostics, outcome.advice)),
        *pictures(0.6, *checks_of(problem)),
        *_statistics(snapshot),
        *_data(outcome),
        Passage("heading", _("Training")),
        Passage(
            "small", _("The exact solution") if snapshot.exact else _("Epoch {epoch:,}").format(epoch=snapshot.epoch)
        ),
        Passage(said.tone.value, said.text),
        Pairs(tables.settings_table(snapshot.run, is_whole=subject.hand_in is not None)),
        *pictures(0.9, "loss", "lasso" if problem.settings.lasso else "coefficients"),
        *_runs(subject.runs, problem),
        Passage("small", _("Gradient Lab") + " " + VERSION),
    ]


def _head(title: str, source: str, hand_in: HandIn) -> Iterator[Block]:
    yield Passage("title", title)
    yield Passage("small", " · ".join(filter(None, [source, datetime.date.today().isoformat()])))
    yield Pairs([pair for pair in ((_("Student"), hand_in.student), (_("Student number"), hand_in.number)) if pair[1]])


def _opening(subject: Subject, explanation: Explanation) -> Iterator[Block]:
    yield from _head(title_of(subject.snapshot.problem), subject.source, subject.hand_in or HandIn())
    yield Passage("plain", sentences(explanation.opening))
    yield from (Passage("plain", f"{name}: {score}") for name, score in subject.scores.items())
    yield Bullets(explanation.effects)
    yield Passage("plain", explanation.limits)


def _conclusion(hand_in: HandIn) -> Iterator[Block]:
    if hand_in.conclusion.strip():
        yield Passage("heading", _("My conclusion"))
        yield from (Passage("plain", line) for line in hand_in.conclusion.splitlines() if line.strip())


def _forecast(forecast: Forecast | None) -> Iterator[Block]:
    if forecast:
        yield Passage("heading", _("Forecast"))
        yield Bullets(about_forecast(forecast))
        yield Tabulation(forecast_table(forecast))


def _unknowns(table: list[list[str]]) -> Iterator[Block]:
    if table:
        yield Passage("heading", _("Read backwards"))
        yield Tabulation(table)
        if note := about_the_marks(table):
            yield Passage("small", note)


def _formula(outcome: Outcome) -> Iterator[Block]:
    formula = outcome.snapshot.formula
    if not outcome.snapshot.has_formula:
        return
    yield Passage("heading", _("Formula"))
    if len(str(formula)) <= _LONGEST_FORMULA:
        yield Passage("formula", str(formula))
    else:  # Categories are folded here, and written out in the table of coefficients.
        lines = ([line.name.removeprefix("▸ ").removeprefix("× "), line.coefficient] for line in term_lines(formula))
        yield Passage("formula", heading(formula))
        yield Tabulation([[_("Term"), _("Coefficient")], *lines])
    is_weighted = outcome.snapshot.problem.dataset.weights is not None
    about = _("On the rows that it learned from, weighted:") if is_weighted else _("On the rows that it learned from:")
    yield Passage("small", about)
    yield Pairs([(each.title, each.text) for each in tables.figures(outcome.snapshot, outcome.residuals)])


def _statistics(snapshot: Snapshot) -> Iterator[Block]:
    inference = Inference.of(snapshot.problem)
    if inference and (constants := constants_of(snapshot.problem)):
        yield Tabulation(tables.constant_columns(constants, inference.covariance.critical_t).table())
    yield Tabulation(tables.coefficient_columns(snapshot, inference).table())
    if inference:
        yield Pairs(tables.fit_table(inference, snapshot.is_optimal))
    if inference and inference.term_tests:
        yield Tabulation(tables.term_test_columns(inference).table())
        yield Passage("small", statistics_notes.about_term_tests())
    yield Passage("small", statistics_notes.inference_note(snapshot))


def _data(outcome: Outcome) -> Iterator[Block]:
    """Of a small table, the columns that are in use."""
    parsed, variables = outcome.parsed, outcome.snapshot.problem.dataset.variables
    features = _("Features: {names}.").format(names=listing((each.title for each in variables), 500))
    yield Passage("heading", _("Data"))
    yield Bullets([outcome.rows_used, features, *outcome.notes])
    if rows := outcome.prediction_rows():
        shown = variables if len(variables) <= _MOST_COLUMNS else ()
        target = outcome.snapshot.formula.target.title
        table = [[rows[0][0], *(each.title for each in shown), target, *rows[0][2:]]]
        for row, *results in rows[1:]:
            table.append(
                [row, *(shortened(parsed.table.cell(int(row) - 1, each.column), 20) for each in shown), *results]
            )
        yield Tabulation(table)


def _runs(records: Sequence[Record], problem: Problem) -> Iterator[Block]:
    alike = comparable(records, Fingerprints.of(problem.dataset))
    if len(alike) > 1:
        rows = (
            [record.title, about, *record.figures(problem.loss)]
            for record, about in zip(alike, what_differs(alike), strict=True)
        )
        table = [[_("Run"), _("What differs"), *figure_titles(problem.loss)], *rows]
        used = [at for at in range(len(table[0])) if any(row[at] for row in table[1:])]
        yield Passage("heading", _("Runs compared"))
        yield Tabulation([[row[at] for at in used] for row in table], text_columns=3)


def _answers(hand_in: HandIn) -> Iterator[Block]:
    yield Pairs(totals(attempt for lesson in hand_in.lessons for attempt in lesson.attempts.values()))
    yield Passage("small", about_marks())
    for lesson in in_order(hand_in.lessons):
        yield Passage("subheading", f"{lesson.title} · {' '.join(totals(lesson.attempts.values())[0])}")
        yield Tabulation(answers_table(lesson), text_columns=4)
        for step, attempt in lesson.attempts.items():
            if attempt.kind == "free_text" and attempt.answers:
                yield Passage("plain", in_step(step, attempt.answers[-1]))


def _picture(plots: Sequence[Plot], scene: Scene) -> Picture:
    image = io.BytesIO()
    PlotGrid(plots, scene).save(image, "png")
    return Picture(listing(plot.picture_heading for plot in plots), image.getvalue(), is_half=len(plots) == 1)
