"""Writing a period as the table writes its own: 2025-03, 2025Q1, Mar 25 or 1/3/2025 08:00."""

import datetime
import re
from collections.abc import Callable, Sequence

type Part = Callable[[datetime.datetime], str]

_MONTH_NAMES = "January February March April May June July August September October November December"
_WEEKDAY_NAMES = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_TOKEN = re.compile(r"[0-9]+|[A-Za-z]+|.")


def _written(pattern: str, is_padded: bool = True) -> Part:
    return lambda moment: moment.strftime(pattern) if is_padded else str(int(moment.strftime(pattern)))


def _named(names: str, place: Callable[[datetime.datetime], int], letters: int | None) -> Part:
    """In English, whatever the system's language."""
    return lambda moment: names.split()[place(moment)][:letters]


_PARTS: list[Part] = [
    *map(_written, ("%Y", "%G", "%m", "%d", "%H", "%M", "%S", "%y", "%V", "%Y%m", "%Y%m%d")),
    *(_written(pattern, is_padded=False) for pattern in ("%m", "%d", "%H", "%V")),
    lambda moment: str((moment.month + 2) // 3),
    lambda moment: "一二三四"[(moment.month - 1) // 3],
    lambda moment: str((moment.month + 5) // 6),
    lambda moment: f"{(moment.year + 1) % 100:02}",
    lambda moment: str(moment.year + 1),
    *(_named(_MONTH_NAMES, lambda moment: moment.month - 1, letters) for letters in (3, None)),
    *(_named(_WEEKDAY_NAMES, datetime.datetime.weekday, letters) for letters in (3, None)),
]


def moment_of(days: float) -> datetime.datetime:
    return datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=round(days * 86_400))


def in_full(days: float) -> str:
    """As ISO 8601 has it, without a time of midnight or seconds of 0."""
    return moment_of(days).isoformat(" ").removesuffix(":00").removesuffix(" 00:00")


def writer_like(cells: Sequence[str], days: Sequence[float]) -> Callable[[float], str] | None:
    """What writes these days as these cells, piece by piece. None if there is nothing of the kind."""
    tokens, moments = [_TOKEN.findall(cell.strip()) for cell in cells], list(map(moment_of, days))
    if len({len(each) for each in tokens}) != 1:
        return None
    pieces: list[Part | str] = []
    for written in zip(*tokens, strict=True):
        fitting = (part for part in _PARTS if part not in pieces and tuple(map(part, moments)) == written)
        if (part := next(fitting, None)) is None and len(set(written)) > 1:
            return None
        pieces.append(part or written[0])
    return lambda day: "".join(piece if isinstance(piece, str) else piece(moment_of(day)) for piece in pieces)
