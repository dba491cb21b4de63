"""Loading the large libraries without the work that this program has no use for.

Each function must be called before anything else imports its library, or it saves nothing.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

_LAZY_ALREADY = ("_colorize", "concurrent.futures.process")
"""The standard library's slowest lazy imports, which a filter would otherwise make eager."""


def load_polars() -> None:
    """Each of its readers of files, databases and cloud storage loads when it is first used."""
    with _deferring("polars.io", "polars.catalog", "polars.convert", "polars.sql"):
        import_module("polars.io")


def load_matplotlib() -> None:
    """What it needs only for dates and saved pictures loads when it is first used."""
    with _deferring("dateutil", "PIL", "fontTools", "plistlib"):
        import_module("matplotlib.figure")
        import_module("matplotlib.backends.backend_agg")


@contextmanager
def _deferring(*packages: str) -> Iterator[None]:
    """Make the libraries' own imports of these packages lazy. Nothing may depend on a side effect of loading them."""
    if not hasattr(sys, "set_lazy_imports"):  # The Windows build is made with Python 3.14.
        yield
        return
    sys.set_lazy_imports_filter(lambda _importer, name, _names: name.startswith(packages + _LAZY_ALREADY))
    sys.set_lazy_imports("all")
    try:
        yield
    finally:
        sys.set_lazy_imports("normal")
        sys.set_lazy_imports_filter(None)
