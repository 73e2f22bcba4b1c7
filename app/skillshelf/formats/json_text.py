"""Rewrites only those parts of a JSON text whose values change. Comments and layout stay.

A container is an object or a list. Its members are the object's pairs, or the list's items.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillshelf.formats.jsonc import COMMENT, TRAILING_COMMA, blank

_SPACE = re.compile(r"\s*")
_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)
_BLANKS = " \t\r\n"
_DEFAULT_INDENT = "  "


class _Replacement(NamedTuple):
    """Puts new text in place of a range of the old."""

    start: int
    end: int
    text: str


class _Member(NamedTuple):
    """Says where one member is written."""

    key: str  # empty in a list
    start: int
    value_start: int
    end: int
    comma: int | None  # the position of the comma after it


class _Container(NamedTuple):
    """Says where an object or a list is written."""

    opening: int  # the positions of its two brackets
    closing: int
    members: list[_Member]

    @property
    def has_trailing_comma(self) -> bool:
        return bool(self.members) and self.members[-1].comma is not None


class _NewMember(NamedTuple):
    """Holds a member that is yet to be written."""

    label: str  # the key with its colon; empty in a list
    value: Any


def rewrite(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """Returns the text, which holds the `old` values, changed so that it holds the `new` ones."""
    text = _with_an_object(text)
    document = _Document(text)
    replacements = list(document.replacements(document.skip_space(0), old, new))
    # The sort is stable, so two insertions at one position keep their order.
    replacements.sort(key=lambda replacement: (replacement.start, replacement.end))

    pieces = []
    position = 0
    for replacement in replacements:
        pieces.append(text[position : replacement.start])
        pieces.append(replacement.text)
        position = replacement.end
    pieces.append(text[position:])
    return "".join(pieces)


def _with_an_object(text: str) -> str:
    """Adds an empty object to a text that holds nothing but comments and space."""
    if blank(COMMENT, text).strip():
        return text
    if text and not text.endswith("\n"):
        text += "\n"
    return text + "{}\n"


class _Document:
    """Works out the replacements for one text."""

    def __init__(self, text: str) -> None:
        # A position means the same in all three texts.
        self._text = text
        self._uncommented = blank(COMMENT, text)
        self._strict = blank(TRAILING_COMMA, self._uncommented)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        first_indent = _INDENT.search(self._uncommented)
        self._indent = first_indent[1] if first_indent else _DEFAULT_INDENT
        self._decoder = json.JSONDecoder()

    def replacements(self, start: int, old: Any, new: Any) -> Iterator[_Replacement]:
        """Yields what turns the value that is written at `start` from `old` into `new`."""
        same_kind_of_container = type(old) is type(new) and isinstance(old, dict | list)
        if not same_kind_of_container:
            _, end = self._read_value(start)
            yield _Replacement(start, end, self._render(new, self._margin(start)))
            return

        container = self._read_container(start)
        if isinstance(old, dict):
            kept, added = _compare_objects(container.members, old, new)
            yield from self._changed_values(kept, old, new)
        else:
            kept, added = _compare_lists(container.members, old, new)

        staying = set(kept)
        for member in container.members:
            if member not in staying:
                yield from self._removal(member)
        if added:
            yield from self._additions(container, kept, added)
        else:
            yield from self._tidy_end(container, kept)

    def _changed_values(self, kept: list[_Member], old: dict[str, Any], new: dict[str, Any]) -> Iterator[_Replacement]:
        by_key = {member.key: member for member in kept}  # the last of equal keys counts
        for key, member in by_key.items():
            if old[key] != new[key]:
                yield from self.replacements(member.value_start, old[key], new[key])

    def _read_value(self, start: int) -> tuple[Any, int]:
        """Returns the value that is written at `start`, and where it ends."""
        return self._decoder.raw_decode(self._strict, start)

    def _read_container(self, opening: int) -> _Container:
        is_object = self._uncommented[opening] == "{"
        members = []
        position = self.skip_space(opening + 1)
        while self._uncommented[position] not in "}]":
            member = self._read_member(position, has_key=is_object)
            members.append(member)
            position = self.skip_space(_end_with_comma(member))
        return _Container(opening=opening, closing=position, members=members)

    def _read_member(self, start: int, has_key: bool) -> _Member:
        key = ""
        value_start = start
        if has_key:
            key, key_end = self._read_value(start)
            colon = self.skip_space(key_end)
            value_start = self.skip_space(colon + 1)
        _, end = self._read_value(value_start)
        following = self.skip_space(end)
        comma = following if self._uncommented[following] == "," else None
        return _Member(key=key, start=start, value_start=value_start, end=end, comma=comma)

    def _removal(self, member: _Member) -> Iterator[_Replacement]:
        """Removes a member and its comma. Comments inside it stay, as they are the user's."""
        if comments := self._comments_inside(member):
            yield _Replacement(member.start, member.end, comments)
        else:
            yield _Replacement(self._removal_start(member), member.end, "")
        if member.comma is not None:
            yield _Replacement(member.comma, member.comma + 1, "")

    def _removal_start(self, member: _Member) -> int:
        """Returns where the space before a member starts, or where the member does if that space must stay."""
        space_start = self._space_start(member.start)
        follows_comment = self._uncommented[space_start - 1] != self._text[space_start - 1]
        ends_its_line = self._text[_end_with_comma(member)] in "\r\n"
        if follows_comment and not ends_its_line:
            return member.start  # the rest of its line must not join a line comment above
        return space_start

    def _comments_inside(self, member: _Member) -> str:
        """Returns the comments inside a member, each on a line of its own."""
        comments = ""
        for found in COMMENT.finditer(self._text, member.start, member.end):
            is_string = bool(found[1])
            if not is_string:
                comments += found[0] + self._newline + self._margin(member.start)
        return comments

    def _additions(self, container: _Container, kept: list[_Member], added: list[_NewMember]) -> Iterator[_Replacement]:
        """Writes new members at the end of a container, laid out like those that it has."""
        if kept and kept[-1].comma is None:
            yield _Replacement(kept[-1].end, kept[-1].end, ",")

        end = self._space_start(container.closing)
        is_on_one_line = "\n" not in self._text[container.opening : container.closing]
        if container.members and is_on_one_line:
            text = ",".join(f" {member.label}{_dump(member.value)}" for member in added)
        else:
            text = self._on_new_lines(container, added)
        if container.has_trailing_comma:
            text += ","
        if not container.members and "\n" not in self._text[end : container.closing]:
            text += self._newline + self._margin(container.opening)  # for the closing bracket
        yield _Replacement(end, end, text)

    def _on_new_lines(self, container: _Container, added: list[_NewMember]) -> str:
        """Returns the new members one to a line, under the last member or else one step in from the container."""
        margin = ""
        if container.members:
            margin = self._margin(container.members[-1].start)
        if not margin:
            margin = self._margin(container.opening) + self._indent
        lines = [margin + member.label + self._render(member.value, margin) for member in added]
        return ",".join(self._newline + line for line in lines)

    def _tidy_end(self, container: _Container, kept: list[_Member]) -> Iterator[_Replacement]:
        """Removes the comma that removals would leave last, or the space inside a container that they empty."""
        if kept:
            comma = kept[-1].comma
            if comma is not None and not container.has_trailing_comma:
                yield _Replacement(comma, comma + 1, "")
            return
        inside = slice(container.opening, container.closing)
        has_comments = self._text[inside] != self._uncommented[inside]
        if not has_comments:
            yield _Replacement(self._space_start(container.closing), container.closing, "")

    def skip_space(self, position: int) -> int:
        """Returns the first position from this one on that is neither space nor comment."""
        found = _SPACE.match(self._uncommented, position)
        return found.end() if found else position

    def _space_start(self, position: int) -> int:
        """Returns where the space before a position starts."""
        while self._text[position - 1] in _BLANKS:
            position -= 1
        return position

    def _margin(self, position: int) -> str:
        """Returns the indentation of the line that holds a position."""
        line_start = self._text.rfind("\n", 0, position) + 1
        line = self._text[line_start:position]
        return line.removesuffix(line.lstrip(" \t"))

    def _render(self, value: Any, margin: str) -> str:
        """Returns a value as indented JSON, with the margin before each line but the first."""
        return _dump(value, self._indent).replace("\n", self._newline + margin)


def _compare_objects(
    members: list[_Member], old: dict[str, Any], new: dict[str, Any]
) -> tuple[list[_Member], list[_NewMember]]:
    """Returns the members whose keys stay, and those to add."""
    kept = [member for member in members if member.key in new]
    added = [_NewMember(f"{_dump(key)}: ", value) for key, value in new.items() if key not in old]
    return kept, added


def _compare_lists(members: list[_Member], old: list[Any], new: list[Any]) -> tuple[list[_Member], list[_NewMember]]:
    """Returns the members that, in their order, make up the start of the new list, and the rest of that list."""
    kept: list[_Member] = []
    for member, item in zip(members, old, strict=True):
        next_index = len(kept)
        if next_index < len(new) and new[next_index] == item:
            kept.append(member)
    added = [_NewMember("", item) for item in new[len(kept) :]]
    return kept, added


def _end_with_comma(member: _Member) -> int:
    if member.comma is None:
        return member.end
    return member.comma + 1


def _dump(value: Any, indent: str | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    # A name that is not valid Unicode becomes a JSON escape.
    return text.encode("utf-8", "backslashreplace").decode()
