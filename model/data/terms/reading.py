"""Reading a term that was typed. Nothing in it is ever run as code."""

import difflib
import math
import re
import unicodedata
from dataclasses import dataclass, replace

from ... import limits
from ...errors import InputError
from ...i18n import _, listing, shortened
from ..columns import ParsedTable
from ..field import Field
from ..parse.categories import position_of
from ..parse.dates import read_dates
from ..table import texts
from .expression import Call, Date, Node, Number, Reference, Text, call, column_keys
from .kinds import Mismatch, Yield, yield_of
from .notation import SUPERSCRIPTS
from .operators import COMPARISONS, FUNCTIONS, LOGARITHMS
from .writing import quoted

SIGNS = "-+*/^<>=!(),[]×÷−·≤≥≠（）＋－＊／＾＜＞＝，"
_SAME_SIGN = {"×": "*", "·": "*", "÷": "/", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "**": "^", "==": "=", "<>": "!="}
_SAME_FUNCTION = {"ln": "log", "lg": "log10"}
_LOGARITHM_TO_BASE: dict[Node, str] = {Number(base): name for name, base in LOGARITHMS.items()}
_END = rf"(?=\s*(?:$|[{re.escape(SIGNS)}{SUPERSCRIPTS}]))"
_TOKEN = re.compile(
    rf"""(?P<date>[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}){_END}
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?){_END}
    |(?P<name>`(?:[^`]|``)*`)
    |(?P<text>"(?:[^"]|"")*"|'[^']*'|“[^”]*”)
    |(?P<sign>\*\*|[<>=!]=|<>|[{re.escape(SIGNS)}`"])
    |(?P<power>[{SUPERSCRIPTS}]+)
    |(?P<word>[^\s{re.escape(SIGNS)}`](?:[^{re.escape(SIGNS)}`]*[^\s{re.escape(SIGNS)}`])?)""",
    re.VERBOSE,
)
_CLOSING = {"(": ")", "[": "]"}


class TermError(InputError):
    """What is wrong with a term, and which of its characters are at fault."""

    def __init__(self, cause: str, text: str, start: int, end: int) -> None:
        marked = f"{text[max(0, start - 40) : start]}‹{shortened(text[start:end], 60)}›{text[end : end + 40]}"
        is_named = text[start:end] == text.strip() and shortened(text.strip()) in cause
        super().__init__(cause if is_named else _("In {term}: {cause}").format(term=marked, cause=cause))
        self.cause, self.start, self.end = cause, start, end


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str
    start: int
    end: int


def read_term(text: str, parsed: ParsedTable) -> Node:
    """Read a term. Text that is a column's header, position or name is that column, whatever signs it has in it.

    A header without its suffix comes last, so that a/b is still a ratio beside a column called a/b/c.
    """
    if field := parsed.named(text):
        return parsed.reference(field)
    try:
        return _Reader(text, parsed).whole()
    except TermError:
        if field := parsed.with_suffix(text):
            return parsed.reference(field)
        raise


class _Reader:
    """One method for each level of binding, from the loosest to the tightest."""

    def __init__(self, text: str, parsed: ParsedTable) -> None:
        self._text, self._parsed = text, parsed
        self._tokens = [*map(_token, _TOKEN.finditer(text)), _Token("end", "", len(text), len(text))]
        self._at = 0
        self._places: dict[int, tuple[Node, int, int]] = {}

    def whole(self) -> Node:
        if len(self._tokens) > limits.TERM_PARTS:
            message = _("A term can have at most {limit} names, numbers and signs.").format(limit=limits.TERM_PARTS)
            raise TermError(message, self._text, self._tokens[limits.TERM_PARTS - 1].start, len(self._text))
        node = self._comparison()
        if self._next.kind != "end":
            raise self._unexpected(self._next)
        self._yield_of(node)
        if not column_keys(node):
            cause = self._no_column(self._text.strip()) if isinstance(node, Number) else _("A term needs a column.")
            raise TermError(cause, self._text, 0, len(self._text))
        return node

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _take(self, *signs: str) -> _Token | None:
        token = self._next
        if token.kind != "sign" or token.text not in signs:
            return None
        self._at += 1
        return token

    def _placed(self, node: Node, start: int) -> Node:
        self._places[id(node)] = (node, start, self._tokens[self._at - 1].end)
        return node

    def _comparison(self) -> Node:
        start, left = self._next.start, self._sum()
        sign = self._take(*COMPARISONS)
        if sign is None:
            return left
        is_category = sign.text in ("=", "!=") and self._yield_of(left) is Yield.CATEGORIES
        right = self._label(left) if is_category else self._sum()
        if again := self._take(*COMPARISONS):
            raise self._error(_("For a range, multiply two comparisons, as in (x>1)*(x<5)."), again)
        return self._placed(call(sign.text, left, right), start)

    def _sum(self) -> Node:
        start, node = self._next.start, self._product()
        while sign := self._take("+", "-"):
            node = self._placed(call(sign.text, node, self._product()), start)
        return node

    def _product(self) -> Node:
        start, node = self._next.start, self._signed()
        while sign := self._take("*", "/"):
            node = self._placed(call(sign.text, node, self._signed()), start)
        return node

    def _signed(self) -> Node:
        if minus := self._take("-"):
            node = self._signed()
            return self._placed(
                Number(-node.value) if isinstance(node, Number) else call("negative", node), minus.start
            )
        return self._power()

    def _power(self) -> Node:
        start, node = self._next.start, self._atom()
        if (token := self._next).kind == "power":
            self._at += 1
            return self._placed(_raised(node, token.text), start)
        return self._placed(call("^", node, self._signed()), start) if self._take("^") else node

    def _atom(self) -> Node:
        if opening := self._take(*_CLOSING):
            node = self._comparison()
            self._close(opening)
            return node
        token = self._next
        if token.kind in ("sign", "power", "end"):
            raise self._unexpected(token, is_value_due=True)
        self._at += 1
        if token.kind == "word" and (opening := self._take("(")):
            return self._placed(self._function(token, opening), token.start)
        return self._placed(self._leaf(token), token.start)

    def _function(self, word: _Token, opening: _Token) -> Call:
        name = unicodedata.normalize("NFKC", word.text).lower()  # log₁₀ is log10.
        name = _SAME_FUNCTION.get(name, name)
        if name not in FUNCTIONS:
            message = _("There is no function called {name}. The functions are: {names}.")
            cause = message.format(name=shortened(word.text), names=listing(FUNCTIONS, 20))
            raise self._error(self._needs_backticks(word) or cause, word)
        arguments = [self._comparison()]
        while self._take(","):
            arguments.append(self._comparison())
        self._close(opening)
        if word.text.lower() == "log" and len(arguments) == 2 and arguments[1] in _LOGARITHM_TO_BASE:
            return call(_LOGARITHM_TO_BASE[arguments[1]], arguments[0])
        return call(name, *arguments)

    def _close(self, opening: _Token) -> None:
        if self._next.kind == "end":
            raise self._error(_("This bracket is not closed."), opening)
        if not self._take(_CLOSING[opening.text]):
            raise self._unexpected(self._next)

    def _leaf(self, token: _Token) -> Node:
        if token.kind in ("number", "date"):
            value = float(token.text if token.kind == "number" else read_dates(texts([token.text]), None).days[0])
            if not math.isfinite(value):
                raise self._error(_("This is not a possible number or date."), token)
            return Number(value) if token.kind == "number" else Date(value)
        if field := self._column(token):
            return self._parsed.reference(field)
        base = token.text.rstrip(SUPERSCRIPTS)
        if base != token.text and (field := self._column(replace(token, text=base))):
            column = self._parsed.reference(field)
            return _raised(self._placed(column, token.start), token.text.removeprefix(base))
        raise self._error(self._needs_backticks(token) or self._no_column(token.text), token)

    def _column(self, token: _Token) -> Field | None:
        if field := self._parsed.named(token.text, by_position=False):
            return field
        # In log(price/m2), with a column called price/m2, that column is meant and not price divided by m2.
        is_header_typed = token.kind == "word" and self._needs_backticks(token)
        return None if is_header_typed else self._parsed.with_suffix(token.text)

    def _label(self, categories: Node) -> Node:
        token = self._next
        if token.kind in ("sign", "end"):
            raise self._error(_("A category's name is needed here."), token)
        self._at += 1
        if isinstance(categories, Reference):
            levels = self._parsed.field_of(categories.key).contents.levels
            if position_of(token.text, levels) is None:
                message = _("There is no such category. The categories are: {names}.")
                raise self._error(message.format(names=listing(levels)), token)
        return self._placed(Text(token.text), token.start)

    def _yield_of(self, node: Node) -> Yield:
        try:
            return yield_of(node, self._parsed.kind_of)
        except Mismatch as mismatch:
            _node, start, end = self._places[id(mismatch.node)]
            raise TermError(str(mismatch), self._text, start, end) from mismatch

    def _needs_backticks(self, token: _Token) -> str:
        rest = self._text[token.start :].casefold()
        names = (name for field in self._parsed.fields for name in (field.name, field.label.header))
        found = [name for name in names if len(name) > len(token.text) and rest.startswith(name.casefold())]
        return _("A name with signs in it needs backticks: {name}").format(name=quoted(found[0])) if found else ""

    def _no_column(self, name: str) -> str:
        if any(field.label.is_suffixed(name) for field in self._parsed.fields):
            return self._parsed.no_column(name)
        names = {field.name.casefold(): field.name for field in self._parsed.fields}
        if ":" in name and all(part.strip() in names for part in name.casefold().split(":")):
            return _("Write a product with *, as in {term}.").format(term=shortened(name.replace(":", "*")))
        if near := difflib.get_close_matches(name.casefold()[:200], names, 1, 0.7):
            message = _("There is no column called {name}. Did you mean {near}?")
            return message.format(name=shortened(name), near=shortened(names[near[0]]))
        return self._parsed.no_column(name)

    def _unexpected(self, token: _Token, is_value_due: bool = False) -> TermError:
        if token.kind == "sign" and token.text in '`"':
            return self._error(_("This quotation mark is not closed."), token)
        if is_value_due:
            return self._error(_("A column or a number is needed here."), token)
        if token.kind == "sign" and token.text == ",":
            return self._error(_("Give one term at a time, and write decimals with a point."), token)
        if token.kind == "sign" and token.text in _CLOSING.values():
            return self._error(_("This bracket was not opened."), token)
        return self._error(_("A sign such as * or + is needed before this."), token)

    def _error(self, cause: str, token: _Token) -> TermError:
        return TermError(cause, self._text, token.start, token.end)


def _token(found: re.Match[str]) -> _Token:
    kind, text = found.lastgroup or "", found[0]
    if kind == "sign":
        text = _SAME_SIGN.get(text) or unicodedata.normalize("NFKC", text)
    elif kind in ("name", "text"):
        text = text[1:-1].replace(text[0] * 2, text[0])
    return _Token(kind, text, *found.span())


def _raised(base: Node, superscripts: str) -> Call:
    return call("^", base, float(unicodedata.normalize("NFKC", superscripts[:15])))
