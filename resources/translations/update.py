"""Bring the Chinese catalogue in step with the source, compile it, and list what still needs translating."""

import sys
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

FOLDER = Path(__file__).resolve().parent
PROJECT = FOLDER.parent.parent


def messages_in_source() -> Catalog:
    found = Catalog()
    for path in sorted(path for package in ("model", "gui") for path in (PROJECT / package).rglob("*.py")):
        for _line, message, _comments, _context in extract_from_file("python", path):
            found.add(message, locations=[(path.relative_to(PROJECT).as_posix(), 0)])
    return found


def stored() -> Catalog:
    with (FOLDER / "zh.po").open("rb") as file:
        return read_po(file)


def main() -> int:
    catalogue = stored()
    catalogue.update(messages_in_source(), no_fuzzy_matching=True, update_creation_date=False)
    for message in catalogue:
        message.flags.clear()  # Babel takes the % of "95% to" for a format.
    with (FOLDER / "zh.po").open("wb") as file:
        write_po(file, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
    with (FOLDER / "zh.mo").open("wb") as file:
        write_mo(file, catalogue)
    missing = [message.id for message in catalogue if message.id and not any(message.string or "")]
    for message_id in missing:
        print(repr(message_id))
    return bool(missing)


if __name__ == "__main__":
    sys.exit(main())
