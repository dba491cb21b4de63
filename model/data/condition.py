"""Training on the rows that meet a condition, such as year>=2010 or region=north."""

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Indices
from ..errors import InputError
from ..i18n import _
from .terms.checking import check_kinds
from .terms.expression import Node
from .terms.kinds import Yield, yield_of
from .terms.learned import Evaluation
from .terms.learning import Learner
from .terms.writing import write_term

if TYPE_CHECKING:
    from .columns import ParsedTable


def rows_that_fail(condition: Node, parsed: ParsedTable) -> Indices:
    """Those in play for which it is false, or has no value."""
    check_kinds(condition, parsed)
    name, rows = write_term(condition, parsed), np.flatnonzero(parsed.rows_in_play())
    values = np.full(len(rows), np.inf)
    if yield_of(condition, parsed.kind_of) is Yield.NUMBERS:
        learner = Learner(parsed, rows)
        values = np.nan_to_num(Evaluation(learner.sources, rows).of(learner.number(condition)))
    if not np.isin(values, (0, 1)).all():
        raise InputError(_("{name} is no condition. Write one such as year>=2010 or region=north.").format(name=name))
    if not values.any():
        raise InputError(_("No row meets the condition {name}.").format(name=name))
    return np.asarray(rows[values == 0])
