"""Whether the feature of a dose–response curve holds doses or their logarithms."""

import math
import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from ...arrays import Vector
from ...i18n import N_
from .expression import Call, Node, call
from .learned import Variable
from .operators import LOGARITHMS


@dataclass(frozen=True)
class DoseScale:
    """The feature is `sign` × log(dose) to the given `base`, or the dose itself if `base` is None."""

    name: str
    title: str
    """Untranslated."""
    base: float | None = None
    sign: int = 1
    prefix: str = ""
    """Names a constant on this scale, as in "log10 EC50" or "pEC50"."""

    def build_dose_expression(self, feature: Node) -> Node:
        """Return the dose as an expression in `feature`."""
        if self.base is None:
            return feature
        if self.sign > 0 and isinstance(feature, Call) and LOGARITHMS.get(feature.name) == self.base:
            return feature.arguments[0]
        exponent = feature if self.sign > 0 else call("negative", feature)
        return call("exp", exponent) if self.base == math.e else call("^", self.base, exponent)

    def compute_doses(self, values: Vector) -> Vector:
        """Return the dose for each of the feature's `values`, or infinity where it overflows."""
        with np.errstate(over="ignore"):
            return values if self.base is None else np.power(self.base, self.sign * values)


LINEAR = DoseScale("linear", N_("dose"))
_LOG10 = DoseScale("log10", N_("log10(dose)"), 10.0, prefix="log10 ")
_LN = DoseScale("ln", N_("ln(dose)"), math.e, prefix="ln ")
_LOG2 = DoseScale("log2", N_("log2(dose)"), 2.0, prefix="log2 ")
_NEGATIVE_LOG10 = DoseScale("p", N_("−log10(dose)"), 10.0, sign=-1, prefix="p")
DOSE_SCALES = {scale.name: scale for scale in (LINEAR, _LOG10, _LN, _LOG2, _NEGATIVE_LOG10)}

_WORD_START = r"(?<![a-z])"
_WORD_END = r"(?:(?![a-z])|(?=dos[ei]|conc|[cdmx](?![a-z])))"
"""A word boundary, or a dose name with no separator, as in "logdose" and "lgc". It excludes "login" and "logit"."""
_BASE_PREFIX = r"log(?:arithm)?[ _.(]*(?:base[ _]?)?"
_MINUS = rf"(?:(?<![^\s(\[])[-−–]|{_WORD_START}(?:neg(?:ative)?|minus)[ _.-]?)"
_HEADER_PATTERNS = {
    _NEGATIVE_LOG10: rf"{_MINUS}(?:log|lg){_WORD_END}|负.*对数",
    _LOG2: rf"{_WORD_START}{_BASE_PREFIX}2(?![0-9])|以2为底",
    _LN: rf"{_WORD_START}(?:ln|log_?e|natural[ _]log(?:arithm)?){_WORD_END}|自然[对對][数數]",
    _LOG10: rf"{_WORD_START}(?:{_BASE_PREFIX}10(?![0-9])|lg{_WORD_END})|常用[对對][数數]|以10为底",
}
"""Matched against the lower-case header, in this order."""
_UNSPECIFIED_BASE = re.compile(rf"{_WORD_START}log(?:ged|arithm(?:ic|us|e)?)?{_WORD_END}|[对對][数數]|対数")
_LOG_AS_NOUN = re.compile(r"log[ _](?:length|diam(?:eter)?|girth|volume|count|entries|lines|files?|number|no|id)\b")
"""Timber and log files."""
_P_NOTATION = re.compile(
    r"(?<![A-Za-z(\[/])p(?:O?H|Ca|Mg|Na|Cl|Ag|Zn|Cu|[CX]|K[abdi]?|[EI]C50|Dose|Conc|\[.+\])(?![A-Za-z])"
)
"""Case-sensitive and limited to known symbols, because pO2 is a pressure, and pM and "(pC)" are units."""

_MAX_DECADES = 24
"""Doses lie between 10⁻²⁴ and 10²⁴ in any usual unit."""
_MAX_RANGE_DECADES = 15
_MIN_SERIAL_DILUTION_RATIO = 15
_MAX_SERIAL_DILUTION_MEDIAN = 0.22
"""The median of a serial dilution lies in this lowest fraction of its range. That of its logarithms is near 0.5."""


def find_named_scale(feature: Node) -> DoseScale | None:
    """Return the logarithmic scale that the feature's function or header names, with base 10 for a bare "log"."""
    if isinstance(feature, Call):
        return {"log": _LN, "log10": _LOG10, "log2": _LOG2}.get(feature.name)
    if not isinstance(feature, Variable):
        return None
    return _match_explicit_base(feature) or (_LOG10 if _has_unspecified_base(feature) else None)


def infer_dose_scale(feature: Node, values: Vector) -> DoseScale:
    """Return a logarithmic scale if the feature's name and its `values` both indicate one, and otherwise `LINEAR`."""
    scale = find_named_scale(feature)
    if scale is None or not isinstance(feature, Variable):
        return scale or LINEAR
    distinct = np.unique(values)
    if _match_explicit_base(feature) is None and _has_round_doses(distinct, _LN):
        scale = _LOG10 if _has_round_doses(distinct, _LOG10) else _LN
    return scale if _are_plausible_logarithms(distinct, scale) else LINEAR


def _normalize_header(variable: Variable) -> str:
    """Return the header in lower case, with subscripts as digits and camelCase split into words."""
    header = unicodedata.normalize("NFKC", variable.label.written)
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", header).lower()


def _match_explicit_base(variable: Variable) -> DoseScale | None:
    header = _normalize_header(variable)
    if _P_NOTATION.search(variable.label.written):
        return _NEGATIVE_LOG10
    return next((scale for scale, pattern in _HEADER_PATTERNS.items() if re.search(pattern, header)), None)


def _has_unspecified_base(variable: Variable) -> bool:
    header = _normalize_header(variable)
    return bool(_UNSPECIFIED_BASE.search(header)) and not _LOG_AS_NOUN.search(header)


def _are_plausible_logarithms(distinct: Vector, scale: DoseScale) -> bool:
    """Return whether the ascending values give doses of a realistic size, and are not a serial dilution themselves."""
    assert scale.base
    decades = distinct * math.log10(scale.base)
    if np.abs(decades).max() > _MAX_DECADES or np.ptp(decades) > _MAX_RANGE_DECADES:
        return False
    positive = distinct[distinct > 0]
    if distinct[0] < 0 or len(positive) == 0 or positive[-1] < _MIN_SERIAL_DILUTION_RATIO * positive[0]:
        return True
    return bool(np.median(distinct) - distinct[0] > _MAX_SERIAL_DILUTION_MEDIAN * np.ptp(distinct))


def _has_round_doses(distinct: Vector, scale: DoseScale) -> bool:
    """Return whether every value is the logarithm of a dose with two significant digits, to the decimals written."""
    assert scale.base
    decimals = next((count for count in range(6) if np.allclose(distinct, distinct.round(count), 0, 1e-9)), 6)
    if decimals < 2 or np.abs(distinct).max() > _MAX_DECADES:
        return False
    doses = scale.compute_doses(distinct)
    last_digit = 10 ** (np.floor(np.log10(doses)) - 1)
    errors = np.log(np.round(doses / last_digit) * last_digit / doses) / math.log(scale.base)
    return bool(np.abs(errors).max() <= 0.51 * 10.0**-decimals)
