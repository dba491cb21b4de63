"""Where the program keeps its own files."""

import os
from pathlib import Path

import platformdirs


def own_folder(name: str = "") -> Path:
    """For preferences, the log and unsaved edits. GRADIENT_LAB_HOME moves it, to a memory stick for instance."""
    home = Path(os.environ.get("GRADIENT_LAB_HOME") or platformdirs.user_data_dir("gradient-lab", appauthor=False))
    return home / name


def log_path() -> Path:
    return own_folder("gradient-lab.log")
