"""The report. It needs no display to make, and no network to read."""
