"""Windows' shortcuts, through the shell's Unicode interface. WScript.Shell loses letters outside the code page."""

import ctypes
import subprocess
import sys
import uuid
from pathlib import Path

assert sys.platform == "win32"

DESKTOP, PROGRAMS = 0x10, 0x02
_SHELL_LINK, _I_SHELL_LINK, _I_PERSIST_FILE = (
    uuid.UUID(f"{first:08x}-0000-0000-c000-000000000046").bytes_le for first in (0x21401, 0x214F9, 0x10B)
)
# Places in the interfaces' tables of methods.
_QUERY_INTERFACE, _RELEASE, _SAVE, _SET_ARGUMENTS, _SET_ICON_LOCATION, _SET_PATH = 0, 2, 6, 11, 17, 20


def shell_folder(which: int) -> Path:
    name = ctypes.create_unicode_buffer(260)
    create_it = 0x8000
    ctypes.oledll.shell32.SHGetFolderPathW(None, which | create_it, None, 0, name)
    return Path(name.value)


def write_link(path: Path, command: list[str], icon: Path) -> None:
    link, file = ctypes.c_void_p(), ctypes.c_void_p()
    ctypes.windll.ole32.CoInitialize(None)
    ctypes.oledll.ole32.CoCreateInstance(_SHELL_LINK, None, 1, _I_SHELL_LINK, ctypes.byref(link))
    try:
        _call(link, _SET_PATH, command[0])
        _call(link, _SET_ARGUMENTS, subprocess.list2cmdline(command[1:]))
        _call(link, _SET_ICON_LOCATION, str(icon), 0)
        _call(link, _QUERY_INTERFACE, _I_PERSIST_FILE, ctypes.byref(file))
        _call(file, _SAVE, str(path), 1)
    finally:
        for interface in filter(None, (file, link)):
            _call(interface, _RELEASE)


def _call(interface: ctypes.c_void_p, method: int, *arguments: object) -> None:
    """Call a method of a COM interface, by its place. A failure is an OSError."""
    methods = ctypes.cast(interface, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))[0]
    kinds = ({str: ctypes.c_wchar_p, int: ctypes.c_int}.get(type(each), ctypes.c_void_p) for each in arguments)
    ctypes.WINFUNCTYPE(ctypes.HRESULT, ctypes.c_void_p, *kinds)(methods[method])(interface, *arguments)
