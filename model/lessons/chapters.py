"""How the course is divided. The menu is made from this, since reading the lessons would slow the start."""

from ..i18n import N_

CHAPTERS = {
    N_("How a line learns"): range(1, 5),
    N_("Gradient descent"): range(5, 8),
    N_("Several features, and the formula"): range(8, 12),
    N_("Curves and terms"): range(12, 14),
    N_("Faster descent"): range(14, 16),
    N_("Doing well on new rows"): range(16, 21),
    N_("Classification"): range(21, 26),
}
