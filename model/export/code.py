"""A run as numpy, in the five steps. This epoch, the script and the notebook all take their lines from here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from ..arrays import Vector
from ..data.terms.expression import Call, Node, Symbol, call, substituted
from ..data.terms.notation import Notation, Written
from ..data.terms.operators import LOGARITHMS, Binding
from ..i18n import _
from ..results.snapshot import Snapshot
from ..text.steps import TITLES, Step, about, feature_letter
from ..training.losses import ERROR, TOTAL, Y_HAT, Y
from ..training.metrics import AUC
from ..training.optimizers import Conjugate, Newton
from ..training.plan import Plan
from ..training.problem import Problem

_TO_PYTHON = str.maketrans({"×": "*", "−": "-", "²": "**2", "^": "**", "√": "np.sqrt"})
EPOCH_STEPS = (Step.PREDICT, Step.ERROR, Step.LOSS, Step.GRADIENT, Step.UPDATE)
_FONTS = ["Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC", "SimHei", "WenQuanYi Micro Hei"]
_AUC = [
    "",
    "",
    "def auc_of(predicted, actual, weights):",
    "    levels, place = np.unique(predicted, return_inverse=True)",
    "    noes, yeses = np.bincount(place, weights * (1 - actual)), np.bincount(place, weights * actual)",
    "    return yeses @ (noes.cumsum() - noes / 2) / (yeses.sum() * noes.sum())",
    "",
    "",
]

type StepLines = Callable[[Step, Plan], list[str]]


@dataclass(frozen=True)
class Section:
    about: str
    lines: list[str]


class _Numpy(Notation):
    """It writes the formulas of losses and links, whose only leaves are symbols and numbers."""

    signs: ClassVar[Mapping[str, str]] = {
        **{name: f"np.{name}" for name in (*LOGARITHMS, "exp", "sqrt", "abs")},
        **{"min": "np.minimum", "max": "np.maximum", "=": "=="},
    }

    def call(self, node: Call) -> Written:
        if node.name == "^":
            return "**".join(self.write(part, Binding.ATOM) for part in node.arguments), Binding.POWER
        return super().call(node)


def title(snapshot: Snapshot) -> str:
    return _("{regression} by gradient descent").format(regression=_(snapshot.problem.loss.regression))


def step_lines(step: Step, plan: Plan) -> list[str]:
    settings, loss = plan.problem.settings, plan.problem.loss
    rows, count = ("[rows]", "len(rows)") if plan.batch_size else ("", "n")
    matrix, is_conjugate = _matrix(plan) + rows, isinstance(plan.optimizer, Conjugate)
    names = {Y: Symbol(f"y{rows}"), TOTAL: Y_HAT if loss.link.is_identity else TOTAL}

    def written(formula: Node) -> str:
        return _Numpy().write(substituted(formula, names))

    def weighted(formula: Node) -> str:
        return written(call("*", Symbol(f"v{rows}"), formula) if plan.problem.dataset.weights else formula)

    match step:
        case Step.STANDARDISE:
            return _standardising(plan.problem)
        case Step.PREDICT:
            products = f"{matrix} @ w + b" if settings.intercept else f"{matrix} @ w"
            if loss.link.is_identity:
                return [f"y_hat = {products}"]
            return [f"total = {products}", f"y_hat = {written(loss.link.inverse_expression(TOTAL))}"]
        case Step.ERROR if is_conjugate:
            return ["error = error + eta * change if epoch else y_hat - y  # " + _("the same, with less rounding")]
        case Step.ERROR:
            return [f"error = {written(loss.error_line.formula)}"]
        case Step.LOSS:
            mean = f"np.mean({weighted(loss.value_line.formula)})"
            penalty = " + np.sum(penalty * w**2) / 2" if settings.ridge else ""
            penalty += " + np.sum(pull * np.abs(w))" if settings.lasso else ""
            return [f"loss = {mean if loss.divisor == 1 else f'{mean} / {loss.divisor}'}{penalty}"]
        case Step.GRADIENT:
            errors = f"({weighted(ERROR)})" if plan.problem.dataset.weights else "error"
            of_weights = f"g_w = {matrix}.T @ {errors} / {count}" + (" + penalty * w" if settings.ridge else "")
            return [of_weights, f"g_b = np.mean({weighted(ERROR)})"] if settings.intercept else [of_weights]
        case Step.UPDATE if isinstance(plan.optimizer, Newton):
            return _newton_rule(plan, weighted(loss.curvature_formula))
        case Step.UPDATE:
            return _conjugate_rule(plan) if is_conjugate else _rule(plan)
    if not settings.standardise:
        return ["coefficients = w", "intercept = b"][: 1 + settings.intercept]
    return ["coefficients = w / deviation", "intercept = b - coefficients @ mean"][: 1 + settings.intercept]


def sections(snapshot: Snapshot, loading: list[str], lines_of: StepLines = step_lines) -> list[Section]:
    """The whole program. `loading` makes `table`, and `lines_of` gives the steps within an epoch."""
    plan, problem = snapshot.run.plan, snapshot.problem
    names = [feature.name for feature in problem.dataset.features]
    data = [
        f"names = {names!r}",
        f"target = {problem.dataset.target.name!r}",
        *loading,
        "X, y = table[:, :-1], table[:, -1]",
        "n = len(y)",
    ]
    if problem.dataset.weights:
        data.insert(-2, "v, table = table[:, 0] / table[:, 0].mean(), table[:, 1:]  # " + _("the rows' weights"))
    found = [
        Section(_("Settings. Change one, and run it again."), _settings(snapshot)),
        Section(_("The training rows: a column for each feature, and the target last."), data),
    ]
    if problem.settings.standardise:
        found.append(Section(about(Step.STANDARDISE, plan), step_lines(Step.STANDARDISE, plan)))
    found.append(Section(_("Training: five steps, again and again."), [*_start(plan), "", *_loop(plan, lines_of)]))
    if snapshot.exact:
        found.append(Section(_("The exact solution was asked for, so it replaces what descent reached."), _exact(plan)))
    return [
        *found,
        Section(_("The formula, in the table's own units."), [*step_lines(Step.UNITS, plan), *_printing(problem)]),
        Section(_("How well it fits."), _metrics(problem)),
        Section(_("The four plots."), _plots()),
    ]


def _matrix(plan: Plan) -> str:
    return feature_letter(plan.problem).upper()


def _parameters(plan: Plan) -> str:
    return "wb" if plan.problem.settings.intercept else "w"


def _spread(problem: Problem) -> str:
    if problem.dataset.weights:
        return "np.sqrt(v @ (X - v @ X / n) ** 2 / n)" if problem.settings.intercept else "np.sqrt(v @ X**2 / n)"
    return "X.std(axis=0)" if problem.settings.intercept else "np.sqrt(np.mean(X**2, axis=0))"


def _standardising(problem: Problem) -> list[str]:
    if not problem.settings.standardise:
        return []
    if problem.settings.intercept:
        mean = "v @ X / n" if problem.dataset.weights else "X.mean(axis=0)"
        return [f"mean, deviation = {mean}, {_spread(problem)}", "Z = (X - mean) / deviation"]
    return [f"deviation = {_spread(problem)}", "Z = X / deviation"]


def _settings(snapshot: Snapshot) -> list[str]:
    plan = snapshot.run.plan
    values = {"learning_rate": plan.rate, "epochs": snapshot.epoch, **vars(plan.optimizer)}
    if not plan.optimizer.takes_rate:
        del values["learning_rate"]
    if plan.batch_size:
        values["batch_size"] = plan.batch_size
    if plan.decay:
        values["decay"] = plan.decay
    if ridge := snapshot.run.settings.ridge:
        values["ridge"] = ridge
    if lasso := snapshot.run.settings.lasso:
        values["lasso"] = lasso
    values |= {symbol.text: value for symbol, value in snapshot.problem.loss.constants.items()}
    return ["import numpy as np", "", *(f"{name} = {value!r}" for name, value in values.items())]


def _assigning(problem: Problem, parameters: Vector) -> list[str]:
    lines = [f"w = np.array({parameters[: len(problem.dataset.features)].tolist()!r})"]
    return [*lines, f"b = {float(parameters[-1])!r}"] if problem.settings.intercept else lines


def _start(plan: Plan) -> list[str]:
    settings, lines = plan.problem.settings, _assigning(plan.problem, plan.start)
    if settings.ridge:
        lines.append("penalty = ridge" if settings.standardise else f"penalty = ridge * {_spread(plan.problem)} ** 2")
    if settings.lasso:
        lines.append("pull = lasso" if settings.standardise else f"pull = lasso * {_spread(plan.problem)}")
    if isinstance(plan.optimizer, Newton):
        return [*lines, *_for_newton(plan), "losses = []"]
    remembered = [f"{symbol}_{name}" for symbol in plan.optimizer.memory for name in _parameters(plan)]
    if isinstance(plan.optimizer, Conjugate):
        remembered = [*(f"d_{name}" for name in _parameters(plan)), "last_size"]
    if _counts_updates(plan):
        remembered.append("t")
    if remembered:
        lines.append(" = ".join([*remembered, "0"]))
    return [*lines, "losses = []"]


def _counts_updates(plan: Plan) -> bool:
    return any("{t}" in line for _rule, line in plan.optimizer.lines)


def _loop(plan: Plan, lines_of: StepLines) -> list[str]:
    body = []
    for step in EPOCH_STEPS:
        body += [_("# {step}: {about}").format(step=_(TITLES[step]), about=about(step, plan)), *lines_of(step, plan)]
        if step is Step.LOSS:
            body.append("losses.append(loss)")
    if _counts_updates(plan):
        body.insert(0, "t += 1")
    if plan.batch_size:
        body = [
            f"order = np.random.default_rng([{plan.seed}, epoch]).permutation(n)",
            "for first in range(0, n, batch_size):",
            *_indented(["rows = order[first : first + batch_size]", *body]),
        ]
    if plan.decay:
        body.insert(0, "rate = learning_rate / (1 + decay * epoch)")
    return ["for epoch in range(epochs):", *_indented(body)]


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _rule(plan: Plan) -> list[str]:
    """Each line of the optimiser's rule, for the weights and then for the bias."""
    optimizer, lines = plan.optimizer, []
    shared = {name: name for name in (*vars(optimizer), "t")} | {"rate": "rate" if plan.decay else "learning_rate"}
    for _rule, line in optimizer.lines:
        for name in _parameters(plan):
            own = {"w": name} | {symbol: f"{symbol}_{name}" for symbol in ("g", *optimizer.memory)}
            names = shared | own | {f"new_{symbol}": text for symbol, text in own.items()}
            expression, result = line.format(**names).translate(_TO_PYTHON).split(" = ")
            lines.append(f"{result} = {expression}")
    if plan.problem.settings.lasso:
        lines[0] = lines[0].replace("w = ", "moved = ", 1)
        lines.insert(1, f"w = np.sign(moved) * np.maximum(np.abs(moved) - {shared['rate']} * pull, 0) + 0.0")
    return lines


def _design_matrix(plan: Plan) -> str:
    return f"np.column_stack([{_matrix(plan)}, np.ones(n)])" if plan.problem.settings.intercept else _matrix(plan)


def _for_newton(plan: Plan) -> list[str]:
    """A column for each parameter, and J as a function, by which a step is tried before it is taken."""
    steps = (line for step in (Step.PREDICT, Step.ERROR, Step.LOSS) for line in step_lines(step, plan))
    header = f"def loss_at({', '.join(_parameters(plan))}):"
    return [f"A = {_design_matrix(plan)}", "", "", header, *_indented([*steps, "return loss"]), "", ""]


def _newton_rule(plan: Plan, curvature: str) -> list[str]:
    settings = plan.problem.settings
    lines = [f"H = (A.T * ({curvature})) @ A / n"]
    if settings.ridge:
        lines.append("H[range(len(w)), range(len(w))] += penalty")
    if settings.intercept:
        lines += ["d = np.linalg.solve(H, np.append(g_w, g_b))", "d_w, d_b, eta = d[:-1], d[-1], 1"]
    else:
        lines.append("d_w, eta = np.linalg.solve(H, g_w), 1")
    moved = {name: f"{name} - eta * d_{name}" for name in _parameters(plan)}
    return [
        *lines,
        f"while not loss_at({', '.join(moved.values())}) <= loss + 1e-13 and eta > 1e-60:",
        "    eta /= 2",
        *(f"{name} = {new}" for name, new in moved.items()),
    ]


def _conjugate_rule(plan: Plan) -> list[str]:
    settings, names = plan.problem.settings, _parameters(plan)

    def with_bias(code: str) -> str:
        return f" + {code}" if settings.intercept else ""

    return [
        f"size = g_w @ g_w{with_bias('g_b**2')}",
        "beta, last_size = size / last_size if last_size else 0, size",
        *(f"d_{name} = beta * d_{name} - g_{name}" for name in names),
        f"change = {_matrix(plan)} @ d_w{with_bias('d_b')}",
        f"curvature = np.mean({'v * ' if plan.problem.dataset.weights else ''}change**2)"
        + (" + np.sum(penalty * d_w**2)" if settings.ridge else ""),
        f"eta = -(g_w @ d_w{with_bias('g_b * d_b')}) / curvature if curvature else 0",
        *(f"{name} = {name} + eta * d_{name}" for name in names),
    ]


def _exact(plan: Plan) -> list[str]:
    settings = plan.problem.settings
    if settings.lasso or not plan.problem.is_least_squares:  # It has no closed form to show.
        return _assigning(plan.problem, plan.problem.best)
    lines = [f"A, wanted = {_design_matrix(plan)}, y"]
    if plan.problem.dataset.weights:
        lines.append("A, wanted = A * np.sqrt(v)[:, None], y * np.sqrt(v)")
    if settings.ridge:
        lines.append("pulls = np.eye(len(w), A.shape[1]) * np.sqrt(n * penalty * np.ones(len(w)))[:, None]")
        lines.append("A, wanted = np.vstack([A, pulls]), np.append(wanted, np.zeros(len(w)))")
    lines += ["Q, R = np.linalg.qr(A)", "w = np.linalg.solve(R, Q.T @ wanted)"]
    return [*lines, "w, b = w[:-1], w[-1]"] if settings.intercept else lines


def _printing(problem: Problem) -> list[str]:
    lines = ["for name, coefficient in zip(names, coefficients):", '    print(f"{name}: {coefficient:.10g}")']
    if problem.settings.intercept:
        label = _("Intercept") + ":"
        lines.append(f'print({label!r}, f"{{intercept:.10g}}")')
    return lines


def _metrics(problem: Problem) -> list[str]:
    has_intercept, metrics = problem.settings.intercept, problem.loss.metrics
    total = Symbol("X @ coefficients + intercept" if has_intercept else "X @ coefficients", is_sum=True)
    predicted, actual = problem.link.expression(total), problem.dataset.target.link.inverse_expression(Y)
    lines = [f"predicted, actual = {_Numpy().write(predicted)}, {_Numpy().write(actual)}"]
    if problem.dataset.target.logarithm:
        lines.insert(0, "# " + _("y is a logarithm, so go back to the target itself."))
    if any(metric.is_of_the_fit for metric in metrics):
        lines.append(f"total = {total.text}")
    codes = [metric.code for metric in metrics]
    baseline = "actual.mean()" if problem.has_a_level else "0"
    if problem.dataset.weights:
        lines += ["", "", "def weighted_mean(values):", "    return np.mean(v * values)", "", ""]
        codes = [code.replace("np.mean(", "weighted_mean(").replace("np.ones(n)", "v") for code in codes]
        baseline = "weighted_mean(actual)" if problem.has_a_level else "0"
    if AUC in metrics:
        lines += _AUC
    printed = ", ".join(f"{_(metric.title).replace('²', '^2')} = {{{metric.key}:.6g}}" for metric in metrics)
    return [
        *lines,
        f"errors, baseline = predicted - actual, {baseline}",
        *(f"{metric.key} = {code}" for metric, code in zip(metrics, codes, strict=True)),
        f'print(f"{printed}")',
    ]


def _plots() -> list[str]:
    return [
        "import matplotlib.pyplot as plt",
        "from matplotlib.font_manager import get_font_names",
        "",
        f"fonts = [font for font in {_FONTS!r} if font in get_font_names()]",
        'plt.rcParams.update({"font.family": ["DejaVu Sans", *fonts], "text.parse_math": False})',
        'figure, ((falling, fit), (by_row, bars)) = plt.subplots(2, 2, figsize=(11, 7), layout="constrained")',
        "row = np.arange(1, n + 1)",
        "falling.plot(losses)",
        _labelling("falling", _("Loss"), _("Updates"), "'J'"),
        "fit.plot(actual, predicted, 'o', actual, actual, '-')",
        _labelling("fit", _("Actual against predicted"), _("Actual"), repr(_("Predicted"))),
        "by_row.plot(row, errors, 'o', row, 0 * row, '-')",
        _labelling("by_row", _("Error of each row"), _("Row"), "target"),
        "bars.bar(row[:30] - 0.2, actual[:30], 0.4, label=" + repr(_("actual")) + ")",
        "bars.bar(row[:30] + 0.2, predicted[:30], 0.4, label=" + repr(_("predicted")) + ")",
        _labelling("bars", _("Actual and predicted"), _("Row"), "target"),
        "bars.legend()",
        "plt.show()",
    ]


def _labelling(axes: str, title: str, across: str, code_for_up: str) -> str:
    return f"{axes}.set(title={title!r}, xlabel={across!r}, ylabel={code_for_up})"
