"""Reads one file as the client does. It is strict: any fault rejects the whole skill."""

import re
from functools import partial
from typing import Any

from skillshelf.disk.scan import FileVerdict, rejected
from skillshelf.formats.frontmatter import as_boolean, is_null, is_text, split_fences, strict_fields
from skillshelf.formats.xml_catalog import length
from skillshelf.formats.yaml_tree import InvalidYamlError
from skillshelf.model.checks import NO_FRONTMATTER
from skillshelf.model.disk import Reader
from skillshelf.model.placement import State

NAME_LIMIT = 64
DESCRIPTION_LIMIT = 1024
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.: -]*")
# To this client's parser these characters end a line, which breaks an unquoted value.
_UNINDENTED_AFTER_SEPARATOR = re.compile("[\x85\u2028\u2029](?! )")
_BODY_LINES = 3


def name_fault(name: str) -> str:
    """Returns a sentence on why the client refuses a name, or nothing if it takes it."""
    if not _NAME.fullmatch(name):
        return "Its name must start with an ASCII letter or digit, and hold only those, spaces and - _ . :"
    if len(name) > NAME_LIMIT:
        return f"Its name has {len(name):,} characters, over the limit of {NAME_LIMIT}."
    return ""


def _read(content: bytes, is_command: bool) -> FileVerdict:
    """Returns the verdict on a skill's file, or on a command's, which needs no frontmatter."""
    text = content.decode("utf-8", "replace")
    parts = split_fences(text)
    if not parts and not is_command:
        return rejected(NO_FRONTMATTER)
    block, body = parts or ("", text)
    try:
        fields = strict_fields(_UNINDENTED_AFTER_SEPARATOR.sub("\n", block))
    except InvalidYamlError as error:
        return rejected(f"Its frontmatter is not valid YAML: {error}.")

    name = None
    if is_text(fields.get("name")):
        name = str(fields["name"]).strip()
    if fault := _field_fault(fields):
        return rejected(fault, name or None)

    description = str(fields["description"]) if "description" in fields else _description_from(body)
    if as_boolean(fields.get("disable-model-invocation")):
        return FileVerdict(name, description, State.MANUAL_ONLY, "It sets disable-model-invocation.")
    return FileVerdict(name, description)


def _field_fault(fields: dict[str, Any]) -> str:
    """Returns a sentence on the first field that has the wrong type or length, or nothing."""
    for key in ("name", "description", "argument-hint"):
        value = fields.get(key, "")
        is_empty_hint = key == "argument-hint" and is_null(value)
        if not is_text(value) and not is_empty_hint:
            return f"Its {key} is not text. Put the value in quotes."

    for key in ("disable-model-invocation", "user-invocable"):
        if key in fields and as_boolean(fields[key]) is None:
            return f"Its {key} must be true or false, with no quotes."

    tools = fields.get("allowed-tools", [])
    if not isinstance(tools, list):
        tools = [tools]
    if not all(is_text(tool) for tool in tools):
        return "Its allowed-tools must be text or a list of texts."

    size = length(fields.get("description", ""))
    if size > DESCRIPTION_LIMIT:
        return f"Its description has {size:,} characters, over the limit of {DESCRIPTION_LIMIT:,}."
    return ""


def _description_from(body: str) -> str:
    """Returns what stands in for a missing description: the body's first lines that are neither blank nor headings."""
    lines = []
    for line in body.split("\n"):
        line = line.strip()
        if line and not line.startswith("#"):
            lines.append(line)
        if len(lines) == _BODY_LINES:
            break
    return " ".join(lines)[:DESCRIPTION_LIMIT]


SKILL = Reader("copilot skill", FileVerdict, partial(_read, is_command=False))
COMMAND = Reader("copilot command", FileVerdict, partial(_read, is_command=True))
