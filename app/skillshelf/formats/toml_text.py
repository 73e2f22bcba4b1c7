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
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_KEY = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^="'])+""")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


@dataclass
class _Statement:
    text: str
    table: Keys
    keys: Keys = ()  # from the top; empty for a header, a comment or a blank line
    is_header: bool = False


def parse(text: str) -> dict[str, Any]:
    text.encode()  # TOML must be valid UTF-8
    return _parser(text)(text)


@lru_cache(maxsize=4)
def _parser(text: str) -> Callable[[str], dict[str, Any]]:
    """tomlkit knows TOML 1.1, but is too slow to be the first choice. Both raise `ValueError`."""
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return _parse_newer
    return tomllib.loads


def _parse_newer(text: str) -> dict[str, Any]:
    import tomlkit

    try:
        return tomlkit.parse(text).unwrap()
    except tomlkit.exceptions.TOMLKitError as error:
        raise ValueError(str(error)) from error


def rewrite(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    unended = bool(text) and not text.endswith("\n")
    document = _Document(text + newline * unended, newline)
    document.change((), old, new)
    result = "".join(statement.text for statement in document.statements)
    return result.removesuffix(newline) if unended else result


def _statements(text: str) -> Iterator[_Statement]:
    table: Keys = ()
    pending, closer, loads = "", "", _parser(text)
    for line in _LINE.findall(text):
        pending += line
        if closer not in line:
            continue
        try:
            values = loads(pending)
        except ValueError:  # a value of several lines, which can end only with its bracket or quote
            opener = pending[len(_KEY.findall(pending)[0]) + 1 :].lstrip()[0]
            closer = {"[": "]", "{": "}"}.get(opener, opener)
            continue
        if not values:
            yield _Statement(pending, table)
        elif pending.lstrip().startswith("["):
            yield _Statement(pending, table := _path(values), is_header=True)
        else:
            yield _Statement(pending, table, table + _path(loads(_KEY.findall(pending)[0] + "= 0")))
        pending = closer = ""


def _path(values: Any) -> Keys:
    if not isinstance(values, dict) or not values:
        return ()
    ((key, inner),) = values.items()
    return key, *_path(inner)


class _Document:
    def __init__(self, text: str, newline: str) -> None:
        self.statements = list(_statements(text))
        self._newline = newline

    def change(self, keys: Keys, old: Any, new: Any) -> None:
        """None stands for no value."""
        if old == new:
            return
        if keys and (statement := next((s for s in self.statements if s.keys == keys), None)):
            statement.text = "" if new is None else self._reassigned(statement, old, new)
        elif isinstance(new if old is None else old, dict):
            for key in (old or {}) | (new or {}):
                self.change((*keys, key), (old or {}).get(key), (new or {}).get(key))
            if new is None:
                self._remove_tables(keys, [True])
        elif isinstance(old or new, list) and isinstance((old or new)[0], dict):
            self._remove_tables(keys, [item not in (new or ()) for item in old or ()])
            for item in new or ():
                if item not in (old or ()):
                    self._append(f"[[{_dotted(keys)}]]", keys, item)
        else:
            self._insert(keys, new)

    def _reassigned(self, statement: _Statement, old: Any, new: Any) -> str:
        import tomlkit  # slow to import

        document = tomlkit.parse(statement.text)
        *above, last = statement.keys[len(statement.table) :]
        parent: Any = document
        for key in above:
            parent = parent[key]
        if isinstance(old, list) and isinstance(new, list):
            for index in reversed(range(len(old))):
                if old[index] not in new:
                    del parent[last][index]
            parent[last].extend(tomlkit.value(_inline(item)) for item in new if item not in old)
        else:
            parent[last] = tomlkit.value(_inline(new))
        return re.sub(r"\r?\n", self._newline, tomlkit.dumps(document))

    def _remove_tables(self, keys: Keys, removed: list[bool]) -> None:
        """`removed` tells, for each table of this name in turn, whether it goes. Comment lines stay."""
        verdicts, going = iter(removed), False
        for index, statement in enumerate(self.statements):
            if statement.is_header and statement.text:
                going = statement.table == keys and next(verdicts, False)
                if going and index and not self.statements[index - 1].text.strip():
                    self.statements[index - 1].text = ""
            if going and (statement.is_header or statement.keys):
                statement.text = ""

    def _insert(self, keys: Keys, value: Any) -> None:
        table = keys[:-1]
        for index, near in reversed(list(enumerate(self.statements))):
            in_table = near.table == table and (near.is_header or near.keys)
            if near.text and (in_table or (len(near.table) < len(table) and near.keys[: len(table)] == table)):
                line = f"{_dotted(keys[len(near.table) :])} = {_inline(value)}{self._newline}"
                self.statements.insert(index + 1, _Statement(line, near.table, keys))
                return
        self._append(f"[{_dotted(table)}]", table, {keys[-1]: value})

    def _append(self, header: str, table: Keys, values: dict[str, Any]) -> None:
        if self.statements:
            self.statements.append(_Statement(self._newline, table))
        self.statements.append(_Statement(header + self._newline, table, is_header=True))
        for key, value in values.items():
            line = f"{_dotted((key,))} = {_inline(value)}{self._newline}"
            self.statements.append(_Statement(line, table, (*table, key)))


def _dotted(keys: Keys) -> str:
    return ".".join(key if _BARE_KEY.fullmatch(key) else _inline(key) for key in keys)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_dotted((key,))} = {_inline(inner)}" for key, inner in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")
