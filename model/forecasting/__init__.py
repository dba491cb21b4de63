"""Forecasts of a series: its calendar, its seasons, and its level and trend."""
