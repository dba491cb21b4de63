"""The data table on screen."""
