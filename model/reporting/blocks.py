"""What a report is made of, whatever it is written as."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Passage:
    style: Literal["title", "heading", "subheading", "plain", "small", "formula", "good", "caution", "bad", "neutral"]
    text: str


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Pairs:
    """Names with their values, run on in a line."""

    pairs: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Tabulation:
    rows: list[list[str]]
    """The first is the header."""
    text_columns: int = 1
    """They come first, and may wrap."""


@dataclass(frozen=True)
class Picture:
    description: str
    png: bytes
    is_half: bool


type Block = Passage | Bullets | Pairs | Tabulation | Picture
