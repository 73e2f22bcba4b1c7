"""Edits to a settings file's bytes. The simulation and the writer both use these pure functions."""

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
_MARK = "\ufeff"


def by_file(edits: Iterable[Edit]) -> Mapping[str, Sequence[Edit]]:
    grouped = defaultdict(list)
    for edit in edits:
        grouped[edit.file].append(edit)
    return grouped


def left_alone(file: str, cause: object) -> RefusalError:
    return RefusalError(f"{file} is left alone. {cause}")


def content_of(disk: Disk, file: str) -> bytes | None:
    try:
        return None if disk.kind(file) is Kind.MISSING else disk.content(file)
    except UnreadableError as error:
        raise left_alone(file, error) from error


def parse(file: str, syntax: Syntax, content: bytes | None) -> Values:
    try:
        text, lenient = _decode(content).removeprefix(_MARK), syntax == "jsonc"
        if syntax == "toml":
            return toml_text.parse(text)
        return parse_object(text, comments=lenient, trailing_commas=lenient)
    except (ValueError, RecursionError) as error:
        raise left_alone(file, f"It is not valid {'TOML' if syntax == 'toml' else 'JSON'}: {error}.") from error


def edited(content: bytes | None, edits: Sequence[Edit]) -> tuple[bytes | None, list[Edit]]:
    """One file's new bytes, and the edits that lead back. None stands for no file."""
    file, syntax = edits[0].file, edits[0].syntax
    old = parse(file, syntax, content)
    new = copy.deepcopy(old)
    back = [inverse for edit in edits if (inverse := apply(new, edit))][::-1]
    if new == old:
        return content, []
    text = _decode(content)
    mark = _MARK if text.startswith(_MARK) else ""
    rewrite = toml_text.rewrite if syntax == "toml" else json_text.rewrite
    result = (mark + rewrite(text.removeprefix(mark), old, new)).encode(*_codec(content))
    if parse(file, syntax, result) != new:
        raise left_alone(file, "It is laid out in a way that skillshelf cannot edit safely.")
    return result, back


def check(values: Values, edit: Edit) -> None:
    """Refuses an edit that would have to replace a value of another kind."""
    for depth, key in enumerate(edit.keys, 1):
        if key not in values:
            return
        values, kind = values[key], dict if depth < len(edit.keys) else object if edit.action == "set" else list
        if not isinstance(values, kind):
            raise left_alone(
                edit.file, f"Its {'.'.join(edit.keys[:depth])} is not a {'map' if kind is dict else 'list'}."
            )


def apply(values: Values, edit: Edit) -> Edit | None:
    """Changes the values, and returns the edit that leads back; None if there was nothing to change."""
    check(values, edit)
    old, new = value_at(values, *edit.keys), copy.deepcopy(edit.value)
    back = edit._replace(value=old)
    if edit.action != "set":
        items = old or []
        if (edit.value in items) == (edit.action == "add"):
            return None
        new = [*items, new] if edit.action == "add" else [item for item in items if item != new]
        back = edit._replace(action="drop" if edit.action == "add" else "add")
        if not new and edit.keep < len(edit.keys):
            new = None
    if new == old:
        return None
    depths = range(1, len(edit.keys) + 1)
    back = back._replace(keep=next((n for n in depths if value_at(values, *edit.keys[:n]) in ({}, [])), 0))
    _put(values, edit, new, 0)
    return back


def _put(values: Values, edit: Edit, value: Any, depth: int) -> None:
    key = edit.keys[depth]
    if depth + 1 < len(edit.keys):
        _put(inner := values.setdefault(key, {}), edit, value, depth + 1)
        if not inner and depth >= edit.keep:
            del values[key]
    elif value is None:
        del values[key]
    else:
        values[key] = value


def meaning(values: Values) -> str:
    """Equal for two files that differ only in layout, in naming a schema, or in maps and lists that are empty."""
    return json.dumps(_filled(values | {"$schema": {}}), default=str)


def says_nothing(file: str, syntax: Syntax, content: bytes | None) -> bool:
    """True for JSON that has no value and no comment."""
    text = _decode(content)
    return syntax != "toml" and blank(COMMENT, text) == text and meaning(parse(file, syntax, content)) == meaning({})


def _filled(values: Values) -> Values:
    inner = ((key, _filled(value) if isinstance(value, dict) else value) for key, value in values.items())
    return {key: value for key, value in inner if value not in ({}, [])}


def _decode(content: bytes | None) -> str:
    return (content or b"").decode(*_codec(content))


def _codec(content: bytes | None) -> tuple[str, str]:
    """Windows PowerShell writes UTF-16, and a file keeps its encoding."""
    wide = content and content.startswith(codecs.BOM_UTF16_LE)
    return ("utf-16-le", "surrogatepass") if wide else ("utf-8", "surrogateescape")
