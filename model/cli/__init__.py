"""The commands `fit` and `marks`."""

RESULT, DIVERGED, REFUSED = 0, 1, 2
"""Exit statuses."""
