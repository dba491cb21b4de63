"""A lesson's words: **bold**, *italics*, `code`, $mathematics$ and lines of it. Nothing else is markup."""

import html
import re
import unicodedata
from collections.abc import Callable

_MARKS = ((r"\*\*(.+?)\*\*", "b"), (r"\*(\S(?:[^*]*\S)?)\*", "i"))
_SIGNS = {"sum": "Σ", "times": "×", "cdot": "·", "sqrt": "√", "partial": "∂", "leq": "≤", "geq": "≥", "approx": "≈"}
_ONLY_LAYOUT = ("left", "right", "mathrm", "mathbf", "text")
_SET_APART = re.compile(r"`([^`]*)`|(?<![$\d])\$([^\s$](?:[^$\n\u2e80-\uffff]*[^\s$\u2e80-\uffff])?)\$(?![$\d])")
"""Code or mathematics. Dollars that touch a space or a digit on the wrong side are money, as in $5 or $10."""


def paragraphs_of(text: object) -> list[str]:
    return [part.strip() for part in re.split(r"\n\s*\n", str(text)) if part.strip()]


def mathematics_in(paragraph: str) -> str | None:
    """The TeX of a paragraph that stands between pairs of dollars."""
    found = re.fullmatch(r"\$\$(.+)\$\$", paragraph, re.DOTALL)
    return " ".join(found[1].split()) if found else None


def as_html(paragraph: str, set_mathematics: Callable[[str], str] = html.escape) -> str:
    apart: list[str] = []

    def put_aside(found: re.Match[str]) -> str:
        apart.append(set_mathematics(found[2]) if found[2] else f"<code>{html.escape(found[1], quote=False)}</code>")
        return "\0"

    text = html.escape(_SET_APART.sub(put_aside, paragraph), quote=False)
    for pattern, tag in _MARKS:
        text = re.sub(pattern, rf"<{tag}>\1</{tag}>", text)
    return "<p>" + re.sub("\0", lambda _place: apart.pop(0), text.replace("\n", "<br>")) + "</p>"


def _readable(tex: str) -> str:
    """Mathematics as a line of text, for a PDF or a cell."""

    def sign(command: re.Match[str]) -> str:
        size = "CAPITAL" if command[1][0].isupper() else "SMALL"
        try:
            return _SIGNS.get(command[1]) or unicodedata.lookup(
                f"GREEK {size} LETTER {command[1].upper()}".replace("LAMBDA", "LAMDA")
            )
        except KeyError:
            return "" if command[1] in _ONLY_LAYOUT else command[1]

    tex = re.sub(r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", tex)
    tex = re.sub(r"\((\w+)\)(?=/)|(?<=/)\((\w+)\)", r"\1\2", tex)
    tex = re.sub(r"\\hat\s*\{?(\w)\}?", "\\1\u0302", tex)
    tex = re.sub(r"(?<=[_^])\{(.)\}", r"\1", re.sub(r"\\([A-Za-z]+)", sign, re.sub(r"\\[,;! ]", " ", tex)))
    return html.escape(unicodedata.normalize("NFC", tex.translate(str.maketrans("{}", "()"))))


def as_plain_text(paragraph: str) -> str:
    return html.unescape(re.sub("<[^>]+>", "", as_html(paragraph, _readable).replace("<br>", " ")))
