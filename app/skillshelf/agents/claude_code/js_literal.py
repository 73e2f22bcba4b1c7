"""Reads a JavaScript literal as data, for the `meta` object that opens a workflow. Nothing is evaluated."""

import re
from typing import Any, NoReturn

from skillshelf.model.errors import UnreadableError

GAP = r"(?:[\s\ufeff]|//[^\r\n]*+|/\*(?s:.*?)\*/)*+"  # white space and comments
# A token is a string, a regular expression, a number, a word, any other character, or the end.
_TOKEN = re.compile(
    GAP
    + r"""(
        '(?:[^'\\\r\n]|\\\r\n|\\.)*+' | "(?:[^"\\\r\n]|\\\r\n|\\.)*+" | `(?:[^`\\$]|\\.|\$(?!\{))*+`
        | /(?:[^/\\\r\n]|\\.)++/[a-z]*
        | -?\.?[0-9](?:[eE][-+]|[\w.])*+ | [\w$]++ | . | \Z
    )""",
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(
    r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{(10[0-9a-fA-F]{4}|[0-9a-fA-F]{1,5})\}|(.))", re.DOTALL
)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_KEY = re.compile(r"[\w$]+")
_SCALAR = re.compile(r"true|false|null|-?\.?[0-9].*|/.+")
_RESERVED_KEYS = ("__proto__", "constructor", "prototype")
_DEPTH_LIMIT = 64


class LiteralReader:
    """Reads a literal token by token, and raises `UnreadableError` at anything that would have to be evaluated."""

    def __init__(self, source: str, start: int) -> None:
        self._source = source
        self._start = self._end = start
        self.next = ""  # the token that comes next; empty at the end
        self._take()

    def _take(self) -> str:
        """Returns the next token, and looks ahead to the one after it."""
        found = _TOKEN.match(self._source, self._end)
        assert found
        taken = self.next
        self.next = found[1]
        self._start, self._end = found.span(1)
        return taken

    def _refuse(self) -> NoReturn:
        line = self._source.count("\n", 0, self._start) + 1
        raise UnreadableError(
            f"Its meta is not a plain literal at line {line}. It may hold no variable, call, ${{…}} or +."
        )

    def _expect(self, token: str) -> None:
        if self.next != token:
            self._refuse()
        self._take()

    def value(self, depth: int = 0) -> Any:
        """Returns the value that comes next. A scalar that is not text reads as None, as only text is listed."""
        if depth > _DEPTH_LIMIT:
            raise UnreadableError(f"Its meta is nested more than {_DEPTH_LIMIT} levels deep.")
        if self.next == "(":
            self._take()
            inner = self.value(depth + 1)
            self._expect(")")
            return inner
        if self.next == "{":
            return self._object(depth + 1)
        if self.next == "[":
            return self._array(depth + 1)
        if _is_text(self.next):
            return _text(self._take())
        if not _SCALAR.fullmatch(self.next):
            self._refuse()
        self._take()
        return None

    def _object(self, depth: int) -> dict[str, Any]:
        self._expect("{")
        members = {}
        while self.next != "}":
            key = self._key()
            members[key] = self.value(depth)
            if self.next != "}":
                self._expect(",")
        self._take()
        return members

    def _array(self, depth: int) -> list[Any]:
        self._expect("[")
        items = []
        while self.next != "]":
            items.append(self.value(depth))
            if self.next != "]":
                self._expect(",")
        self._take()
        return items

    def _key(self) -> str:
        if _is_text(self.next):
            key = _text(self._take())
        elif _KEY.fullmatch(self.next):
            key = self._take()
        else:
            self._refuse()
        if key in _RESERVED_KEYS:
            raise UnreadableError(f"Its meta has the reserved key {key}.")
        self._expect(":")
        return key


def _is_text(token: str) -> bool:
    return len(token) > 1 and token[0] in "'\"`"


def _text(token: str) -> str:
    """Returns the text that a quoted token stands for."""
    inside = re.sub(r"\r\n?", "\n", token[1:-1])
    text = _ESCAPE.sub(_unescaped, inside)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")  # joins escaped pairs


def _unescaped(escape: re.Match[str]) -> str:
    two_digits, four_digits, in_braces, character = escape.groups()
    if code := two_digits or four_digits or in_braces:
        return chr(int(code, 16))
    return _ESCAPED.get(character, character)
