"""Parses YAML into a tree of untyped scalars, within limits.

PyYAML types scalars by YAML 1.1, and the agents do not, so only its parser is used. Each agent gives a `Plain`
scalar its own meaning.
"""

from skillshelf.formats.yaml_types import InvalidYamlError, Plain, Tree, YamlLimitError

__all__ = ["InvalidYamlError", "Plain", "Tree", "YamlLimitError", "parse_yaml"]

SIZE_LIMIT = 100_000  # characters


def parse_yaml(text: str) -> Tree:
    """Returns the one document in the text. Raises `InvalidYamlError`."""
    if len(text) > SIZE_LIMIT:
        raise YamlLimitError(f"it is longer than {SIZE_LIMIT:,} characters")
    from skillshelf.formats.yaml_builder import build_tree  # slow to import, and a warm index parses nothing

    return build_tree(text)
