"""Notes on clusters: blank labels, and too few clusters for reliable standard errors."""

from ..i18n import _, ngettext
from ..training.groups import Groups

_MIN_CLUSTER_COUNT = 30
"""With fewer equal clusters, a t test at the 5% level rejects a true hypothesis noticeably more often than that."""
_MIN_EFFECTIVE_CLUSTER_COUNT = 15
"""The same holds for many clusters of which a few have most of the rows."""


def warn_of_few_clusters(cluster_count: int, effective_cluster_count: float) -> list[str]:
    """Return a warning if the clusters are too few, or too unequal in size, for reliable standard errors.

    Both counts are 0 where the standard errors are not clustered.
    """
    if 0 < cluster_count < _MIN_CLUSTER_COUNT:
        text = _("Too few clusters ({count:,} < {minimum}): standard errors and p-values may be too small.")
    elif 0 < effective_cluster_count < _MIN_EFFECTIVE_CLUSTER_COUNT:
        text = _(
            "The {count:,} clusters are so unequal in size that they count as about {effective:.0f}, "
            "so standard errors and p-values may be too small."
        )
    else:
        return []
    return [text.format(count=cluster_count, minimum=_MIN_CLUSTER_COUNT, effective=effective_cluster_count)]


def describe_blank_labels(groups: Groups) -> list[str]:
    """Return a sentence on how the group column's blank cells were treated, if any of their rows are in the fit."""
    if groups.column.label_source_rows is not None:
        text = _("Blank cells in {name} are read as merged cells: each row belongs to the group above it.")
        return [text.format(name=groups.name)]
    count = groups.unlabelled_row_count
    text = ngettext(
        "{count:,} row has no {name} and counts as one more group. To exclude it, name {name} as the groups.",
        "{count:,} rows have no {name} and count together as one group. To exclude them, name {name} as the groups.",
        count,
    )
    return [text.format(count=count, name=groups.name)] if count else []
