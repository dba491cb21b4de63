"""Making an icon for this installation on the desktop and in the applications menu."""

import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from gui.platform.file_types import BUNDLE_INFO, EXPERIMENT_TYPE, MIME_PACKAGE, TABLE_TYPES
from model.errors import InputError
from model.files import cause_of, replacing, write_text
from model.i18n import _
from model.resources import HOME, RESOURCES

if sys.platform == "win32":
    from gui.platform.shell_link import DESKTOP, PROGRAMS, shell_folder, write_link

_ICONS = RESOURCES / "icons"


def create_launchers() -> list[Path]:
    try:
        paths = {"win32": _windows, "darwin": _macos}.get(sys.platform, _freedesktop)(_command())
        for path in paths:
            path.stat()
    except OSError as error:
        raise InputError(_("The icon was not made: {cause}").format(cause=cause_of(error))) from error
    return paths


def _command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable]
    windowed = Path(sys.executable).with_name("pythonw.exe")
    return [str(windowed) if windowed.exists() else sys.executable, str(HOME / "main.py")]


def _freedesktop(command: list[str]) -> list[Path]:
    def quoted(word: str) -> str:
        # The specification escapes twice: once for the argument, once for the value.
        return ('"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"').replace("\\", "\\\\").replace("%", "%%")

    entry = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=Gradient Lab",
        "Name[zh_CN]=梯度实验室",
        "Comment=Regression by gradient descent",
        "Comment[zh_CN]=用梯度下降做回归",
        f"Exec={' '.join(map(quoted, command))} %f",
        f"Icon={_ICONS / 'gradient-lab.png'}",
        "Terminal=false",
        "Categories=Education;Math;",
        f"MimeType={';'.join((EXPERIMENT_TYPE, *TABLE_TYPES))};",
        "StartupWMClass=gradient-lab",
    ]
    paths = [
        folder / "gradient-lab.desktop"
        for folder in (platformdirs.user_data_path() / "applications", platformdirs.user_desktop_path())
    ]
    for path in paths:
        _write_program(path, "\n".join(entry) + "\n")
    _register_experiments()
    return paths


def _register_experiments() -> None:
    package = platformdirs.user_data_path() / "mime" / "packages" / "gradient-lab.xml"
    package.parent.mkdir(parents=True, exist_ok=True)
    write_text(package, MIME_PACKAGE)
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(tool):
            subprocess.run([tool, platformdirs.user_data_path() / folder], capture_output=True)


def _windows(command: list[str]) -> list[Path]:
    paths: list[Path] = []
    if sys.platform == "win32":
        for folder in (DESKTOP, PROGRAMS):
            paths.append(shell_folder(folder) / (_("Gradient Lab") + ".lnk"))
            write_link(paths[-1], command, _ICONS / "gradient-lab.ico")
    return paths


def _macos(command: list[str]) -> list[Path]:
    bundle = Path.home() / "Applications" / "Gradient Lab.app"
    link = platformdirs.user_desktop_path() / "Gradient Lab"
    if getattr(sys, "frozen", False):
        bundle = Path(sys.executable).parents[2]
    else:
        _write_program(bundle / "Contents" / "MacOS" / "launch", f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (bundle / "Contents" / "Resources").mkdir(exist_ok=True)
        with replacing(bundle / "Contents" / "Resources" / "icon.icns") as file:
            file.write((_ICONS / "gradient-lab.icns").read_bytes())
        about = {**BUNDLE_INFO, "CFBundleExecutable": "launch", "CFBundleIconFile": "icon"}
        write_text(bundle / "Contents" / "Info.plist", plistlib.dumps(about).decode())
    if link.is_symlink():  # It may lead to a copy that has gone.
        link.unlink()
    link.symlink_to(bundle)
    return [bundle, link]


def _write_program(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, text)
    path.chmod(0o755)
