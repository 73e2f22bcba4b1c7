"""Rewrites only those statements of a TOML text whose values change.

tomlkit edits one statement at a time here. On a whole file it regroups scattered tables, and removes with a table
the comments that follow it.
"""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

Keys = tuple[str, ...]
_Parser = Callable[[str], dict[str, Any]]
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_KEY = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^="'])+""")  # all that is before an assignment's =
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_CLOSING_BRACKETS = {"[": "]", "{": "}"}


@dataclass
class _Statement:
    """Holds a table's header, an assignment, a comment or a blank line. One that is removed has no text."""

    text: str
    table: Keys  # the one that it is in, or that it starts
    keys: Keys = ()  # of an assignment, from the top; empty for any other statement
    is_header: bool = False

    @property
    def is_content(self) -> bool:
        """Returns whether it is a header or an assignment."""
        return self.is_header or bool(self.keys)


def parse(text: str) -> dict[str, Any]:
    """Returns the values in a text of TOML 1.0 or 1.1. Raises `ValueError`."""
    text.encode()  # raises for bytes that were not UTF-8, which TOML forbids
    parser = _parser_for(text)
    return parser(text)


@lru_cache(maxsize=4)
def _parser_for(text: str) -> _Parser:
    """Returns tomllib's parser if it can read the text. tomlkit knows TOML 1.1, but is too slow to come first."""
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return _parse_with_tomlkit
    return tomllib.loads


def _parse_with_tomlkit(text: str) -> dict[str, Any]:
    import tomlkit  # slow to import

    try:
        return tomlkit.parse(text).unwrap()
    except tomlkit.exceptions.TOMLKitError as error:
        raise ValueError(str(error)) from error


def rewrite(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """Returns the text, which holds the `old` values, changed so that it holds the `new` ones."""
    newline = "\r\n" if "\r\n" in text else "\n"
    lacks_last_newline = bool(text) and not text.endswith("\n")
    if lacks_last_newline:
        text += newline
    document = _Document(text, newline)
    document.change((), old, new)
    if lacks_last_newline:
        return document.text().removesuffix(newline)
    return document.text()


def _statements(text: str) -> Iterator[_Statement]:
    """Splits a valid text into statements. Each is the shortest run of lines that can be parsed alone."""
    parser = _parser_for(text)
    table: Keys = ()
    pending = ""
    closer = ""  # of a value that has not ended yet; a line without it is not worth a try
    for line in _LINE.findall(text):
        pending += line
        if closer not in line:
            continue
        try:
            values = parser(pending)
        except ValueError:
            closer = _closer_of(pending)
            continue

        if not values:
            yield _Statement(pending, table)
        elif pending.lstrip().startswith("["):
            table = _only_path(values)
            yield _Statement(pending, table, is_header=True)
        else:
            # With a plain value in place of its own, an inline table's keys are not taken for a part of the key.
            own_keys = _only_path(parser(_key_text(pending) + "= 0"))
            yield _Statement(pending, table, keys=table + own_keys)
        pending = ""
        closer = ""


def _key_text(assignment: str) -> str:
    key: str = _KEY.findall(assignment)[0]
    return key


def _closer_of(assignment: str) -> str:
    """Returns the bracket or quote with which an assignment's value of several lines must end."""
    value = assignment[len(_key_text(assignment)) + len("=") :]
    opener = value.lstrip()[0]
    return _CLOSING_BRACKETS.get(opener, opener)


def _only_path(values: Any) -> Keys:
    """Returns the keys that lead down through nested tables of one key each."""
    keys = []
    while isinstance(values, dict) and values:
        (key,) = values
        keys.append(key)
        values = values[key]
    return tuple(keys)


class _Document:
    """Holds a text as statements, and changes them in place."""

    def __init__(self, text: str, newline: str) -> None:
        self._statements = list(_statements(text))
        self._newline = newline

    def text(self) -> str:
        return "".join(statement.text for statement in self._statements)

    def change(self, keys: Keys, old: Any, new: Any) -> None:
        """Turns the value under the keys from `old` into `new`. None stands for no value."""
        if old == new:
            return
        assignment = self._assignment_of(keys)
        if assignment and new is None:
            assignment.text = ""
        elif assignment:
            assignment.text = self._reassigned(assignment, old, new)
        elif isinstance(new if old is None else old, dict):
            self._change_table(keys, old or {}, new)
        elif _is_list_of_tables(old or new):
            self._change_list_of_tables(keys, old or [], new or [])
        else:
            self._insert(keys, new)

    def _assignment_of(self, keys: Keys) -> _Statement | None:
        """Returns the statement that sets the whole value under the keys, if one does."""
        if not keys:
            return None
        for statement in self._statements:
            if statement.keys == keys:
                return statement
        return None

    def _change_table(self, keys: Keys, old: dict[str, Any], new: dict[str, Any] | None) -> None:
        new_values = new or {}
        for key in old | new_values:
            self.change((*keys, key), old.get(key), new_values.get(key))
        if new is None:
            self._remove_tables(keys, removed=[True])

    def _change_list_of_tables(self, keys: Keys, old: list[Any], new: list[Any]) -> None:
        self._remove_tables(keys, removed=[item not in new for item in old])
        for item in new:
            if item not in old:
                self._append_table(f"[[{_dotted(keys)}]]", keys, item)

    def _reassigned(self, assignment: _Statement, old: Any, new: Any) -> str:
        """Returns an assignment's text with the new value. Its comments stay, and so do a list's unchanged items."""
        import tomlkit  # slow to import

        document = tomlkit.parse(assignment.text)
        *parent_keys, key = assignment.keys[len(assignment.table) :]
        parent: Any = document
        for parent_key in parent_keys:
            parent = parent[parent_key]

        if isinstance(old, list) and isinstance(new, list):
            items = parent[key]
            for index in reversed(range(len(old))):
                if old[index] not in new:
                    del items[index]
            items.extend(tomlkit.value(_inline(item)) for item in new if item not in old)
        else:
            parent[key] = tomlkit.value(_inline(new))
        return re.sub(r"\r?\n", self._newline, tomlkit.dumps(document))

    def _remove_tables(self, keys: Keys, removed: list[bool]) -> None:
        """Removes tables of one name, but not their comment lines. `removed` says for each in turn whether it goes."""
        verdicts = iter(removed)
        table_goes = False
        for index, statement in enumerate(self._statements):
            if statement.is_header and statement.text:
                table_goes = False
                if statement.table == keys:
                    table_goes = next(verdicts, False)
                if table_goes:
                    self._remove_blank_line_before(index)
            if table_goes and statement.is_content:
                statement.text = ""

    def _remove_blank_line_before(self, index: int) -> None:
        if index == 0:
            return
        previous = self._statements[index - 1]
        if not previous.text.strip():
            previous.text = ""

    def _insert(self, keys: Keys, value: Any) -> None:
        """Adds an assignment after the last statement of its table, or else in a new table at the end."""
        table = keys[:-1]
        for index in reversed(range(len(self._statements))):
            neighbour = self._statements[index]
            if _is_part_of(neighbour, table):
                self._statements.insert(index + 1, self._assignment(neighbour.table, keys, value))
                return
        self._append_table(f"[{_dotted(table)}]", table, {keys[-1]: value})

    def _append_table(self, header: str, table: Keys, values: dict[str, Any]) -> None:
        if self._statements:
            self._statements.append(_Statement(self._newline, table))
        self._statements.append(_Statement(header + self._newline, table, is_header=True))
        for key, value in values.items():
            self._statements.append(self._assignment(table, (*table, key), value))

    def _assignment(self, table: Keys, keys: Keys, value: Any) -> _Statement:
        """Returns a new statement that sets the value, for a place under the table's header."""
        own_keys = keys[len(table) :]
        return _Statement(f"{_dotted(own_keys)} = {_inline(value)}{self._newline}", table, keys)


def _is_list_of_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _is_part_of(statement: _Statement, table: Keys) -> bool:
    """Returns whether a statement starts the table or sets a value in it, under its header or by a dotted key."""
    if not statement.text:
        return False
    if statement.table == table:
        return statement.is_content
    is_under_outer_header = len(statement.table) < len(table)
    return is_under_outer_header and statement.keys[: len(table)] == table


def _dotted(keys: Keys) -> str:
    return ".".join(_key(key) for key in keys)


def _key(key: str) -> str:
    return key if _BARE_KEY.fullmatch(key) else _inline(key)


def _inline(value: Any) -> str:
    """Returns a value as TOML on one line."""
    if isinstance(value, dict):
        pairs = [f"{_key(key)} = {_inline(inner)}" for key, inner in value.items()]
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(_inline(item) for item in value) + "]"
    # JSON writes a scalar as TOML does, except that it leaves the DEL character unescaped.
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")
