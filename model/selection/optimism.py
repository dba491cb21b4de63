"""How well a searched formula will predict, by nested cross-validation.

Cross-validating the chosen terms flatters them, since the same rows chose them. So the whole search is run again in
each fold, and predicts the rows that it has not seen.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Vector
from ..progress import Progress
from .folds import FOLDS, Fold
from .sample import Sample
from .scales import NEGLIGIBLE, Finding, Search

_CLEAR_LEAD = 40
"""A link that wins by this much on all the rows would win in every fold, so the other is not searched again."""


def errors_and_optimism(
    search: Search, findings: list[Finding], sample: Sample, progress: Progress
) -> tuple[Vector, Vector]:
    """For each number of the best finding's terms, from none: its error on new rows, and the optimism within that."""
    best = findings[0]
    search = replace(search, links=[each.link for each in findings if each.score < best.score + _CLEAR_LEAD])
    if sample.is_series:
        apparent = _refitted_errors(search, best, sample.folds)
    else:
        apparent = search.errors(best.left_out[:, sample.is_random], np.flatnonzero(sample.is_random))
    nested = _nested_errors(search, len(best.path.terms), sample, progress)
    if search.loss.link.gives_probability:  # A log loss can be all but 0, so a ratio of two would be wild.
        rise = np.maximum(0, nested - apparent)
        return apparent + rise, np.exp(rise)
    optimism = np.maximum(1, nested / np.maximum(apparent, NEGLIGIBLE * sample.y.std()))
    return apparent * optimism, optimism


def _nested_errors(search: Search, most_terms: int, sample: Sample, progress: Progress) -> Vector:
    """The error by number of terms, with the terms and the link chosen anew in each fold."""
    predicted, tested = [], [test[sample.is_random[test]] for _training, test in sample.folds]
    for done, (training, _test) in enumerate(sample.folds):
        found = search.run(training, at_step(progress, done + 1))[0]
        sizes = np.minimum(np.arange(most_terms + 1), len(found.path.terms))  # A fold may find fewer terms.
        predicted.append(found.predicted[np.ix_(sizes, tested[done])])
    return search.errors(np.hstack(predicted), np.concatenate(tested))


def _refitted_errors(search: Search, found: Finding, folds: list[Fold]) -> Vector:
    """The error by number of terms, with only the coefficients fitted anew in each fold."""
    predicted = [search.refit(found, training).predicted[:, test] for training, test in folds]
    return search.errors(np.hstack(predicted), np.concatenate([test for _training, test in folds]))


def at_step(progress: Progress, done: int) -> Progress:
    """Reports that so many searches are over, out of one on all the rows and one in each fold."""
    return lambda _part: progress(done / (FOLDS + 1))
