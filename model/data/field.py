"""One column, parsed."""

from dataclasses import dataclass

from ..i18n import titled
from .names import ColumnName
from .parse.contents import Contents
from .table import Kind, Role


@dataclass(frozen=True, eq=False)
class Field:
    label: ColumnName
    unit: str
    contents: Contents
    role: Role = Role.IGNORED
    why_ignored: str = ""
    """An untranslated reason, where the program would ignore the column unasked."""

    @property
    def index(self) -> int:
        return self.label.index

    @property
    def header(self) -> str:
        return self.label.header

    @property
    def name(self) -> str:
        return self.label.short

    @property
    def title(self) -> str:
        return titled(self.name, self.unit)

    def can_be(self, role: Role) -> bool:
        if role is Role.TARGET:
            return self.contents.kind in (Kind.NUMBER, Kind.CATEGORY, Kind.EMPTY)
        return role is Role.IGNORED or self.contents.kind is not Kind.TEXT
