"""Builds a tree from the events of PyYAML's parser."""

import re
from typing import Any

import yaml

from skillshelf.formats.yaml_types import InvalidYamlError, Plain, Tree, YamlLimitError

DEPTH_LIMIT = 64
EXPANSION_LIMIT = 1_000_000  # characters and nodes, with each alias counted as what it stands for
_TOO_DEEP = f"it nests deeper than {DEPTH_LIMIT} levels"

# libyaml refuses these or takes them for line ends, where YAML 1.2 parsers take them for text.
# So each is masked: moved into a private-use plane for the parser, and moved back in the result.
_MISREAD = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_MASK_OFFSET = 0x100000
_MASKED = re.compile("[\U00100000-\U0010ffff]")
_UNINDENTED_LINE = re.compile(r"\n[^\s\]}#]")


def build_tree(text: str) -> Tree:
    """Returns the one document in the text. Raises `InvalidYamlError`."""
    masked_text, masks = _MISREAD.subn(_mask, text)
    try:
        return _Builder(masked_text, is_masked=masks > 0).tree()
    except yaml.MarkedYAMLError as error:
        raise _error_for(error) from error
    except (yaml.YAMLError, ValueError) as error:
        first_line, _, _ = str(error).partition("\n")
        raise InvalidYamlError(first_line) from error


def _mask(found: re.Match[str]) -> str:
    return chr(ord(found[0]) + _MASK_OFFSET)


def _unmask(found: re.Match[str]) -> str:
    return chr(ord(found[0]) - _MASK_OFFSET)


def _error_for(error: yaml.MarkedYAMLError) -> InvalidYamlError:
    problem = str(error.problem)
    if "maximum nesting depth" in problem:  # the scanner looks ahead, and can meet its own limit first
        return YamlLimitError(_TOO_DEEP)
    if error.problem_mark:
        return InvalidYamlError(f"{problem} on line {error.problem_mark.line + 1}")
    return InvalidYamlError(problem)


class _Builder:
    """Reads one text's events in turn. The document's own value is at depth 0, and its fields are at depth 1."""

    def __init__(self, text: str, is_masked: bool) -> None:
        self._text = text
        self._is_masked = is_masked
        self._events = iter(yaml.CBaseLoader(text).get_event, None)
        self._anchors: dict[str, tuple[Any, int]] = {}  # each one's value and its size
        self._size = 0  # of all that is read so far, as `EXPANSION_LIMIT` counts it
        self._repeated_keys: list[str] = []
        self._nested_repeats: list[str] = []
        self._flush_line = 0

    def tree(self) -> Tree:
        documents = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                documents.append(self._node(next(self._events), depth=0))
        if len(documents) > 1:
            raise InvalidYamlError("it holds more than one document")
        return Tree(
            value=documents[0] if documents else None,
            repeated_keys=self._repeated_keys,
            flush_line=self._flush_line,
            nested_repeats=self._nested_repeats,
        )

    def _node(self, event: Any, depth: int) -> Any:
        """Returns the value that starts with this event, and reads on to its end."""
        if depth > DEPTH_LIMIT:
            raise YamlLimitError(_TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor)

        size_before = self._size
        self._grow(1)
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, depth)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._items(event, depth)
        else:
            value = self._mapping(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before)
        return value

    def _alias(self, anchor: str | None) -> Any:
        if anchor is None or anchor not in self._anchors:
            raise InvalidYamlError(f"the alias *{anchor} has no anchor")
        value, size = self._anchors[anchor]
        self._grow(size)
        return value

    def _scalar(self, event: yaml.ScalarEvent, depth: int) -> str:
        text = event.value
        self._grow(len(text))
        if depth > 0 and event.style in ("'", '"'):
            self._note_flush_line(event, event)
        if self._is_masked:
            text = _MASKED.sub(_unmask, text)
        if event.style or event.tag:
            return text
        return Plain(text)

    def _items(self, opening: Any, depth: int) -> list[Any]:
        """Returns the values up to the end of a list or a mapping. A mapping's are its keys and values in turn."""
        items = []
        event = next(self._events)
        while not isinstance(event, yaml.CollectionEndEvent):
            items.append(self._node(event, depth + 1))
            event = next(self._events)
        if depth == 1 and opening.flow_style:
            self._note_flush_line(opening, event)
        return items

    def _mapping(self, opening: Any, depth: int) -> dict[str, Any]:
        items = self._items(opening, depth)
        keys = map(str, items[0::2])
        values = items[1::2]
        repeats = self._repeated_keys if depth == 0 else self._nested_repeats
        mapping = {}
        for key, value in zip(keys, values, strict=True):
            if key in mapping:
                repeats.append(key)
            mapping[key] = value
        return mapping

    def _note_flush_line(self, first_event: Any, last_event: Any) -> None:
        """Notes the line, if there is one, on which the value between two events goes on without indentation."""
        start = first_event.start_mark
        found = _UNINDENTED_LINE.search(self._text, start.index, last_event.end_mark.index)
        if found:
            lines_further = self._text.count("\n", start.index, found.end())
            self._flush_line = start.line + 1 + lines_further

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > EXPANSION_LIMIT:
            raise YamlLimitError(f"its aliases expand to more than {EXPANSION_LIMIT:,} characters")
