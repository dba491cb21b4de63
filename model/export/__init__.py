"""Results as files for other programs, and the experiment file."""
