"""Edits a settings file's bytes. The simulation and the writer both use these pure functions."""

import codecs
import copy
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from skillshelf.formats import json_text, toml_text
from skillshelf.formats.jsonc import COMMENT, blank, parse_object, value_at
from skillshelf.model.disk import Disk, Kind
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.plan import Edit, Syntax

Values = dict[str, Any]
_BYTE_ORDER_MARK = "\ufeff"


def by_file(edits: Iterable[Edit]) -> Mapping[str, Sequence[Edit]]:
    """Returns the edits of each file, in their order."""
    grouped = defaultdict(list)
    for edit in edits:
        grouped[edit.file].append(edit)
    return grouped


def left_alone(file: str, cause: object) -> RefusalError:
    """Returns the refusal to edit a file. The cause is a sentence."""
    return RefusalError(f"{file} is left alone. {cause}")


def content_of(disk: Disk, file: str) -> bytes | None:
    """Returns a file's bytes, or None if it is missing. Refuses a file that cannot be read."""
    try:
        if disk.kind(file) is Kind.MISSING:
            return None
        return disk.content(file)
    except UnreadableError as error:
        raise left_alone(file, error) from error


def parse(file: str, syntax: Syntax, content: bytes | None) -> Values:
    """Returns the values in a file's bytes. Refuses a file that is not valid in its syntax."""
    try:
        text = _decode(content).removeprefix(_BYTE_ORDER_MARK)
        if syntax == "toml":
            return toml_text.parse(text)
        lenient = syntax == "jsonc"
        return parse_object(text, comments=lenient, trailing_commas=lenient)
    except (ValueError, RecursionError) as error:
        language = "TOML" if syntax == "toml" else "JSON"
        raise left_alone(file, f"It is not valid {language}: {error}.") from error


def edited(content: bytes | None, edits: Sequence[Edit]) -> tuple[bytes | None, list[Edit]]:
    """Returns one file's bytes after the edits, and the edits that lead back. None stands for no file."""
    file = edits[0].file
    syntax = edits[0].syntax
    old = parse(file, syntax, content)

    new = copy.deepcopy(old)
    inverses = []
    for edit in edits:
        if inverse := apply(new, edit):
            inverses.append(inverse)
    if new == old:
        return content, []

    result = _rewritten(content, syntax, old, new)
    if parse(file, syntax, result) != new:
        raise left_alone(file, "It is laid out in a way that skillshelf cannot edit safely.")
    inverses.reverse()
    return result, inverses


def _rewritten(content: bytes | None, syntax: Syntax, old: Values, new: Values) -> bytes:
    """Returns the bytes with the new values in place of the old, in the same encoding and layout."""
    text = _decode(content)
    mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
    rewrite = toml_text.rewrite if syntax == "toml" else json_text.rewrite
    new_text = mark + rewrite(text.removeprefix(mark), old, new)
    encoding, errors = _codec(content)
    return new_text.encode(encoding, errors)


def check(values: Values, edit: Edit) -> None:
    """Refuses an edit that needs a map or a list where the file has a value of another kind."""
    value: Any = values
    for depth, key in enumerate(edit.keys, 1):
        if key not in value:
            return
        value = value[key]
        if depth < len(edit.keys):
            if not isinstance(value, dict):
                raise _wrong_kind(edit.file, edit.keys[:depth], "map")
        elif edit.action != "set" and not isinstance(value, list):
            raise _wrong_kind(edit.file, edit.keys, "list")


def _wrong_kind(file: str, keys: Sequence[str], needed: str) -> RefusalError:
    return left_alone(file, f"Its {'.'.join(keys)} is not a {needed}.")


def apply(values: Values, edit: Edit) -> Edit | None:
    """Changes the values, and returns the edit that leads back. Returns None if there was nothing to change."""
    check(values, edit)
    old = value_at(values, *edit.keys)
    new = _value_after(edit, old)
    if new == old:
        return None

    keep = _depth_of_empty_container(values, edit.keys)
    _put(values, edit, new, depth=0)
    if edit.action == "add":
        return edit._replace(action="drop", keep=keep)
    if edit.action == "drop":
        return edit._replace(action="add", keep=keep)
    return edit._replace(value=old, keep=keep)


def _value_after(edit: Edit, old: Any) -> Any:
    """Returns what an edit makes of the value under its keys. None stands for no value."""
    value = copy.deepcopy(edit.value)
    if edit.action == "set":
        return value

    items = old or []
    is_listed = edit.value in items
    if edit.action == "add":
        return old if is_listed else _with_item(items, value, edit.placeholder)
    if not is_listed:
        return old

    remaining = _without_item(items, value, edit.placeholder)
    keeps_empty_list = edit.keep >= len(edit.keys)
    if remaining or keeps_empty_list:
        return remaining
    return None


def _with_item(items: list[Any], new: Any, placeholder: Any) -> list[Any]:
    """Returns the list with the new item in the first placeholder's place, or else at its end."""
    if placeholder is None or placeholder not in items:
        return [*items, new]
    position = items.index(placeholder)
    return [*items[:position], new, *items[position + 1 :]]


def _without_item(items: list[Any], gone: Any, placeholder: Any) -> list[Any]:
    """Returns the list without the item. A placeholder takes its place, unless no other item follows it."""
    if placeholder is None:
        return [item for item in items if item != gone]
    remaining = [copy.deepcopy(placeholder) if item == gone else item for item in items]
    while remaining and remaining[-1] == placeholder:
        remaining.pop()
    return remaining


def _depth_of_empty_container(values: Values, keys: Sequence[str]) -> int:
    """Returns how many of the keys lead to an empty map or list, which an undo must leave in place, or else 0."""
    for depth in range(1, len(keys) + 1):
        if _is_empty(value_at(values, *keys[:depth])):
            return depth
    return 0


def _put(values: Values, edit: Edit, value: Any, depth: int) -> None:
    """Sets the value under the edit's keys from `depth` on. None removes it, with the maps that this empties."""
    key = edit.keys[depth]
    is_last_key = depth + 1 == len(edit.keys)
    if not is_last_key:
        inner = values.setdefault(key, {})
        _put(inner, edit, value, depth + 1)
        if not inner and depth >= edit.keep:
            del values[key]
    elif value is None:
        del values[key]
    else:
        values[key] = value


def meaning(values: Values) -> str:
    """Returns the same text for files that differ only in layout, in naming a schema, or in empty maps and lists."""
    without_schema = {key: value for key, value in values.items() if key != "$schema"}
    return json.dumps(_without_empty_containers(without_schema), default=str)


def says_nothing(file: str, syntax: Syntax, content: bytes | None) -> bool:
    """Returns whether the file is JSON with no value and no comment."""
    text = _decode(content)
    if syntax == "toml":
        return False
    has_comments = blank(COMMENT, text) != text
    if has_comments:
        return False
    return meaning(parse(file, syntax, content)) == meaning({})


def _without_empty_containers(values: Values) -> Values:
    filled = {}
    for key, value in values.items():
        if isinstance(value, dict):
            value = _without_empty_containers(value)
        if not _is_empty(value):
            filled[key] = value
    return filled


def _is_empty(value: Any) -> bool:
    return value in ({}, [])


def _decode(content: bytes | None) -> str:
    if content is None:
        return ""
    encoding, errors = _codec(content)
    return content.decode(encoding, errors)


def _codec(content: bytes | None) -> tuple[str, str]:
    """Returns the encoding and the error handler that give the same bytes back. Windows PowerShell writes UTF-16."""
    if content and content.startswith(codecs.BOM_UTF16_LE):
        return "utf-16-le", "surrogatepass"
    return "utf-8", "surrogateescape"
