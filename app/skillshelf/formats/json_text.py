"""Rewrites only those parts of a JSON text whose values change. Comments and layout stay."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillshelf.formats.jsonc import COMMENT, TRAILING_COMMA, blank

_SPACE = re.compile(r"\s*")
_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)
_BLANKS = " \t\r\n"

Splice = tuple[int, int, str]


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int
    comma: int | None


def rewrite(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    if not blank(COMMENT, text).strip():
        text += "{}\n" if not text or text.endswith("\n") else "\n{}\n"
    document = _Document(text)
    pieces, position = [], 0
    for start, end, replacement in sorted(document.splices(document.skip(0), old, new), key=lambda s: s[:2]):
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


class _Document:
    def __init__(self, text: str) -> None:
        self._text = text
        self._bare = blank(COMMENT, text)
        self._strict = blank(TRAILING_COMMA, self._bare)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._step = found[1] if (found := _INDENT.search(self._bare)) else "  "
        self._decode = json.JSONDecoder().raw_decode

    def skip(self, position: int) -> int:
        found = _SPACE.match(self._bare, position)
        return found.end() if found else position

    def splices(self, start: int, old: Any, new: Any) -> Iterator[Splice]:
        """For the value that begins at `start`."""
        if type(old) is not type(new) or not isinstance(old, dict | list):
            yield start, self._decode(self._strict, start)[1], self._render(new, self._margin(start))
            return
        members, close = self._members(start)
        if isinstance(old, dict):
            kept = [member for member in members if member.key in new]
            added = [(_dump(key) + ": ", value) for key, value in new.items() if key not in old]
            for key, member in {member.key: member for member in kept}.items():  # the last of equal keys counts
                if old[key] != new[key]:
                    yield from self.splices(member.value_start, old[key], new[key])
        else:
            kept, waiting = [], new[::-1]
            for member, item in zip(members, old, strict=True):
                if waiting and waiting[-1] == item:
                    kept.append(member)
                    waiting.pop()
            added = [("", item) for item in reversed(waiting)]
        yield from self._removals(members, set(kept))
        yield from self._ending(start, close, members, kept, added)

    def _members(self, start: int) -> tuple[list[_Member], int]:
        members, position = [], self.skip(start + 1)
        while self._bare[position] not in "}]":
            key, value_start = "", position
            if self._bare[start] == "{":
                key, key_end = self._decode(self._strict, position)
                value_start = self.skip(self.skip(key_end) + 1)
            end = self._decode(self._strict, value_start)[1]
            following = self.skip(end)
            comma = following if self._bare[following] == "," else None
            members.append(_Member(key, position, value_start, end, comma))
            position = following if comma is None else self.skip(comma + 1)
        return members, position

    def _removals(self, members: list[_Member], kept: set[_Member]) -> Iterator[Splice]:
        for member in members:
            if member not in kept:
                before = self._back(member.start)
                after_comment = self._bare[before - 1] != self._text[before - 1]
                ends_line = self._text[(member.comma or member.end - 1) + 1] in "\r\n"
                # What follows on its line must not join a line comment above.
                if comments := self._comments(member):
                    yield member.start, member.end, comments
                else:
                    yield member.start if after_comment and not ends_line else before, member.end, ""
                if member.comma:
                    yield member.comma, member.comma + 1, ""

    def _comments(self, member: _Member) -> str:
        """Those inside a member, which are the user's even where the member is ours."""
        found = COMMENT.finditer(self._text, member.start, member.end)
        return "".join(comment[0] + self._newline + self._margin(member.start) for comment in found if not comment[1])

    def _ending(
        self, start: int, close: int, members: list[_Member], kept: list[_Member], added: list[tuple[str, Any]]
    ) -> Iterator[Splice]:
        """New members, and the comma before them."""
        trailing = "," if members and members[-1].comma else ""
        if kept and added and not kept[-1].comma:
            yield kept[-1].end, kept[-1].end, ","
        if kept and not added and not trailing and (comma := kept[-1].comma):
            yield comma, comma + 1, ""
        end, outer = self._back(close), self._margin(start)
        if not added:
            if not kept and self._text[start:close] == self._bare[start:close]:
                yield end, close, ""
        elif members and "\n" not in self._text[start:close]:
            yield end, end, ",".join(f" {label}{_dump(value)}" for label, value in added) + trailing
        else:
            margin = (members and self._margin(members[-1].start)) or outer + self._step
            lines = ",".join(self._newline + margin + label + self._render(value, margin) for label, value in added)
            has_line_end = members or "\n" in self._text[end:close]
            yield end, end, lines + trailing + ("" if has_line_end else self._newline + outer)

    def _back(self, position: int) -> int:
        while self._text[position - 1] in _BLANKS:
            position -= 1
        return position

    def _margin(self, position: int) -> str:
        line = self._text[self._text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _render(self, value: Any, margin: str) -> str:
        return _dump(value, self._step).replace("\n", self._newline + margin)


def _dump(value: Any, indent: str | None = None) -> str:
    # A name that is not valid Unicode becomes a JSON escape.
    return json.dumps(value, ensure_ascii=False, indent=indent).encode("utf-8", "backslashreplace").decode()
