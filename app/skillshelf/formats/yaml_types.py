"""Defines what parsing YAML gives and raises. It is apart from the parser, so that it needs no PyYAML."""

from typing import Any, NamedTuple


class Plain(str):
    """Marks a scalar that has no quotes, block mark or tag."""

    __slots__ = ()


class InvalidYamlError(Exception):
    """Says in a clause what is wrong with the text."""


class YamlLimitError(InvalidYamlError):
    """Says which of skillshelf's own limits the text is past. It may be valid all the same."""


class Tree(NamedTuple):
    """Holds a document, and the oddities in it that only some parsers allow."""

    value: Any  # nested dict, list, str and Plain; None for an empty document
    repeated_keys: list[str]  # at the top level; the last value is the one kept
    flush_line: int  # the line on which a quoted or bracketed value goes on unindented; 0 if there is none
    nested_repeats: list[str]  # like `repeated_keys`, further down
