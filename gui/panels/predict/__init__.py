"""The Predict tab: one row, a forecast, or a curve read backwards."""
