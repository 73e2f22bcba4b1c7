"""YAML as a tree of untyped scalars, within limits.

PyYAML types scalars by YAML 1.1, and the agents do not, so only its parser is used. Each agent gives a `Plain`
scalar its own meaning.
"""

from typing import Any, NamedTuple

SIZE_LIMIT = 100_000  # characters
DEPTH_LIMIT = 64
EXPANSION_LIMIT = 1_000_000  # characters and nodes, with each alias counted as what it stands for


class Plain(str):
    """A scalar with no quotes, block mark or tag."""

    __slots__ = ()


class InvalidYamlError(Exception):
    pass


class YamlLimitError(InvalidYamlError):
    pass


class Tree(NamedTuple):
    value: Any  # nested dict, list, str and Plain; None for an empty document
    repeated_keys: list[str]  # at the top level; the last value is the one kept
    flush_line: int  # where a quoted or bracketed value goes on unindented, which only lenient parsers allow; or 0
    nested_repeats: list[str]  # like `repeated_keys`, further down


def parse_yaml(text: str) -> Tree:
    if len(text) > SIZE_LIMIT:
        raise YamlLimitError(f"it is longer than {SIZE_LIMIT:,} characters")
    from skillshelf.formats.yaml_builder import build_tree  # slow to import, and a warm index parses nothing

    return build_tree(text)
