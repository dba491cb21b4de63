"""How hard the tests try. CI sets GRADIENT_LAB_THOROUGH; without it they make the same assertions on fewer cases."""

import os

IS_THOROUGH = bool(os.environ.get("GRADIENT_LAB_THOROUGH"))


def cases(most):
    """How many random cases to try."""
    return most if IS_THOROUGH else most // 4
