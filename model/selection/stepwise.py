"""Stepwise selection of terms: forward selection, then backward elimination, and again.

A factor is one form of a column, such as x or log x, and a candidate term is a factor or the product of two. Fits are
judged by PRESS, the sum of squared leave-one-out errors. A term pays if its gain, n·log(PRESS before / after), exceeds
its penalty. `pool.py` sets the penalties, `screen.py` picks the few candidates that are worth fitting, and `fit.py`
fits them. A term's directions are what its features add to those already in the fit.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Indices, Matrix, Vector
from ..progress import Progress
from .candidates import Candidate, Factor, Shape, with_lower_terms
from .fit import PERFECT, Fit, NormalEquations, nested_fits
from .pool import PARAMETER_PENALTY, Pool, crowding_by_each
from .screen import DISCOUNT, Screen, hidden_pair

MOST_TERMS = 20
"""A longer formula would not be read."""
_OVERSHOOT = 6
"""Further terms that the forward pass may take, so that the backward pass can swap a worse one for them."""
_TRIALS = 4
"""Of the screen's best factors, and of its best products, this many are fitted exactly."""
_SLACK = 3
"""Beside a plain formula, one term that pays less than this beyond its penalty is likely noise."""
_MOST_FEATURES = 300
"""Each step of elimination inverts a matrix this wide."""
_MOST_MISSES = 3
"""Forward selection ends once this many of the screen's offers have had nothing that pays."""
_CORNER_MARKUP = 5
"""A term that rests on a few rows may fit only their noise, so it must gain this many times its penalty."""
_FURTHER_ROUNDS = 2
"""Dropping terms may let others pay, but each round takes about as long as the first."""
WORTH_A_ROUND = 0.5
"""A round that lowers the score by less has only swapped terms that are alike."""


@dataclass(frozen=True, eq=False)
class Path:
    """Terms from the most to the least needed. Its matrices have a row for each number of them, from none."""

    terms: list[Candidate]
    penalties: Vector
    """Of the first so many together."""
    widths: Indices
    """Their parameters."""
    predicted: Matrix
    """The totals of all the factors' rows."""
    left_out: Matrix
    """That of each of the pool's rows, from the fit without it."""
    size: int
    """The number that pays best."""
    score: float
    """n·log(PRESS) plus the penalties, at that number. Lower is better."""

    @property
    def chosen(self) -> list[Candidate]:
        return self.terms[: self.size]


@dataclass(frozen=True, eq=False)
class _Trial:
    """A candidate that pays, with the lower terms that it brings."""

    terms: list[Candidate]
    directions: Matrix
    net_gain: float


class Stepwise:
    def __init__(self, pool: Pool, y: Vector, kept: Sequence[Factor], progress: Progress) -> None:
        """`y` is for all the factors' rows."""
        self._pool, self._progress = pool, progress
        self._kept: list[Candidate] = [(factor,) for factor in kept]
        own = y[pool.rows]
        self._own, self._mean = own, float(pool.mean(own)[0])
        centred = (own - self._mean) * pool.roots
        self._length = np.linalg.norm(centred) or 1.0
        self._y = centred / self._length

    def search(self) -> Path:
        """The best path that is found. It has a term even if none pays, since a formula needs one."""
        best = self.extended(self._kept)
        for _round in range(_FURTHER_ROUNDS):
            terms = self._select_forwards(best.chosen)
            if set(terms) <= set(best.terms):
                break
            path = self._eliminate_backwards(terms)
            if path.score > best.score - WORTH_A_ROUND:
                break
            best = path
        if (smoother := self._smoothed(best.chosen)) != best.chosen:
            best = min(best, self.extended(smoother), key=lambda path: path.score)
        return best if best.terms else replace(self.path([(self._pool.factors[0],)]), size=0)

    def extended(self, terms: list[Candidate], most_new: int = MOST_TERMS + _OVERSHOOT) -> Path:
        """One round: add terms to these, and then order them all."""
        return self._eliminate_backwards(self._select_forwards(terms, most_new))

    def path(self, terms: list[Candidate]) -> Path:
        """Fits the first 0, 1, 2 … of these terms, and finds how many pay best."""
        pool, count, terms = self._pool, len(self._y), terms[:MOST_TERMS]
        intercept = np.zeros((1, pool.factors[0].values.shape[1]))  # Centred, like every feature.
        features = [intercept, *map(pool.features, terms)]
        widths = np.cumsum([len(each) for each in features])
        predicted, left_out = nested_fits(np.concatenate(features), widths, pool.rows, self._y, pool.roots)
        penalties = pool.penalties_along(terms)
        log_press = np.log(np.vecdot(left_out, left_out) + PERFECT)
        size = best_size(terms, self._rows_that_count(widths[-1]) * log_press + penalties, len(self._kept))
        # Paths of different widths are compared by this, so it takes the same n for all.
        score = count * pool.weight * log_press[size] + penalties[size]
        predicted, left_out = self._mean + self._length * predicted, self._own - self._length * left_out / pool.roots
        return Path(terms, penalties, widths, predicted, left_out, size, score)

    def _rows_that_count(self, features: int) -> float:
        """The n of n·log(error) when fits of up to so many features are compared: less their mean number."""
        return (len(self._y) - features / 2) * self._pool.weight

    def _select_forwards(self, start: list[Candidate], most_new: int = MOST_TERMS + _OVERSHOOT) -> list[Candidate]:
        """Forward selection: adds the best of the screen's candidates, for as long as one pays."""
        pool, terms, fit = self._pool, list(start), self._fit(start)
        screen = Screen(pool, fit)
        for factor in (*(factor for term in terms for factor in term), *hidden_pair(pool, fit)):
            screen.add_parent(factor, fit)
        misses = 0
        while len(terms) < min(MOST_TERMS + _OVERSHOOT, len(start) + most_new) and misses < _MOST_MISSES:
            self._progress(0)
            crowded = pool.crowding_beside(terms)  # The further penalty for another knot in the same column.
            if not (candidates := screen.best(fit, _TRIALS, crowded)):
                break
            trials = []
            for term in candidates:
                if trial := self._trial(term, terms, fit, crowded):
                    trials.append(trial)
                else:
                    screen.bar(term)
            if not trials:
                misses += 1
                continue
            best = max(trials, key=lambda trial: trial.net_gain)
            terms += best.terms
            fit = fit.extended(best.directions)
            screen.take(best.directions)
            for factor in best.terms[-1]:
                screen.add_parent(factor, fit)
        return terms

    def _trial(self, term: Candidate, terms: list[Candidate], fit: Fit, crowded: Vector) -> _Trial | None:
        """Fits a candidate exactly, beside `terms`. None if it does not pay, or leaves under two rows a feature."""
        pool = self._pool
        added = [each for each in with_lower_terms(term) if each not in terms]
        directions = fit.directions(pool.own_features(added)) if added else fit.basis[:0]
        gain = pool.weight * fit.gain(directions)
        penalty = pool.penalty(term) + sum(crowded[pool.positions[factor]] for factor in term)
        pays = gain > penalty * (_CORNER_MARKUP if pool.rests_on_few_rows(term) else DISCOUNT)
        if not pays or len(fit.basis) + len(directions) > min(_MOST_FEATURES, 1 + len(pool.rows) // 2):
            return None
        # Its lower terms may be dropped later, so it is charged midway between its own penalty and that of them all.
        return _Trial(added, directions, gain - (penalty + sum(map(pool.penalty, added))) / 2)

    def _eliminate_backwards(self, terms: list[Candidate]) -> Path:
        """Backward elimination: drops the term that is worth least, again and again. The last dropped come first."""
        if not terms:
            return self.path([])
        pool, x = self._pool, self._pool.own_features(terms)
        places, penalties, start = {}, {}, 0
        for term in terms:
            width = len(pool.features(term))
            places[term] = slice(start, start + width)
            penalties[term] = pool.penalty(term) + PARAMETER_PENALTY * pool.weight * width
            start += width
        equations, count = NormalEquations(x, self._y), self._rows_that_count(len(x))
        left = list(terms)
        dropped: list[Candidate] = []
        while free := self._droppable(left):
            rises, crowded = equations.rises([places[term] for term in free]), crowding_by_each(left)
            worths = [
                count * math.log1p(rise) - penalties[term] - crowded[term]
                for term, rise in zip(free, rises, strict=True)
            ]
            worst = free[int(np.argmin(worths))]
            equations.drop(places[worst])
            left.remove(worst)
            dropped.append(worst)
        return self.path(left + dropped[::-1])

    def _smoothed(self, terms: list[Candidate]) -> list[Candidate]:
        """With one curve in place of a column's several, where that pays. Adding a term at a time may never find it."""
        pool = self._pool
        all_curves = [factor for factor in pool.factors if factor.shape is Shape.CURVE and not factor.base]
        for column in dict.fromkeys(term[0].column for term in terms):
            own = [term for term in self._droppable(terms) if len(term) == 1 and term[0].column == column]
            others = [term for term in terms if term not in own]
            curves = [(each,) for each in all_curves if each.column == column and (each,) not in others]
            if len(own) < 2 or not curves:
                continue
            fit = self._fit(others)
            choices = [own, *([curve] for curve in curves)]
            nets = [
                pool.weight * fit.gain(fit.directions(pool.own_features(choice)), is_wary=False)
                - sum(map(pool.penalty, choice))
                for choice in choices
            ]
            if best := int(np.argmax(nets)):
                terms = others + choices[best]
        return terms

    def _fit(self, terms: list[Candidate]) -> Fit:
        fit = Fit.of_the_mean(self._y, self._pool.roots)
        return fit.extended(fit.directions(self._pool.own_features(terms))) if terms else fit

    def _droppable(self, terms: list[Candidate]) -> list[Candidate]:
        """All but the kept terms, and the categories and common slope that a slope for each category stands beside."""
        products = (term for term in terms if len(term) > 1 and Shape.CATEGORIES in (term[0].shape, term[1].shape))
        needed = {(factor,) for product in products for factor in product} | set(self._kept)
        return [term for term in terms if term not in needed]


def best_size(terms: list[Candidate], scores: Vector, kept: int) -> int:
    """The number of terms with the lowest score, less a last one that barely pays beside plain ones."""
    fewest = min(len(terms), kept)
    size = fewest + int(scores[fewest:].argmin())
    follows_plain = size > fewest and all(len(term) == 1 and term[0].is_simple for term in terms[: size - 1])
    return size - 1 if follows_plain and scores[size - 1] < scores[size] + _SLACK else size
