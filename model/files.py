"""Writing a file so that it is always the old one or the new one, and saying why a file failed."""

import errno
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from .errors import InputError
from .i18n import _
from .memory import out_of_memory

_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)

draft_listeners: list[Callable[[Path], object]] = []
"""Each is told of every temporary file or folder, so as to remove it should this process be killed."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only once every byte is on the disk."""
    try:
        _refuse_a_device(path)
        real = path.resolve()
        draft = real.with_name(f".{uuid.uuid4().hex[:12]}.saving")
        if real.exists() and not (real.is_file() and os.access(real, os.W_OK)):
            raise PermissionError(errno.EACCES, "", str(real))
        _announce(draft)
        file = draft.open("xb")
        try:
            with file:
                if real.exists():
                    _copy_access(real, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _patiently(lambda: draft.replace(real))
        finally:
            _patiently(lambda: draft.unlink(missing_ok=True))
    except OSError as error:
        raise not_saved(path, error) from error


def not_saved(path: Path, error: OSError) -> InputError:
    return InputError(_("{file} was not saved: {cause}").format(file=path.name or path, cause=cause_of(error)))


def with_scratch_folder[T](work: Callable[[str], T], beside: Path) -> T:
    """Do work that needs a folder for temporary files: the system's or, if that fails, one beside a file."""

    def within(parent: Path | None) -> T:
        with TemporaryDirectory(".saving", ".", parent, ignore_cleanup_errors=True) as folder:
            _announce(Path(folder))
            return work(folder)

    with suppress(OSError):
        return within(None)
    return within(beside.resolve().parent)


@contextmanager
def removed_on_failure(path: Path | None) -> Iterator[None]:
    """Delete the file if the block fails, since it is of no use without the one that is written there."""
    try:
        yield
    except BaseException:
        if path:
            with suppress(OSError):
                path.unlink()
        raise


def _announce(draft: Path) -> None:
    for listener in draft_listeners:
        listener(draft)


def _patiently(action: Callable[[], object]) -> None:
    """Try again while access is denied. On Windows a virus scanner holds a new file for a moment."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            action()
            return
        time.sleep(pause)
    action()


def real_path(path: Path) -> Path:
    """The resolved path, for telling whether two names are one file. That of a device cannot be resolved."""
    return path if _is_device(path) else path.resolve()


def _is_device(path: Path) -> bool:
    return os.name == "nt" and bool(_DEVICE.fullmatch(path.name))


def _refuse_a_device(path: Path) -> None:
    if _is_device(path):
        raise OSError(errno.EINVAL, _("Windows keeps this name for a device. Choose another name."))


def _copy_access(old: Path, new: Path) -> None:
    """Give the new file the old one's owner, group, permissions and access lists, as far as the system allows."""
    if hasattr(os, "chown"):
        status = old.stat()
        # Anyone may pass a file to a group of their own, but only an administrator to another owner.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    shutil.copystat(old, new)
    os.utime(new)


def free_name(path: Path) -> Path:
    """The name itself or, if a file has it, the same with a number."""
    numbered = (path.with_stem(f"{path.stem}{number if number > 1 else ''}") for number in count(1))
    return next(name for name in numbered if not name.exists())


def read_optional_file(path: Path) -> bytes | None:
    """Return the content of `path`, or None if it does not exist. Unlike `Path.exists`, raise every other OSError."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))  # A flag or a file's name may hold bytes that are no text.


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Put the file's name before whatever goes wrong in reading it."""
    try:
        _refuse_a_device(path)
        yield
    except (OSError, InputError) as error:
        cause = cause_of(error) if isinstance(error, OSError) else error
        raise InputError(_("{file} cannot be opened. {cause}").format(file=path.name, cause=cause)) from error


def is_disk_full(error: OSError) -> bool:
    """Whether the disk is full, or the user's share of it, or the file is as large as one may be."""
    return error.errno in _NO_ROOM


def cause_of(error: OSError) -> str:
    if is_disk_full(error):
        return _("The disk is full. Free some space or choose another place.")
    # Windows says of a folder only that access is denied.
    is_folder = isinstance(error, PermissionError) and os.path.isdir(error.filename or "")  # noqa: PTH112 - never raises
    match errno.EISDIR if is_folder else error.errno:
        case errno.ENOMEM:
            return out_of_memory()
        case errno.ENAMETOOLONG:
            return _("The name is too long. Choose a shorter one.")
        case errno.EACCES | errno.EPERM | errno.EROFS:
            return _("The file or its folder is protected, or another program such as Excel has it open.")
        case errno.ENOENT | errno.ENOTDIR:
            return _("There is no such file or folder.")
        case errno.EISDIR:
            return _("It is a folder, not a file.")
    return error.strerror or str(error)
