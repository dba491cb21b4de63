"""Lessons, which are data: what each step sets up, shows and asks."""
