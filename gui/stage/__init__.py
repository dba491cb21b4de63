"""A few views, large: for a projector, and for the steps of a lesson."""
