"""A skill's file with another description. It exists only in memory, for the agents' readers to read."""

import json
import re
from contextlib import suppress

from skillshelf.formats.frontmatter import split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, parse_yaml
from skillshelf.model.disk import Disk
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import is_workflow

DESCRIPTION_LIMIT = 10_000  # characters
# The value runs on until the next key at the same indentation.
_FIELD = r"""^{indent}["']?description["']?[ \t]*:[^\r\n]*(?:[\r\n]+(?!{indent}["']?[\w-]+["']?[ \t]*:)[^\r\n]+)*"""
_FIRST_KEY = re.compile(r"^( *)[^\s#]", re.MULTILINE)


def description_line(text: str) -> str:
    """What the user copies into the file, and so what is simulated. A JSON string is a YAML one."""
    return f"description: {json.dumps(' '.join(text.split()), ensure_ascii=False)}"


def written_description(disk: Disk, skill: Skill) -> str:
    """The field itself, without what an agent appends to it or cuts off."""
    block, _ = split_fences(_text(disk, skill)) or ("", "")
    with suppress(InvalidYamlError):
        fields = parse_yaml(block).value
        if isinstance(fields, dict) and isinstance(fields.get("description"), str):
            return str(fields["description"]).strip()
    return skill.placements[0].description


def redescribed(disk: Disk, skill: Skill, description: str) -> bytes:
    """All else stays as it is, so a file that an agent rejects for another cause is still rejected."""
    text, line = _text(disk, skill), description_line(description)
    if is_workflow(skill.file):
        raise RefusalError("A workflow's description is part of its script, so another cannot be tried here.")
    if not (parts := split_fences(text)):
        return f"---\n{line}\n---\n{text}".encode()
    block, start = parts[0], text.index("\n") + 1
    indent = first[1] if (first := _FIRST_KEY.search(block)) else ""
    edited, found = re.subn(_FIELD.format(indent=indent), lambda _: indent + line, block, flags=re.MULTILINE)
    return (text[:start] + (edited if found else f"{indent}{line}\n{block}") + text[start + len(block) :]).encode()


def _text(disk: Disk, skill: Skill) -> str:
    if not skill.has_file:
        raise RefusalError("It has no file, so its description cannot be changed.")
    try:
        return disk.content(skill.file).decode()
    except UnreadableError as error:
        raise RefusalError(str(error)) from error
    except UnicodeDecodeError as error:
        raise RefusalError("Its file is not UTF-8. Save it as that first.") from error
