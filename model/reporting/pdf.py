"""The report as a PDF for A4 paper, with its fonts inside it."""

import io
import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

import matplotlib
import numpy as np
from fpdf import FPDF, FontFace
from matplotlib import font_manager

from ..errors import InputError
from ..files import replacing
from ..i18n import _, listing, shortened, unbroken
from ..lessons.submission_file import ATTACHMENT_NAME
from ..plotting.palette import FONT_FILE, LIGHT, SYSTEM_FAMILIES
from .blocks import Block, Bullets, Pairs, Passage, Picture, Tabulation

_MARGIN = 17
_TEXT_SIZE, _TABLE_SIZE = 10, 8
_STYLES = {
    "title": (18, LIGHT.text),
    "heading": (13, LIGHT.text),
    "subheading": (11.5, LIGHT.text),
    "formula": (11.5, LIGHT.text),
    "small": (8.5, LIGHT.muted),
    "good": (_TEXT_SIZE, LIGHT.optimum),
    "caution": (_TEXT_SIZE, LIGHT.caution),
    "bad": (_TEXT_SIZE, LIGHT.danger),
}
"""The size in points, and the colour."""
_TAB = " " * 4
_LEADING = 0.55
"""Millimetres of a line for each point of its size."""
_UNITS = re.compile(
    r"\s*(?:[\u00a0]*[（“(]*[\u2e80-\u9fff\uf900-\ufaff][，。；：、？！”）%]*|[^\s\u2e80-\u9fff\uf900-\ufaff]{1,40})"
)
"""What a line may not be broken within: a word, or a Chinese character with its punctuation."""


class _Pages(FPDF):
    def __init__(self, fallback_fonts: Sequence[Path]) -> None:
        super().__init__(format="A4")
        self.alias_nb_pages("")  # Or {nb} in a user's text becomes the number of pages.
        self.set_margin(_MARGIN)
        self.c_margin = 0
        self.add_font("text", fname=FONT_FILE)
        families = [f"fallback{index}" for index in range(len(fallback_fonts))]
        for family, path in zip(families, fallback_fonts, strict=True):
            self.add_font(family, fname=path)
        self.set_fallback_fonts(families)
        self.set_draw_color(LIGHT.line)

    def footer(self) -> None:
        self.set_y(-12)
        self._use(8, LIGHT.muted)
        self.cell(0, text=str(self.page_no()), align="C")

    def add(self, block: Block) -> None:
        match block:
            case Passage(style, text):
                self._passage(style, text)
            case Bullets(items):
                self._use(_TEXT_SIZE, LIGHT.text)
                for item in items:
                    self.cell(4, _TEXT_SIZE * _LEADING, "•")
                    self._lines(item, self.epw - 4)
            case Pairs(pairs) if pairs:
                self._pairs(pairs)
            case Tabulation():
                self._table(block)
            case Picture(description, png, is_half):
                self.image(io.BytesIO(png), w=self.epw * (0.5 if is_half else 1), alt_text=description)
        self.ln(1.5)

    def _use(self, size: float, colour: str) -> None:
        self.set_font("text", size=size)
        self.set_text_color(colour)

    def _passage(self, style: str, text: str) -> None:
        if style == "heading":
            if self.will_page_break(85):  # Room for it, and for a picture under it.
                self.add_page()
            self.ln(3)
        elif style == "subheading" and self.will_page_break(30):
            self.add_page()
        self._use(*_STYLES.get(style, (_TEXT_SIZE, LIGHT.text)))
        self._lines(unbroken(text) if style == "formula" else text, self.epw)
        if style == "heading":
            self.line(self.l_margin, self.y, self.w - self.r_margin, self.y)

    def _pairs(self, pairs: Sequence[Sequence[str]]) -> None:
        """Write names and values run on, breaking lines only between pairs."""
        self._use(_TEXT_SIZE, LIGHT.text)
        lines: list[str] = []
        for pair in (_printable(" ".join(pair)) for pair in pairs):
            if lines and self.get_string_width(joined := f"{lines[-1]}  ·  {pair}") < self.epw - 2:
                lines[-1] = joined
            else:
                lines.append(pair)
        for line in lines:
            self._lines(line, self.epw)

    def _lines(self, text: str, width: float) -> None:
        self.multi_cell(width, self.font_size_pt * _LEADING, self._wrapped(text, width), align="L", new_x="LMARGIN")

    def _wrapped(self, text: str, width: float) -> str:
        """Break text into lines. The library breaks at spaces alone or anywhere; Chinese with English needs both."""
        lines, room = [""], width
        for unit in _UNITS.findall(_printable(text).replace("\u00a0", "\0")):
            unit = unit.replace("\0", "\u00a0")
            if (size := self.get_string_width(unit)) > room - 0.5 and lines[-1]:
                lines.append("")
                unit, room = unit.lstrip(), width
            lines[-1] += unit
            room -= size
        return "\n".join(lines)

    def _table(self, block: Tabulation) -> None:
        """Write a table. Numbers get the width that they need, and text shares the rest."""
        self._use(_TABLE_SIZE, LIGHT.text)
        header, *rows = ([_printable(shortened(cell, 400)) for cell in cells] for cells in block.rows)
        needed = np.array([max(map(self.get_string_width, cells)) + 3 for cells in zip(*rows, strict=True)])
        wanted = np.maximum(needed, [min(24, self.get_string_width(title) + 3) for title in header])
        texts = slice(block.text_columns)
        if wanted.sum() > self.epw:
            shares = np.sqrt(wanted[texts])
            wanted[texts] = shares / shares.sum() * max(25, self.epw - wanted[block.text_columns :].sum())
        widths = (wanted * min(self.epw / wanted.sum(), 1.4)).tolist()
        with self.table(
            width=min(self.epw, sum(widths)),
            col_widths=widths,
            align="L",
            text_align=["L" if at < block.text_columns else "R" for at in range(len(header))],
            borders_layout="HORIZONTAL_LINES",
            headings_style=FontFace(color=LIGHT.muted),
            line_height=_TABLE_SIZE * _LEADING,
            padding=(0.3, 1),
        ) as table:
            for cells in (header, *rows):
                table.row([self._wrapped(cell, width - 2) for cell, width in zip(cells, widths, strict=True)])


def _find_fallback_fonts(characters: set[str]) -> list[Path]:
    """Return the fonts for those `characters` that the bundled font lacks, which the library would drop."""
    installed = [font for font in font_manager.fontManager.ttflist if font.name in SYSTEM_FAMILIES]
    system_paths = (Path(font.fname) for font in sorted(installed, key=lambda font: font.weight != 400))
    symbol_path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    missing, paths = _find_missing_characters(characters, FONT_FILE), []
    for path in dict.fromkeys([symbol_path, *system_paths]):
        if missing and (remaining := _find_missing_characters(missing, path)) != missing:
            missing = remaining
            paths.append(path)
    if missing:
        message = _("This computer has no font for {letters}. Write it another way, or export the report as HTML.")
        raise InputError(message.format(letters=listing(sorted(missing))))
    return paths


def _find_missing_characters(characters: set[str], font_path: Path) -> set[str]:
    font = font_manager.get_font(font_path)
    return {character for character in characters if not font.get_char_index(ord(character))}


def _printable(text: str) -> str:
    """Replace what no font draws. The library would drop a tab or a rare space, and join the words beside it."""
    text = "\n".join(text.splitlines()).replace("\t", _TAB)
    text = re.sub(r"[^\S\n\u00a0\u3000]|[\x00-\x08\x0e-\x1f\x7f-\x9f]", " ", text)
    return re.sub(r"[\ud800-\udfff]", "?", text)


def _texts_in(part: object) -> Iterator[str]:
    """Every text in a block, however deep in its lists."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, list | tuple):
        for each in part:
            yield from _texts_in(each)


def write_pdf(blocks: list[Block], path: Path, answers: bytes = b"") -> None:
    """`answers` are attached as they are, so that they can be found without a reader of PDFs."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    text = _printable("".join(_texts_in([astuple(block) for block in blocks if not isinstance(block, Picture)])))
    visible = {sign for sign in text if not unicodedata.category(sign).startswith(("Cc", "Cf", "Z", "Mn"))}
    pages = _Pages(_find_fallback_fonts(visible))
    pages.add_page()
    for block in blocks:
        pages.add(block)
    if answers:
        pages.embed_file(bytes=answers, basename=ATTACHMENT_NAME, compress=False)
    content = pages.output()  # It closes the font files, so it comes before anything that can fail to write.
    with replacing(path) as file:
        file.write(content)
