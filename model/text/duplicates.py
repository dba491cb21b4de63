"""The sentences that report copied rows, and how the results allow for them."""

from ..i18n import _, sentences
from ..results.covariance import why_no_covariance
from ..training.problem import Problem


def describe_duplicates(problem: Problem) -> list[str]:
    """Return a note on the copies among the training rows, or no note if there are none."""
    if (duplicates := problem.duplicates) is None:
        return []
    finding = _("{copy_count:,} of the {row_count:,} rows duplicate other rows, far more than chance would give.")
    consequence = _("So the copies of a row share a validation fold.")
    if problem.standard_errors == "clustered" and not why_no_covariance(problem):
        consequence = _("So the copies of a row share a validation fold, and count once in the standard errors.")
    return [
        sentences([finding.format(copy_count=problem.rows - duplicates.count, row_count=problem.rows), consequence])
    ]
