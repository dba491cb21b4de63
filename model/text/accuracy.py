"""How often a yes or a no is predicted rightly, in a sentence that a rare answer cannot flatter."""

from ..arrays import Matrix
from ..data.terms.features import Target
from ..i18n import _, sentences, shortened

_RARE = 0.2
"""With a smaller share of the rows, the rarer answer is spoken of by itself."""


def class_names(target: Target, most: int = 24) -> tuple[str, str]:
    """What to call the no and the yes."""
    no, yes = (_("no"), _("yes")) if target.classes == ("0", "1") else target.classes
    return shortened(no, most), shortened(yes, most)


def how_often_right(target: Target, verdicts: Matrix, on_later_rows: bool) -> str:
    """`verdicts` is as in `CrossValidation`."""
    shares = verdicts.sum(axis=1)
    names = [name if name in ("no", "yes") else f"“{name}”" for name in class_names(target)]
    usual, rare = (0, 1) if shares[0] >= shares[1] else (1, 0)
    among = 100 if shares[rare] >= 0.02 else 1000 if shares[rare] >= 0.002 else 100_000
    text = _("Right for {right:,} of {among:,} new rows; always saying {usual} would be right for {always:,}.")
    if on_later_rows:
        text = _("Right for {right:,} of {among:,} later rows; always saying {usual} would be right for {always:,}.")
    right, always = (round(among * float(share)) for share in (verdicts.trace(), shares[usual]))
    said = [text.format(right=right, among=among, usual=names[usual], always=always)]
    if 0 < shares[rare] < _RARE:
        found, called = verdicts[rare, rare], verdicts[:, rare].sum()
        text = _("Of 100 rows that are {rare} it finds {found}, and of 100 that it calls so, {true} are.")
        if not called:
            text = _("It never finds {rare} the likelier answer, so go by its probabilities.")
        figures = {"found": round(100 * found / shares[rare]), "true": round(100 * found / (called or 1))}
        said.append(text.format(rare=names[rare], **figures))
    return sentences(said)
