"""The directories of the files that ship with the program."""

from pathlib import Path

HOME = Path(__file__).resolve().parent.parent
RESOURCES = HOME / "resources"
