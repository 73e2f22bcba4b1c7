"""A JavaScript literal, read as data. Nothing is evaluated."""

import re
from typing import Any, NoReturn

from skillshelf.model.errors import UnreadableError

GAP = r"(?:[\s\ufeff]|//[^\r\n]*+|/\*(?s:.*?)\*/)*+"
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
    """Raises `UnreadableError`. A scalar that is not text reads as None."""

    def __init__(self, source: str, start: int) -> None:
        self._source = source
        self._start = self._end = start
        self.next = ""  # the token that comes next; empty at the end
        self._take()

    def _take(self) -> str:
        found = _TOKEN.match(self._source, self._end)
        assert found
        taken, self.next = self.next, found[1]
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
        if depth > _DEPTH_LIMIT:
            raise UnreadableError(f"Its meta is nested more than {_DEPTH_LIMIT} levels deep.")
        if self.next == "(":
            self._take()
            inner = self.value(depth + 1)
            self._expect(")")
            return inner
        if self.next in ("{", "["):
            return self._collection(depth + 1)
        if _is_text(self.next):
            return _text(self._take())
        if not _SCALAR.fullmatch(self.next):
            self._refuse()
        self._take()
        return None

    def _collection(self, depth: int) -> Any:
        is_map, items = self._take() == "{", []
        closing = "}" if is_map else "]"
        while self.next != closing:
            items.append((self._key(), self.value(depth)) if is_map else self.value(depth))
            if self.next != closing:
                self._expect(",")
        self._take()
        return dict(items) if is_map else items

    def _key(self) -> str:
        if not _is_text(self.next) and not _KEY.fullmatch(self.next):
            self._refuse()
        key = _text(self._take()) if _is_text(self.next) else self._take()
        if key in _RESERVED_KEYS:
            raise UnreadableError(f"Its meta has the reserved key {key}.")
        self._expect(":")
        return key


def _is_text(token: str) -> bool:
    return len(token) > 1 and token[0] in "'\"`"


def _text(token: str) -> str:
    def unescaped(found: re.Match[str]) -> str:
        code = found[1] or found[2] or found[3]
        return chr(int(code, 16)) if code else _ESCAPED.get(found[4], found[4])

    text = _ESCAPE.sub(unescaped, re.sub(r"\r\n?", "\n", token[1:-1]))
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")  # joins escaped pairs
