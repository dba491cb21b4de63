# PyInstaller recipe for Linux, Windows and macOS. Run it through build.py, which adds the licences.
import re
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

PROJECT = Path(SPECPATH).parent.parent
ICONS = PROJECT / "resources" / "icons"
sys.path.insert(0, str(PROJECT))
from gui.platform.file_types import BUNDLE_INFO, IDENTIFIER
from model.version import VERSION

SHIPPED = ["examples/*", "fonts/*", "icons/*", "lessons/*", "translations/*.mo", "report.html"]
files = [path for pattern in SHIPPED for path in (PROJECT / "resources").glob(pattern)]
files += [path for path in (PROJECT / "docs").rglob("*") if path.is_file()]

# ssl must stay, though nothing connects: fpdf cannot be imported without it.
UNUSED_MODULES = [
    *(f"scipy.{name}" for name in "stats optimize sparse spatial interpolate integrate fft ndimage signal io".split()),
    *(f"PySide6.Qt{name}" for name in "Network Qml Quick OpenGL Test Sql Xml".split()),
    *"tkinter pandas sklearn statsmodels pytest hypothesis mypy babel rich pygments psutil".split(),
    *"setuptools IPython readline sqlite3 PIL._avif PIL._webp PIL._imagingcms PIL._imagingft".split(),
    # This engine of polars needs AVX2. The other, which is bundled, does not.
    "_polars_runtime_32",
]
UNUSED_FILES = (
    "Qt6Network Qt6Qml Qt6Quick Qt6Pdf Qt6VirtualKeyboard Qt6EglFS Qt6EglFs egldeviceintegrations opengl32sw "
    "qeglfs qlinuxfb qvnc qvkkhrdisplay qminimalegl plugins/generic qgtk3 qtvirtualkeyboard "
    "icuuc.dll qdirect2d qjpeg qtiff qwebp qgif qpdf qtga qwbmp mpl-data/sample_data mpl-data/images/ mpl-data/fonts/afm"
).split()


def is_used(entry):
    name = Path(entry[0]).as_posix()
    other_language = "/translations/" in name and name.endswith(".qm") and "qtbase_zh_CN" not in name
    return not other_language and not any(part in name for part in UNUSED_FILES)


found = Analysis(
    [str(PROJECT / "main.py")],
    pathex=[str(PROJECT)],
    datas=[(str(path), str(path.parent.relative_to(PROJECT))) for path in files],
    hiddenimports=["matplotlib.backends.backend_svg", "matplotlib.backends.backend_pdf", *collect_submodules("_polars_runtime_compat"), *collect_submodules("pyreadstat")],
    hooksconfig={"matplotlib": {"backends": ["Agg", "QtAgg", "SVG", "PDF"]}},
    excludes=UNUSED_MODULES,
)
binaries = [entry for entry in found.binaries if is_used(entry)]
if sys.platform == "linux":
    # Keep only the libraries that something still links to: GTK alone would bring dozens.
    from PyInstaller.depend.bindepend import get_imports

    roots = [entry for entry in binaries if "/" in entry[0] or entry[2] == "EXTENSION" or "libpython" in entry[0]]
    linked = {name for entry in roots for name, _path in get_imports(entry[1])}
    binaries = [entry for entry in binaries if entry in roots or entry[0] in linked]


def oldest_macos():
    """The newest that any installed wheel asks for."""
    tags = " ".join(package.read_text("WHEEL") or "" for package in metadata.distributions())
    return "{}.{}".format(*max((int(major), int(minor)) for major, minor in re.findall(r"macosx_(\d+)_(\d+)", tags)))


modules = PYZ(found.pure)


def program(name, console):
    icon = {"win32": str(ICONS / "gradient-lab.ico"), "darwin": str(ICONS / "gradient-lab.icns")}.get(sys.platform)
    return EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


programs = [program("gradient-lab", console=False)]
if sys.platform == "win32":
    programs.append(program("console", console=True))
folder = COLLECT(*programs, binaries, [entry for entry in found.datas if is_used(entry)], name="gradient-lab")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Gradient Lab.app",
        icon=str(ICONS / "gradient-lab.icns"),
        bundle_identifier=IDENTIFIER,
        version=VERSION,
        info_plist={**BUNDLE_INFO, "LSMinimumSystemVersion": oldest_macos()},
    )
