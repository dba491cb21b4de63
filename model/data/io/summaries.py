"""The statistics that people type under a table: what each is called, and whether a row's numbers are that."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...arrays import Indices, Vector

_LONGEST_LABEL = 30
PUBLISHED_ROUNDING = 1e-3
"""The parts of a published total are rounded one by one, so they add up to it only this nearly."""


@dataclass(frozen=True)
class Statistic:
    names: str
    """A pattern that both Python and polars can read."""
    of: Callable[[Vector], tuple[float, ...]]
    """Its value in each of the usual ways of working it out."""

    def chance_of_match(self, value: float, precision: float, others: Vector) -> float | None:
        """How likely an ordinary value is to come this near to the statistic of `others`; None if it is not near.

        `precision` is the worth of the value's last digit.
        """
        tolerance = max(precision / 2, 1e-9 * abs(value))
        if self is SUM:
            tolerance = max(tolerance, PUBLISHED_ROUNDING * abs(value))
        with np.errstate(all="ignore"):
            if len(others) < 2 or not any(abs(value - expected) <= tolerance * 1.001 for expected in self.of(others)):
                return None
            spread = float(np.ptp(np.append(others, value)))
        return min(1.0, 2 * tolerance / spread) if spread else 1.0


def _named(words: str, chinese: str, of: Callable[[Vector], tuple[float, ...]]) -> Statistic:
    return Statistic(rf"(?i)\b(?:{words})\b|{chinese}", of)


SUM = _named(
    r"(?:sub-?)?total[se]?|sum|summe|suma|somme|gesamt|insgesamt|итого|всего|overall|^all\W*$|^[σ∑]\W*$",
    r"[合总總小共累][ 　]*[计計]|总和|汇总|求和|^∑|^全[ 　]*[国國省市部体]",
    lambda values: (values.sum(),),
)
MEAN = _named("average|avg|mean|mittelwert|moyenne", "平均|均值", lambda values: (values.mean(),))
DEVIATION = _named(
    r"sd|s\.d|std|stdev|stddev|deviation", "标准偏?差", lambda values: (values.std(ddof=1), values.std())
)
MINIMUM = _named("minimum|min", "最[小低]", lambda values: (values.min(),))
MAXIMUM = _named("maximum|max", "最[大高]", lambda values: (values.max(),))
COUNT = _named(r"count|^n\W*$", "计数|个数|样本量", lambda values: (len(values),))
STATISTICS = (
    SUM,
    MEAN,
    DEVIATION,
    _named("variance|var", "方差", lambda values: (values.var(ddof=1), values.var())),
    _named("se|sem|standard error", "标准误", lambda values: (values.std(ddof=1) / len(values) ** 0.5,)),
    _named("median", "中位数", lambda values: (float(np.median(values)),)),
    MINIMUM,
    MAXIMUM,
    _named("range", "极差", lambda values: (float(np.ptp(values)),)),
    COUNT,
)
_OF_SCORES = r"( (score|mark|grade|value|result)s?)?\W*$"
_EVERYDAY_NAMES = {
    MAXIMUM: rf"\b(highest|largest|greatest)\b|^(high|top|best|worst){_OF_SCORES}",
    MINIMUM: rf"\b(lowest|smallest)\b|^(low|bottom|best|worst){_OF_SCORES}",
    COUNT: r"^(number|no\.|#) of\b|人[数數]",
}
"""As often the name of a dose, a class of income or a variable. The best time is the lowest."""
FULL_MARKS = re.compile(
    r"((total|max\.?|maximum) )?((points|pts|marks|score) (possible|available)|possible( points| marks| score)?)\W*"
    r"|((max\.?|maximum|full|perfect) (point|pt|mark|score)s?|(marked )?out of|[满滿]分值?|分值)\W*",
    re.IGNORECASE,
)
UNCHECKED = re.compile(
    r"\b(rsd|cv|c\.v|mode|iqr|quartile|percentile|skew(ness)?|kurtosis|pass(ed|es|ing)?|fail(ed|s|ing)?)\b"
    r"|众数|变异系数|分位数|偏度|峰度|及格|合格|优秀",
    re.IGNORECASE,
)
"""Statistics that are not worked out here, so that only their place in a list of others confirms them."""
RESULT = re.compile(
    r"^(slope|intercept|correlation|r[ -]?squared?|r\^?[2²])\W*$|斜率|截距|相关系数|决定系数", re.IGNORECASE
)
"""A figure about the table as a whole, which no column can confirm."""
REGRESSION_OUTPUT = re.compile(
    r"(summary|residual|probability) output|regression statistics|anova|significance f|t stat|multiple r"
    r"|回归统计|方差分析|迴歸統計|摘要輸出|殘差輸出|機率輸出",
    re.IGNORECASE,
)
NEVER_A_NAME = re.compile(
    r"((sub-?|grand )total|mean|[合总總小][ 　]*[计計]|全[ 　]*[国國省市]|平均[值分数]?|均值)\W*", re.IGNORECASE
)
"""Unlike Total, Average or SD, these are never what a company, a grade or a state is called."""


def statistics_named(label: str) -> list[Statistic]:
    if len(label) >= _LONGEST_LABEL:
        return []
    return [statistic for statistic in STATISTICS if re.search(statistic.names, label.strip())]


def statistics_suggested(label: str) -> list[Statistic]:
    """Those that an everyday word, such as Highest, may stand for."""
    return [statistic for statistic, names in _EVERYDAY_NAMES.items() if re.search(names, label, re.IGNORECASE)]


def hints_at_a_summary(label: str) -> bool:
    """Whether the label could name a summary, though it could as well name a row of data."""
    is_hinted = statistics_suggested(label) or FULL_MARKS.fullmatch(label) or UNCHECKED.search(label)
    return len(label) < _LONGEST_LABEL and bool(is_hinted)


def names_a_summary(label: str) -> bool:
    return bool(statistics_named(label) or RESULT.search(label.strip()))


def names_a_result(label: str) -> bool:
    return names_a_summary(label) or bool(REGRESSION_OUTPUT.fullmatch(label))


def is_only_that_name(label: str) -> bool:
    """Whether the label is a statistic's name and no more, unlike Total War or Std 3."""
    bare = label.strip(" 　:：.")
    found = (re.search(statistic.names, bare) for statistic in STATISTICS)
    return bool(NEVER_A_NAME.fullmatch(bare)) or any(name and name[0] == bare.rstrip("分值数") for name in found)


def rows_that_may_be_named(column: pl.Series, only_sums: bool) -> Indices:
    """A quick first search of a whole column for the names of statistics."""
    if str(column.max()) < "A":  # The last cell in the alphabet is quick to find, and settles it for numbers.
        return np.arange(0)
    pattern = "|".join(f"(?:{statistic.names})" for statistic in ((SUM,) if only_sums else STATISTICS))
    spellings = column.unique()
    spellings = spellings.filter(spellings.str.len_chars() < _LONGEST_LABEL)
    named = spellings.filter(spellings.str.strip_chars().str.contains(pattern))
    return column.is_in(named.to_list()).arg_true().to_numpy().astype(np.intp)
