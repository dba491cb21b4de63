"""`gradient-lab marks FOLDER`: a class's marks, with no window."""

import argparse
import sys
from pathlib import Path

from ..errors import InputError
from ..files import free_name
from ..i18n import LANGUAGES, _, set_language, terminal_language
from ..lessons.marks import Marks
from ..lessons.marks_workbook import write_marks
from ..progress import Progress, unwatched
from . import REFUSED


def suggested_name(folder: Path) -> Path:
    """Beside the folder, so that it is not taken for a student's file the next time."""
    folder = folder.resolve()
    return free_name(folder.parent / _("{folder}-marks.xlsx").format(folder=folder.name))


def mark(folder: Path, path: Path, progress: Progress = unwatched) -> list[str]:
    """Write the workbook, and return what to tell the teacher."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(_("The name of the marks must end in .xlsx."))
    found = Marks.of(folder, progress)
    write_marks(found, path)
    said = _("Saved {file}. Students: {students}. Files to check: {files}.")
    summary = said.format(file=path, students=len(found.students), files=len(found.set_aside))
    return [summary, *(f"{name}: {why}" for name, why in found.set_aside)]


def marks(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("gradient-lab marks", description="Make a workbook of marks from students' PDFs.")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--output", type=Path, metavar="FILE.xlsx", help="default: beside the folder")
    parser.add_argument("--language", choices=LANGUAGES)
    flags = parser.parse_args(arguments)
    set_language(flags.language or terminal_language())
    try:
        print(*mark(flags.folder, flags.output or suggested_name(flags.folder)), sep="\n")
    except InputError as refusal:
        print(refusal, file=sys.stderr)
        return REFUSED
    return 0
