"""From the events of PyYAML's parser to a tree."""

import re
from typing import Any

import yaml

from skillshelf.formats.yaml_tree import DEPTH_LIMIT, EXPANSION_LIMIT, InvalidYamlError, Plain, Tree, YamlLimitError

_TOO_DEEP = f"it nests deeper than {DEPTH_LIMIT} levels"

# libyaml refuses these or takes them for line ends, where YAML 1.2 parsers take them for text.
_MISREAD = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_FLUSH = re.compile(r"\n[^\s\]}#]")
_STAND_IN = 0x100000  # a private-use plane
_STAND_INS = re.compile("[\U00100000-\U0010ffff]")


def build_tree(text: str) -> Tree:
    masked, masks = _MISREAD.subn(lambda found: chr(_STAND_IN + ord(found[0])), text)
    try:
        builder = _Builder(masked, unmask=masks > 0)
        return Tree(builder.document(), builder.repeated_keys, builder.flush_line, builder.nested_repeats)
    except yaml.MarkedYAMLError as error:
        if "maximum nesting depth" in str(error.problem):  # the scanner looks ahead, and can meet its own limit first
            raise YamlLimitError(_TOO_DEEP) from error
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InvalidYamlError(f"{error.problem}{line}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InvalidYamlError(str(error).partition("\n")[0]) from error


class _Builder:
    def __init__(self, text: str, unmask: bool) -> None:
        self._events = iter(yaml.CBaseLoader(text).get_event, None)
        self._unmask = unmask
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0
        self._text = text
        self.repeated_keys: list[str] = []
        self.nested_repeats: list[str] = []
        self.flush_line = 0

    def document(self) -> Any:
        roots = [self._node(next(self._events), 0) for e in self._events if isinstance(e, yaml.DocumentStartEvent)]
        if len(roots) > 1:
            raise InvalidYamlError("it holds more than one document")
        return roots[0] if roots else None

    def _node(self, event: Any, depth: int) -> Any:
        if depth > DEPTH_LIMIT:
            raise YamlLimitError(_TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InvalidYamlError(f"the alias *{event.anchor} has no anchor")
            value, size = self._anchors[event.anchor]
            self._grow(size)
            return value
        start = self._size
        self._grow(1)
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, depth)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._items(event, depth)
        else:
            value = self._mapping(self._items(event, depth), depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - start)
        return value

    def _scalar(self, event: yaml.ScalarEvent, depth: int) -> str:
        text = event.value
        self._grow(len(text))
        if depth and event.style in ("'", '"'):
            self._note_flush_line(event, event)
        if self._unmask:
            text = _STAND_INS.sub(lambda found: chr(ord(found[0]) - _STAND_IN), text)
        return text if event.style or event.tag else Plain(text)

    def _items(self, opening: Any, depth: int) -> list[Any]:
        items = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            items.append(self._node(event, depth + 1))
        if depth == 1 and opening.flow_style:
            self._note_flush_line(opening, event)
        return items

    def _note_flush_line(self, first: Any, last: Any) -> None:
        start = first.start_mark
        if found := _FLUSH.search(self._text, start.index, last.end_mark.index):
            self.flush_line = start.line + 1 + self._text.count("\n", start.index, found.end())

    def _mapping(self, items: list[Any], depth: int) -> dict[str, Any]:
        mapping = {}
        for key, value in zip(map(str, items[::2]), items[1::2], strict=True):
            if key in mapping:
                (self.nested_repeats if depth else self.repeated_keys).append(key)
            mapping[key] = value
        return mapping

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > EXPANSION_LIMIT:
            raise YamlLimitError(f"its aliases expand to more than {EXPANSION_LIMIT:,} characters")
