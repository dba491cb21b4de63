"""How well probabilities tell yes from no: at one threshold, at every threshold, and as probabilities."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Matrix, Vector, as_slice, spread_over
from ..data.dataset import Dataset
from ..data.table import Kind
from ..training.metrics import Predictions
from ..training.problem import Problem

_CURVE_POINTS = 400
_MOST_SUMMED = 50_000
"""Of more probabilities, every so many in their order give the same means."""
_MOST_GROUPS, _FEWEST_IN_A_GROUP = 10, 10


def is_classifier(problem: Problem) -> bool:
    return problem.dataset.target.is_probability


def has_a_boundary(problem: Problem) -> bool:
    """Whether yes is told from no by two columns of numbers, so that the rows lie on a plane."""
    variables = problem.dataset.variables
    return is_classifier(problem) and [variable.kind for variable in variables] == [Kind.NUMBER] * 2


@dataclass(frozen=True, eq=False)
class Cases:
    """The probabilities that the rows of one class were given, in ascending order."""

    probabilities: Vector
    running: Vector | None = None
    """The number of cases before each row and then of all, where rows have weights."""

    @classmethod
    def weighted(cls, probabilities: Vector, weights: Vector) -> Cases:
        order = np.argsort(probabilities)
        return cls(probabilities[order], np.append(0, np.cumsum(weights[order])))

    def below(self, thresholds: Vector) -> Vector:
        rows = self.probabilities.searchsorted(thresholds)
        return rows.astype(float) if self.running is None else self.running[rows]

    def between(self, edges: Vector) -> Vector:
        """The number of cases below the first edge, between each two, and from the last on."""
        return np.diff(self.below(np.append(edges, np.inf)), prepend=0)

    @property
    def count(self) -> float:
        return float(self.below(np.array([np.inf]))[0])

    def evenly(self, step: float) -> Vector:
        """The probability of every so many cases."""
        places = np.arange(0, self.count, step)
        rows = places.astype(np.intp) if self.running is None else self.running.searchsorted(places, "right") - 1
        return self.probabilities[rows]


@dataclass(frozen=True, eq=False)
class Ranking:
    """A weighted row counts as several cases, which a proportion divides between the two classes."""

    noes: Cases
    yeses: Cases

    @classmethod
    def of(cls, probabilities: Vector, dataset: Dataset, rows: Indices) -> Ranking:
        return cls.of_predictions(Predictions(probabilities, dataset.actual[as_slice(rows)]), dataset, rows)

    @classmethod
    def of_predictions(cls, found: Predictions, dataset: Dataset, rows: Indices) -> Ranking:
        """It shares their sorting with the AUC."""
        if dataset.weights is None:
            return cls(*map(Cases, found.ranked))
        case_counts = dataset.weights.count_cases(rows)
        by_class = (case_counts * (1 - found.actual), case_counts * found.actual)
        return cls(*(Cases.weighted(found.predicted[counts > 0], counts[counts > 0]) for counts in by_class))

    def confusion(self, threshold: float) -> Matrix:
        """A row for each actual class and a column for each predicted one, no before yes."""
        return np.array([each.between(np.array([threshold])) for each in (self.noes, self.yeses)])

    def rates(self, thresholds: Vector) -> Matrix:
        """The share of the noes that are called yes at each threshold, and below it that of the yeses."""
        return np.array([1 - each.below(thresholds) / (each.count or 1) for each in (self.noes, self.yeses)])

    def roc(self) -> Matrix:
        """`rates` from the highest threshold to the lowest."""
        both = (self.noes.probabilities, self.yeses.probabilities)
        some = [each[spread_over(len(each), _CURVE_POINTS)] for each in both]
        return self.rates(np.append(np.inf, np.unique(np.concatenate(some))[::-1]))

    def calibration(self) -> Matrix:
        """For groups of cases that are alike: the mean probability, the share of yes, and its standard error."""
        count = self.noes.count + self.yeses.count
        step = 1 + count // _MOST_SUMMED if self.noes.running is None else count / _MOST_SUMMED
        probabilities = np.sort(np.concatenate([self.noes.evenly(step), self.yeses.evenly(step)]))
        groups = min(_MOST_GROUPS, max(2, int(count // _FEWEST_IN_A_GROUP)))
        edges = np.unique(probabilities[np.arange(groups) * len(probabilities) // groups])
        starts = probabilities.searchsorted(edges)
        mean = np.add.reduceat(probabilities, starts) / np.diff(starts, append=len(probabilities))
        noes, yeses = self.noes.between(edges[1:]), self.yeses.between(edges[1:])
        return np.array([mean, yeses / (noes + yeses), np.sqrt(mean * (1 - mean) / (noes + yeses))])
