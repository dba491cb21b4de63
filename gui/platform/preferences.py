"""What the window remembers between starts."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import msgspec

from gui.platform.paths import own_folder
from gui.platform.storage import CorruptFileError, lock_file, read_json, write_json
from model.errors import InputError
from model.i18n import _

ZOOMS = (80, 90, 100, 115, 130, 150, 175, 200)
_FILE_NAME = "preferences.json"
_RECENT = 8


class PreferencesSchema(msgspec.Struct, frozen=True):
    """preferences.json. The encoded field names are file keys and must never change."""

    VERSION: ClassVar[int] = 1

    version: int = 1
    language: Literal["en", "zh"] | None = None
    theme: Literal["light", "dark"] | None = None
    zoom: Annotated[int, msgspec.Meta(ge=ZOOMS[0], le=ZOOMS[-1])] = 100
    geometry: bytes = b""
    table_fraction: Annotated[float, msgspec.Meta(ge=0, le=1)] = msgspec.field(default=0.438, name="table_share")
    directory: str = msgspec.field(default="", name="folder")
    recent_paths: tuple[str, ...] = msgspec.field(default=(), name="recent")
    # Release 2.0.0 stored the owner of progress.json here.
    student_name: str = msgspec.field(default="", name="student")
    student_number: str = ""


@dataclass
class Preferences:
    language: Literal["en", "zh"] | None
    theme: Literal["light", "dark"] | None
    zoom: int
    geometry: bytes
    table_share: float
    folder: str
    recent: list[str]
    _baseline: PreferencesSchema
    """The values at the last load or save. Only those that differ from them are saved."""
    on_save_failed: Callable[[str], object] = field(default=lambda _message: None)

    @classmethod
    def load(cls) -> Preferences:
        """Return the stored preferences, or the defaults if they cannot be read."""
        stored = read_preferences_or_defaults()
        return cls(
            language=stored.language,
            theme=stored.theme,
            zoom=stored.zoom,
            geometry=stored.geometry,
            table_share=stored.table_fraction,
            folder=stored.directory,
            recent=list(stored.recent_paths),
            _baseline=stored,
        )

    def remember(self, path: Path) -> None:
        """Put a file that has been opened or saved first among the recent ones."""
        self.folder = str(path.parent)
        self.recent = list(dict.fromkeys([str(path), *self.recent]))[:_RECENT]
        self.save()

    def save(self) -> None:
        """Merge the changed values into the file, which another window may have changed or `load` failed to read."""
        path, current = own_folder(_FILE_NAME), self._to_schema()
        baseline = msgspec.structs.asdict(self._baseline)
        changes = {name: value for name, value in msgspec.structs.asdict(current).items() if value != baseline[name]}
        try:
            with lock_file(path):
                stored = _read_for_update(path)
                merged = msgspec.structs.replace(stored, **changes)
                recent_paths = tuple(dict.fromkeys(merged.recent_paths + stored.recent_paths))[:_RECENT]
                write_json(path, msgspec.structs.replace(merged, recent_paths=recent_paths))
        except InputError as error:
            logging.getLogger(__name__).exception("%s was not saved", path)
            self.on_save_failed(_("The preferences were not saved. {cause}").format(cause=error))
        else:
            self._baseline = current

    def _to_schema(self) -> PreferencesSchema:
        return msgspec.structs.replace(
            self._baseline,
            language=self.language,
            theme=self.theme,
            zoom=self.zoom,
            geometry=self.geometry,
            table_fraction=self.table_share,
            directory=self.folder,
            recent_paths=tuple(self.recent),
        )


def read_preferences_or_defaults() -> PreferencesSchema:
    try:
        return read_json(own_folder(_FILE_NAME), PreferencesSchema, PreferencesSchema.VERSION) or PreferencesSchema()
    except InputError:
        logging.getLogger(__name__).exception("%s was not read", _FILE_NAME)
        return PreferencesSchema()


def _read_for_update(path: Path) -> PreferencesSchema:
    """Read `path`. A corrupt file is renamed as a backup, since preferences are not worth asking the user to repair."""
    try:
        return read_json(path, PreferencesSchema, PreferencesSchema.VERSION) or PreferencesSchema()
    except CorruptFileError:
        with suppress(OSError):
            path.rename(path.with_name(f"{path.name}.damaged-{time.time_ns()}"))
            return PreferencesSchema()
        raise
