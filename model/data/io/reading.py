"""Opening a file, or pasted text, as a table."""

import codecs
import io
import locale
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO

import polars as pl
lazy import chardet

from ... import limits
from ...errors import InputError
from ...files import opening
from ...i18n import _
from ...progress import Progress, unwatched
from ..table import MARKDOWN, Dialect, Table
from . import markdown
from .delimited import SAMPLE, find_separator, read_grid, splitter_for, text_of_rows
from .formats import PACKAGE_SUFFIXES, XLS_SIGNATURE, ZIP_SIGNATURE, is_markup
from .options import ReadOptions
from .records import Splitter
from .sheet import Sheet, decoding
lazy from .markup import read_markup
lazy from .packages import read_arff, read_data_set
lazy from .workbooks import read_workbook

_EVIDENCE = 16_000
# Every further alphabet would take some Western files, which often have no more than a £ or a ² to go by.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp1251", "cp1252"),
)


def read_table(path: Path, options: ReadOptions | None = None, progress: Progress = unwatched) -> Table:
    options = options or ReadOptions()
    sheet = read_sheet(path, options, progress)
    with opening(path):
        return sheet.table(options)


def read_sheet(path: Path, options: ReadOptions, progress: Progress = unwatched) -> Sheet:
    with opening(path), path.open("rb") as file:
        size = path.stat().st_size
        limits.check_bytes(size)
        start, suffix = file.peek(16), path.suffix.lower()
        if start.startswith((ZIP_SIGNATURE, XLS_SIGNATURE)):
            return read_workbook(path, options.sheet)
        if suffix in PACKAGE_SUFFIXES:
            return read_data_set(path, options.encoding, lambda text: _detect_encoding(io.BytesIO(text), progress))
        _check_cell_count(file, size)
        encoding = options.encoding or _detect_encoding(file, progress)
        file.seek(0)
        with decoding(encoding):
            text = io.TextIOWrapper(file, encoding, newline="")

            def report() -> None:
                progress(file.tell() / max(1, size))

            sample = _sample(text)
            if suffix == ".arff":
                return read_arff(text, path.stem, report)
            if is_markup(sample):
                return read_markup(text, sample, options.sheet, report)
            if suffix == ".md" and not options.separator and any(map(markdown.is_rule, text)):
                options = replace(options, separator=MARKDOWN)  # However much prose comes first.
            reopen = partial(path.open, encoding=encoding, newline="")
            return _read(text, sample, codecs.lookup(encoding).name, options.separator, report, reopen)


def read_text(text: str, progress: Progress = unwatched) -> Table:
    stream = io.StringIO(text, newline="")
    sheet = _read(stream, _sample(stream), "utf-8", None, lambda: progress(stream.tell() / max(1, len(text))))
    return sheet.table(ReadOptions())


def read_cells(text: str, width: int = 0) -> pl.DataFrame:
    """A range copied from a spreadsheet. With a `width`, also lines that another separator cuts into as many cells."""

    def cut_at(separator: str) -> pl.DataFrame:
        return read_grid(io.StringIO(text, newline=""), Splitter(separator), lambda: None).cells

    cells = cut_at("\t")
    if cells.width == 1 and width > 1 and cells.height > 1:
        with suppress(InputError):
            other = cut_at(find_separator(text))
            if other.width == width:
                return other
    return cells


def _detect_encoding(file: BinaryIO, progress: Progress) -> str:
    """Digits would drown the evidence, so the detector sees each kind of line that is not plain ASCII once."""
    sample = b""
    while len(sample) < _EVIDENCE and (piece := file.read(1_000_000)):
        progress(0)
        rest = file.readline(100_000)
        if not (piece.isascii() and rest.isascii()) or b"\0" in piece:
            lines = (piece + rest).split(b"\n")
            sample += b"\n".join(line for line in lines if not line.isascii() or b"\0" in line) + b"\n"
    if not sample:
        return "utf-8"
    evidence = sample[: sample.find(b"\n", min(len(sample) - 1, _EVIDENCE))]
    if b"\0" not in evidence:
        evidence = b"\n".join(dict.fromkeys(re.sub(rb"[0-9]+", b"0", evidence).split(b"\n")))
    # Excel writes plain CSV in the system's code page, so that one is always in the running.
    own = re.findall(r"cp125[0-8]|cp874", locale.getencoding())
    found = chardet.detect(evidence, include_encodings=[*_ENCODINGS, *own], prefer_superset=True)
    if found["encoding"] is None:
        raise _not_text()
    return found["encoding"]


def _not_text() -> InputError:
    return InputError(_("It is not a table: it holds binary data. Open a CSV, text or spreadsheet file."))


def _check_cell_count(file: BinaryIO, size: int) -> None:
    """Refuse a file that is far past the limit on cells from samples of it, without reading it all."""
    if size > limits.CELLS:
        counts = []
        for tenth in range(10):
            file.seek(size * tenth // 10)
            piece = re.sub(rb'"[^"\n]*"', b"", file.read(100_000))
            counts.append(next(filter(None, map(piece.count, (b"\t", b";", b","))), 0) + piece.count(b"\n"))
        limits.check_shape(int(sum(counts) / 1_000_000 * size * 0.97), 1)
        file.seek(0)


def _sample(text: TextIO) -> str:
    sample = text.read(SAMPLE)
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", sample[:4000])) > len(sample[:4000]) / 100:
        raise _not_text()
    text.seek(0)
    return sample


def _read(
    text: TextIO,
    sample: str,
    encoding: str,
    separator: str | None,
    report: Callable[[], None],
    reopen: Callable[[], TextIO] | None = None,
) -> Sheet:
    start = re.match(r'\ufeff?(?:"?sep=(.)"?(?:\r\n|\r|\n))?', sample, re.IGNORECASE)
    assert start
    rows = sample[start.end() :]
    splitter = splitter_for(rows, separator or start[1] or find_separator(rows))
    text.seek(0)
    text.read(start.end())
    grid = read_grid(text, splitter, report)

    def text_of(wanted: range) -> str:
        assert reopen
        with reopen() as again:
            again.read(start.end())
            return text_of_rows(again, splitter, grid.pieces, wanted)

    dialect = Dialect(encoding, splitter.separator, _line_ending(rows), sep_line=bool(start[1]))
    has_quoted_rows = len(re.findall(r'(?m)^"[^"\n]+"[^"\w]', rows[:20_000])) > 2
    return Sheet(grid.cells, dialect, text_of if reopen else None, has_quoted_rows, as_written=grid.as_written)


def _line_ending(sample: str) -> str:
    """The commonest. Line breaks inside quoted cells do not count."""
    endings = re.findall(r"\r+\n|\n|\r", re.sub(r'"[^"]*"', "", sample[:20_000]))
    return Counter(ending[-2:] for ending in endings).most_common(1)[0][0] if endings else "\r\n"
