import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from model.resources import HOME


def imported_by(path):
    for statement in ast.parse(path.read_bytes()).body:
        if isinstance(statement, ast.ImportFrom):
            package = ".".join(path.relative_to(HOME).parent.parts)
            module = resolve_name("." * statement.level + (statement.module or ""), package)
            yield module
            yield from (f"{module}.{each.name}" for each in statement.names)


def test_no_modules_import_each_other_even_lazily():
    """Laziness would hide it, and a build for an older Python has none."""
    paths = [path for package in ("gui", "model") for path in (HOME / package).rglob("*.py")]
    graph = {".".join(path.relative_to(HOME).with_suffix("").parts): set(imported_by(path)) for path in paths}
    assert len(list(TopologicalSorter(graph).static_order())) > len(paths)


def test_the_start_leaves_the_slow_optional_libraries_unloaded():
    unwanted = ["scipy", "fpdf", "pypdf", "polars.io.iceberg", "polars.sql", "model.data.parse.dates"]
    code = "import sys, main; main._load(False); print(*set(sys.argv[1:]) & set(sys.modules))"
    run = subprocess.run([sys.executable, "-c", code, *unwanted], capture_output=True, text=True, cwd=HOME)
    assert (run.returncode, run.stdout.strip()) == (0, "")
