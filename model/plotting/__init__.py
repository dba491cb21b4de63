"""One file a plot, in plain matplotlib, shared by the window, the image exports and the report."""
