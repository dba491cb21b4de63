"""The stated limits. Input past one is refused before the work starts."""

from .errors import InputError
from .i18n import _

FILE_BYTES = 1_000_000_000
CELLS = 100_000_000
COLUMNS = 16_384
FEATURES = 500
TERMS = 1000
TERM_PARTS = 120
SEARCHED_COLUMNS = 500
DEGREE = 12
EPOCHS = 5_000_000
HISTORY_BYTES = 200_000_000
UNDO_BYTES = 300_000_000


def check_bytes(size: int) -> None:
    if size > FILE_BYTES:
        raise InputError(
            _("The file holds {size:,.0f} MB and the limit is {limit:,.0f} MB. Keep fewer rows or columns.").format(
                size=size / 1e6, limit=FILE_BYTES / 1e6
            )
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > COLUMNS:
        raise InputError(_("The table has more than {limit:,} columns. Keep fewer columns.").format(limit=COLUMNS))
    if rows * columns > CELLS:
        raise InputError(_("The table has more than {limit:,} cells. Keep fewer rows or columns.").format(limit=CELLS))


def check_features(count: int, limit: int = FEATURES) -> None:
    if count > limit:
        message = _("There are {count} features, counting powers and categories, and the limit is {limit}. Use fewer.")
        raise InputError(message.format(count=count, limit=limit))


def check_terms(count: int) -> None:
    if count > TERMS:
        raise InputError(_("A table can have at most {limit:,} terms. Delete some.").format(limit=TERMS))
