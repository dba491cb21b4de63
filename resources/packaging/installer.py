"""Pack the Windows build in dist/ into its installer. It needs NSIS, and runs on any system."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent.parent
LARGEST = 100_000_000


def main() -> int:
    usual_place = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    makensis = shutil.which("makensis") or shutil.which("makensis", path=usual_place)
    if not makensis:
        sys.exit("The installer needs NSIS. Install it, and run resources/packaging/installer.py.")
    version = runpy.run_path(str(PROJECT / "model" / "__init__.py"))["VERSION"]
    setup = PROJECT / "dist" / f"GradientLab-{version}-Setup.exe"
    values = {
        "VERSION": version,
        "SETUP": setup,
        "FILES": PROJECT / "dist" / "gradient-lab" / "*",
        "UNINSTALLER": PROJECT / "build" / "uninstall-gradient-lab.exe",
        "ICON": PROJECT / "resources" / "icons" / "gradient-lab.ico",
    }
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    (PROJECT / "build").mkdir(exist_ok=True)
    for script in ("uninstaller.nsi", "installer.nsi"):
        subprocess.run([makensis, "-V2", "-INPUTCHARSET", "UTF8", *definitions, HERE / script], check=True)
    print(f"{setup}: {setup.stat().st_size / 1e6:.1f} MB")
    return setup.stat().st_size > LARGEST


if __name__ == "__main__":
    sys.exit(main())
