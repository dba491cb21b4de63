"""Reading and writing the JSON files in the application's data directory.

Only a missing file reads as None. Every other failure raises, so that no caller overwrites a file that it has not read.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from PySide6.QtCore import QLockFile

from model.errors import InputError
from model.files import cause_of, not_saved, read_optional_file, replacing
from model.i18n import _

_LOCK_TIMEOUT_MILLISECONDS = 1000
"""The lock is held for a few milliseconds, and waiting for it blocks the GUI thread."""


class CorruptFileError(InputError):
    """The content of a file does not match its schema."""


class _VersionHeader(msgspec.Struct):
    version: int = 1


def read_json[T](path: Path, schema: type[T], max_version: int = 1) -> T | None:
    """Decode `path` as `schema`, or return None if it does not exist. A file without a `version` key has version 1."""
    try:
        content = read_optional_file(path)
    except OSError as error:
        raise InputError(_("{file} cannot be opened. {cause}").format(file=path, cause=cause_of(error))) from error
    if content is None:
        return None
    try:
        if (version := msgspec.json.decode(content, type=_VersionHeader).version) > max_version:
            message = _("A newer Gradient Lab saved {file} (format version {version}). Update the program.")
            raise InputError(message.format(file=path, version=version))
        return msgspec.json.decode(content, type=schema)
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        message = _("{file} is damaged ({cause}). Restore it from a backup, or rename it to start a new one.")
        raise CorruptFileError(message.format(file=path, cause=error)) from error


def write_json(path: Path, content: msgspec.Struct) -> None:
    """Replace `path` atomically."""
    with replacing(path) as file:
        file.write(msgspec.json.encode(content))


@contextmanager
def lock_file(path: Path) -> Iterator[None]:
    """Hold an inter-process lock for a read-modify-write of `path`, creating its directory if necessary."""
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise not_saved(path, error) from error
    lock = QLockFile(str(path.with_suffix(".lock")))
    if not lock.tryLock(_LOCK_TIMEOUT_MILLISECONDS):
        if lock.error() is QLockFile.LockError.LockFailedError:
            raise InputError(_("Another Gradient Lab window has locked {file}.").format(file=path))
        raise InputError(_("{directory} is read-only, or its disk is full.").format(directory=path.parent))
    try:
        yield
    finally:
        lock.unlock()
