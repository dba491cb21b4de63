"""Which lazily imported modules a bundle lacks. Such a bundle starts well, and fails only when one is first needed."""

import ast
from collections.abc import Collection, Iterator
from importlib.util import resolve_name
from pathlib import Path


def missing_lazy_imports(project: Path, bundled: Collection[str]) -> list[str]:
    """`bundled` are the dotted names of the modules in the bundle."""
    sources = [project / "main.py", *project.glob("gui/**/*.py"), *project.glob("model/**/*.py")]
    wanted = {name for source in sources for name in _lazy_imports(source, project)}
    return sorted(wanted.difference(bundled))


def _lazy_imports(source: Path, project: Path) -> Iterator[str]:
    for statement in ast.walk(ast.parse(source.read_bytes())):
        match statement:
            case ast.Assign(targets=[ast.Name("__lazy_modules__")], value=names):
                yield from ast.literal_eval(names)
            case ast.Import(names) if getattr(statement, "is_lazy", False):
                yield from (each.name for each in names)
            case ast.ImportFrom(relative_name, names, level) if getattr(statement, "is_lazy", False):
                importer = ".".join(source.relative_to(project).parent.parts)
                module = resolve_name("." * (level or 0) + (relative_name or ""), importer)
                yield module
                # What is taken from one of the project's packages may itself be a module.
                package = project.joinpath(*module.split("."))
                yield from (f"{module}.{each.name}" for each in names if (package / f"{each.name}.py").exists())
