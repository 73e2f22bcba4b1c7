"""One file as the client reads it: YAML, with one repair and a second try."""

import re
from collections.abc import Callable
from typing import Any

from skillshelf.disk.scan import FileVerdict, rejected
from skillshelf.formats.frontmatter import Fences, js_yaml_texts, split_fences, strict_fields
from skillshelf.formats.yaml_tree import InvalidYamlError, YamlLimitError
from skillshelf.model.checks import NO_FRONTMATTER
from skillshelf.model.disk import Reader
from skillshelf.model.placement import State

# The frontmatter ends at any line that starts with three dashes, or else with the file.
_FENCES = Fences(re.compile(r"---[ \t]*(?:yaml|yml)?[ \t]*\r?\n"), re.compile(r"\r?(?:\n---|\Z)"))
_UNQUOTED_COLON = re.compile(r"""^([A-Za-z_][A-Za-z0-9_]*+)[ \t]*+:[ \t]*+(?!["'])(?=.*:)(.*)""", re.MULTILINE)
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


def _read(content: bytes) -> FileVerdict:
    if not (parts := split_fences(content.decode("utf-8-sig", "replace"), _FENCES)):
        return rejected(NO_FRONTMATTER)
    try:
        fields = _fields(parts[0].replace("\r\n", "\n"))
    except InvalidYamlError as error:
        return rejected(f"Its frontmatter is not valid YAML: {error}.")
    if (name := fields.get("name")) is None:
        return rejected("Its name is not text." if "name" in fields else "Its frontmatter has no name.")
    if "description" not in fields:
        return FileVerdict(name, "", State.MANUAL_ONLY, "It has no description, so it is left out of the catalog.")
    if (description := fields["description"]) is None:
        return rejected("Its description is not text. Put the value in quotes.", name)
    return FileVerdict(name, description)


def agent_fields(content: bytes) -> dict[str, Any]:
    """Of a file that defines one of the client's agents. Raises `InvalidYamlError`."""
    block, _ = split_fences(content.decode("utf-8-sig", "replace"), _FENCES) or ("", "")
    return _fields(block.replace("\r\n", "\n"), strict_fields)


def _fields(block: str, parse: Callable[[str], dict[str, Any]] = js_yaml_texts) -> dict[str, Any]:
    try:
        return parse(block)
    except YamlLimitError:
        raise
    except InvalidYamlError as error:
        repaired = _UNQUOTED_COLON.sub(lambda found: f"{found[1]}: |-\n  {found[2].strip()}", block)
        try:
            # This parser lets tabs indent, and libyaml does not.
            return parse(_LEADING_TABS.sub("  ", repaired))
        except InvalidYamlError:
            raise error from None  # its line number is the file's


SKILL = Reader("opencode skill", FileVerdict, _read)
