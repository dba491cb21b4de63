"""What the window shows, and the ways to change it. Only QtCore is used here. Start at `workbench.py`."""
