"""Reads one file as the client does: as YAML, with one repair and a second try."""

import re
from collections.abc import Callable
from typing import Any

from skillshelf.disk.scan import FileVerdict, rejected
from skillshelf.formats.frontmatter import Fences, js_yaml_texts, split_fences, strict_fields
from skillshelf.formats.yaml_tree import InvalidYamlError, YamlLimitError
from skillshelf.model.checks import NO_FRONTMATTER
from skillshelf.model.disk import Reader
from skillshelf.model.placement import State

_FENCES = Fences(
    opening=re.compile(r"---[ \t]*(?:yaml|yml)?[ \t]*\r?\n"),
    closing=re.compile(r"\r?(?:\n---|\Z)"),  # any line that starts with three dashes, or else the file's end
)
_VALUE_WITH_UNQUOTED_COLON = re.compile(
    r"""^(?P<key>[A-Za-z_][A-Za-z0-9_]*+)[ \t]*+:[ \t]*+(?!["'])(?=.*:)(?P<value>.*)""", re.MULTILINE
)
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


def _read(content: bytes) -> FileVerdict:
    block = _frontmatter(content)
    if block is None:
        return rejected(NO_FRONTMATTER)
    try:
        fields = _parse_or_repair(block, js_yaml_texts)
    except InvalidYamlError as error:
        return rejected(f"Its frontmatter is not valid YAML: {error}.")

    if "name" not in fields:
        return rejected("Its frontmatter has no name.")
    name = fields["name"]
    if name is None:
        return rejected("Its name is not text.")

    if "description" not in fields:
        return FileVerdict(name, "", State.MANUAL_ONLY, "It has no description, so it is left out of the catalog.")
    description = fields["description"]
    if description is None:
        return rejected("Its description is not text. Put the value in quotes.", name)
    return FileVerdict(name, description)


def agent_fields(content: bytes) -> dict[str, Any]:
    """Returns the fields of a file that defines one of the client's agents. Raises `InvalidYamlError`."""
    return _parse_or_repair(_frontmatter(content) or "", strict_fields)


def _frontmatter(content: bytes) -> str | None:
    parts = split_fences(content.decode("utf-8-sig", "replace"), _FENCES)
    if not parts:
        return None
    block, _ = parts
    return block.replace("\r\n", "\n")


def _parse_or_repair(block: str, parse: Callable[[str], dict[str, Any]]) -> dict[str, Any]:
    """Parses the frontmatter, with a second try after the repair. If both fail, the first error is raised."""
    try:
        return parse(block)
    except YamlLimitError:
        raise
    except InvalidYamlError as error:
        try:
            return parse(_repaired(block))
        except InvalidYamlError:
            raise error from None  # its line number is the file's


def _repaired(block: str) -> str:
    """Returns the frontmatter with each unquoted value that holds a colon as a block scalar, as the client makes it."""
    block = _VALUE_WITH_UNQUOTED_COLON.sub(_as_block_scalar, block)
    return _LEADING_TABS.sub("  ", block)  # the client's parser lets tabs indent, and libyaml does not


def _as_block_scalar(field: re.Match[str]) -> str:
    return f"{field['key']}: |-\n  {field['value'].strip()}"


SKILL = Reader("opencode skill", FileVerdict, _read)
