"""Whether the point or the comma is the decimal mark. Alone, a cell such as 1,250 could have either."""

import polars as pl

_GROUPED = r"[0-9]*|[1-9][0-9]{0,2}(?:[G' ][0-9]{3})+|[1-9][0-9]?(?:G[0-9]{2})+G[0-9]{3}"
VALID = {
    mark: rf"^(?:{_GROUPED.replace('G', group)})(?:[{mark}][0-9]*)?(?:[eE][+-]?[0-9]+)?$"
    for mark, group in ((".", ","), (",", r"\."))
}
AMBIGUOUS = r"^[1-9][0-9]{0,2}[.,][0-9]{3}$"
_OTHER = {".": ",", ",": "."}
_AMONG_MANY = 30
"""Of decimals with three places, one in ten loses a last zero. Far fewer than that are slips."""


class _Vote:
    """Of the cells that make sense with only one of the marks."""

    def __init__(self, digits: pl.Series) -> None:
        point, comma = (digits.str.contains(VALID[mark]) for mark in ".,")
        self.counts = {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}
        self.mark: str | None = None
        self.is_a_slip = self.may_be_a_slip = False
        if self.counts["."] != self.counts[","]:
            self.mark = max(self.counts, key=self.counts.__getitem__)
            deciding = digits.filter(point != comma)
            # 0,125 and 1.234,5 fit the other cells only as decimals, where 1,22 may be 1,220 mistyped.
            if not deciding.str.contains(rf"[{self.mark}][0-9]{{3}}$|[.,].*[.,]").any():
                ambiguous = int(digits.str.contains(AMBIGUOUS).sum())
                self.is_a_slip = ambiguous >= _AMONG_MANY * len(deciding)
                self.may_be_a_slip = self.is_a_slip or (len(deciding) == 1 and ambiguous > 1)


def table_mark(digits: pl.Series, separator: str, expected: str | None) -> str | None:
    """For the columns whose own cells do not settle it. None if it could be either."""
    digits = digits.filter(digits.str.contains("|".join(VALID.values())))
    vote = _Vote(digits)
    if vote.mark and not vote.is_a_slip:
        # A comma is the likelier mark only between semicolons. Elsewhere one cell is too little to go by.
        return None if vote.may_be_a_slip and vote.mark == "," and separator != ";" and not expected else vote.mark
    if expected == "," and separator == "," and digits.str.contains("[.,]").any():
        return None
    # Semicolons are what a spreadsheet writes where the point is a thousands mark.
    is_open = separator != "," and digits.str.contains("[.,]" if separator == ";" else ",").any()
    return expected or (None if is_open else ".")


def column_mark(digits: pl.Series, usual: str | None) -> str | None:
    """One odd cell never changes how the others are read."""
    vote = _Vote(digits)
    return usual if vote.mark is None or vote.may_be_a_slip else vote.mark


def as_numbers(digits: pl.Series, decimal: str, is_told: bool) -> pl.Series:
    """A cell that makes sense only with the other mark is read with it, unless that mark also groups thousands."""
    other = _OTHER[decimal]

    def read(mark: str) -> pl.Expr:
        plain = pl.first().str.replace_many(["'", " ", _OTHER[mark], mark], ["", "", "", "."])
        return pl.when(pl.first().str.contains(VALID[mark])).then(plain.cast(pl.Float64, strict=False))

    grouped = (digits.str.contains(AMBIGUOUS) & digits.str.contains(other, literal=True)).fill_null(False)
    if not is_told and not grouped.any():
        return digits.to_frame().select(pl.coalesce(read(decimal), read(other))).to_series()
    numbers = digits.to_frame().select(read(decimal)).to_series()
    if not is_told:
        counts = _Vote(digits).counts
        if counts[decimal] and 5 * counts[other] > int(grouped.sum()):
            return numbers.set(grouped, None)  # Among 2,5 and 3.5, nothing says what 1.125 is.
    return numbers
