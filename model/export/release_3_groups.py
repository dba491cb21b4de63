"""How release 3.0.0 detected a column of groups. Its files do not record the result, so none of this may change."""

import re

import numpy as np
import polars as pl

from ..arrays import Indices, Vector, sampled
from ..data.columns import ParsedTable
from ..data.field import Field
from ..data.groups import stand_together
from ..data.leaks import cuts_into_bands
from ..data.names import in_words
from ..data.roles import ROW_NUMBER
from ..data.table import Kind, Role
from ..training.groups import columns_of_categories
from ..training.intraclass import compute_intraclass_correlation
from ..training.problem import Problem

_GROUP_NAME = re.compile(
    r"(?<![a-z])(id|code|subj(ect)?|patient|participant|person|individual|student|pupil|child|teacher|rater|judge"
    r"|school|class(room)?|family|household|mother|firm|company|store|shop|branch|customer|client|user|team|hospital"
    r"|clinic|cent(er|re)|site|station|plot|block|batch|run|lab|plate|machine|device|sensor|cluster|group|country|state"
    r"|province|county|city|district|village|animal|rat|mouse|chick|pig|cow|dog|litter|plant|tree|seed)(id|no)?$"
    r"|编号|代码|学号|工号|受试者|患者|学生|学校|班级|家庭|公司|企业|门店|客户|医院|批次|省份|城市|组别"
)
_TIME_NAME = re.compile(
    r"(?<![a-z])(t|time|year|yr|quarter|month|mnth|week|day|hour|hr|period|wave|age)s?(?![a-z])|[年月周天时期]"
)
_SAMPLE_SIZE = 20_000
_MIN_GROUP_COUNT, _MIN_GROUP_COUNT_WITH_EVIDENCE = 20, 10
_MIN_CORRELATION, _MIN_Z_SCORE, _MIN_DESIGN_EFFECT = 0.05, 3.3, 1.25
_MIN_DENSITY = 0.8


def detect_group_column(parsed: ParsedTable, problem: Problem) -> Field | None:
    """Return the column whose groups have the largest design effect on the errors of `problem`, if any has one."""
    dataset = problem.dataset
    rows = sampled(dataset.training, _SAMPLE_SIZE)
    errors, y, categorical_columns = problem.compute_errors(rows), dataset.y[rows], columns_of_categories(dataset)
    design_effects = {}
    for field in parsed.fields:
        is_candidate = field.role is not Role.TARGET and field.index not in categorical_columns
        if is_candidate and (correlation := _measure_correlation(parsed, field, rows, errors, y)):
            sizes = np.bincount(_encode_groups(parsed, field, dataset.training))
            design_effects[field] = 1 + (float(sizes @ sizes) / problem.rows - 1) * correlation
    best = max(design_effects, key=design_effects.__getitem__, default=None)
    return best if best and design_effects[best] > _MIN_DESIGN_EFFECT else None


def _measure_correlation(parsed: ParsedTable, field: Field, rows: Indices, errors: Vector, y: Vector) -> float:
    """Return the intraclass correlation of `errors`, or 0 if `field` does not label groups."""
    is_numeric, is_named = field.contents.kind is Kind.NUMBER, bool(_GROUP_NAME.search(in_words(field.name)))
    is_text = field.contents.kind in (Kind.CATEGORY, Kind.TEXT)
    if not (is_text or (is_numeric and _are_numeric_labels(field, rows, is_named))):
        return 0
    codes = _encode_groups(parsed, field, rows)
    sizes, is_contiguous = np.bincount(codes), stand_together(codes)
    group_count = min(int(np.count_nonzero(sizes > 1)), 1.5 * len(codes) ** 2 / float(sizes @ sizes))
    if group_count < (_MIN_GROUP_COUNT_WITH_EVIDENCE if is_named or is_contiguous else _MIN_GROUP_COUNT):
        return 0
    intraclass = compute_intraclass_correlation(codes, errors)
    if intraclass.correlation <= _MIN_CORRELATION or intraclass.z_score < _MIN_Z_SCORE:
        return 0
    if not (is_named and (field.why_ignored == ROW_NUMBER or is_contiguous)):
        is_smooth = is_numeric and not (_is_rough(codes, errors) and _is_rough(codes, y))
        if is_smooth or cuts_into_bands(field, codes + 0.0, y):
            return 0
    return intraclass.correlation


def _are_numeric_labels(field: Field, rows: Indices, is_named: bool) -> bool:
    values = field.contents.values[rows]
    values = values[~np.isnan(values)]
    if field.unit or _TIME_NAME.search(in_words(field.name)) or not len(values) or np.any(values % 1):
        return False
    distinct, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    is_dense = distinct[0] >= 1 and len(distinct) > _MIN_DENSITY * np.ptp(distinct)
    return bool(is_named or (is_dense and (counts.min() >= _MIN_DENSITY * counts.max() or stand_together(codes))))


def _encode_groups(parsed: ParsedTable, field: Field, rows: Indices) -> Indices:
    """Return each row's group, from 0 in the order of the values. Each missing value is a group of its own."""
    if field.contents.kind is Kind.TEXT:
        cells = parsed.table.columns[field.index].cells.gather(rows)
        values = cells.str.strip_chars().str.to_lowercase().replace("", None)
    else:
        values = pl.Series(field.contents.values[rows]).fill_nan(None)
    codes: Indices = values.rank("dense").fill_null(0).to_numpy().astype(np.intp) - 1
    missing = np.flatnonzero(codes < 0)
    codes[missing] = codes.max() + 1 + np.arange(len(missing))
    return codes


def _is_rough(codes: Indices, values: Vector) -> bool:
    means = np.bincount(codes, values) / np.bincount(codes)
    return bool(np.mean(np.diff(means) ** 2) > means.var())
