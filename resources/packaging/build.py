"""Build the standalone program for this system into dist/, with the licences of all that it bundles."""

import ast
import json
import platform
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from lazy_imports import missing_lazy_imports

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent.parent
DIST, WORK = PROJECT / "dist", PROJECT / "build"
LARGEST = 420_000_000


def bundled() -> list[tuple[str, str, str]]:
    """PyInstaller's own lists of what it took: each entry is a name, a source and a kind."""
    lists = (
        ast.literal_eval((WORK / "gradient-lab" / name).read_text("utf-8"))[-1]
        for name in ("PYZ-00.toc", "COLLECT-00.toc")
    )
    return [entry for entries in lists for entry in entries]


def check_lazy_imports() -> None:
    modules = {*sys.builtin_module_names}
    for name, _source, kind in bundled():
        if kind.startswith("PYMODULE"):
            modules.add(name)
        elif kind == "EXTENSION":
            path = Path(name)
            modules.add(".".join([*path.parent.parts, path.name.partition(".")[0]]))
    if missing := missing_lazy_imports(PROJECT, modules):
        sys.exit(f"The bundle lacks {', '.join(missing)}. Add them to hiddenimports in gradient-lab.spec.")


def copy_licences(folder: Path) -> None:
    sources = {Path(source).resolve() for _name, source, _kind in bundled() if source}
    shutil.copytree(HERE / "licences", folder)
    for own in (PROJECT / "LICENSE", PROJECT / "resources" / "fonts" / "OFL.txt"):
        shutil.copy(own, folder)
    for python in (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)):
        if (python / "LICENSE.txt").exists():
            shutil.copy(python / "LICENSE.txt", folder / "Python.txt")
    copy_conda_licences(folder, sources)
    for package in metadata.distributions():
        files = [Path(str(file.locate())).resolve() for file in package.files or ()]
        if sources.intersection(files):
            own = folder / f"{package.name}-{package.version}"
            own.mkdir()
            for at, file in enumerate(files):
                if file.name.upper().startswith(("LICEN", "COPYING", "NOTICE", "METADATA")) and file.is_file():
                    shutil.copy(file, own / (f"{at}-{file.name}" if (own / file.name).exists() else file.name))
    if shutil.which("dpkg"):
        # Debian lists some libraries under /lib and others under /usr/lib.
        patterns = [f"*/{source.name}" for source in sources if source.is_relative_to("/usr/lib")]
        owners = subprocess.run(["dpkg", "-S", *patterns], capture_output=True, text=True).stdout
        for name in {line.split(":")[0] for line in owners.splitlines()}:
            if (notice := Path("/usr/share/doc", name, "copyright")).exists():
                shutil.copy(notice, folder / f"{name}.txt")


def copy_conda_licences(folder: Path, sources: set[Path]) -> None:
    """conda keeps those of Python and its libraries in its cache, not in the environment."""
    prefix = Path(sys.base_prefix)
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        if any((prefix / name).resolve() in sources for name in package["files"]):
            info, own = Path(package["extracted_package_dir"], "info"), folder / f"conda-{record.stem}"
            if not info.is_dir():
                sys.exit(f"The licence of {record.stem} is not in conda's cache. Install that package again.")
            own.mkdir()
            shutil.copy(info / "about.json", own)  # What is in the public domain has only this.
            if (info / "licenses").is_dir():
                shutil.copytree(info / "licenses", own, dirs_exist_ok=True)


def strip_symbols(libraries: Path) -> None:
    """Not numpy's, scipy's, Pillow's or Qt's: their files were rewritten after linking, and stripping breaks them."""
    for name in "_polars_runtime_* python3.* fastexcel kiwisolver fontTools matplotlib chardet pyreadstat".split():
        for path in libraries.glob(f"{name}/**/*.so"):
            subprocess.run(["strip", path], check=True)
    subprocess.run(["strip", *libraries.glob("libpython*")], check=True)


def main() -> int:
    places = ["--distpath", str(DIST), "--workpath", str(WORK)]
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "-y", "--clean", *places, HERE / "gradient-lab.spec"], check=True
    )
    check_lazy_imports()
    folder = DIST / "gradient-lab"
    if sys.platform == "darwin":
        shutil.rmtree(folder)
        folder.mkdir()
        (DIST / "Gradient Lab.app").rename(folder / "Gradient Lab.app")
    elif sys.platform == "linux":
        strip_symbols(folder / "_internal")
    else:
        # A console prefers .com to .exe, so there `gradient-lab fit` starts the one that prints.
        (folder / "console.exe").rename(folder / "gradient-lab.com")
    copy_licences(folder / "licences")
    size = sum(path.lstat().st_size for path in folder.rglob("*"))
    print(f"{folder}: {size / 1e6:.0f} MB unpacked")
    if size > LARGEST:
        return 1
    if sys.platform == "win32":
        return subprocess.run([sys.executable, HERE / "installer.py"]).returncode
    name = f"gradient-lab-{platform.system()}-{platform.machine()}".lower()
    print(shutil.make_archive(str(DIST / name), "gztar", DIST, folder.name))
    return 0


if __name__ == "__main__":
    sys.exit(main())
