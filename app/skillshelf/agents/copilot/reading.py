"""One file as the client reads it. It is strict: any fault rejects the whole skill."""

import re
from functools import partial
from itertools import islice
from typing import Any

from skillshelf.disk.scan import FileVerdict, rejected
from skillshelf.formats.frontmatter import as_boolean, is_null, is_text, split_fences, strict_fields
from skillshelf.formats.xml_catalog import length
from skillshelf.formats.yaml_tree import InvalidYamlError
from skillshelf.model.checks import NO_FRONTMATTER
from skillshelf.model.disk import Reader
from skillshelf.model.placement import State

NAME_LIMIT, DESCRIPTION_LIMIT = 64, 1024
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.: -]*")
# To this client's parser these characters end a line, which breaks an unquoted value.
_UNINDENTED_AFTER_SEPARATOR = re.compile("[\x85\u2028\u2029](?! )")
_BODY_LINES = 3


def name_fault(name: str) -> str:
    if not _NAME.fullmatch(name):
        return "Its name must start with an ASCII letter or digit, and hold only those, spaces and - _ . :"
    return f"Its name has {len(name):,} characters, over the limit of {NAME_LIMIT}." if len(name) > NAME_LIMIT else ""


def _read(content: bytes, is_command: bool) -> FileVerdict:
    text = content.decode("utf-8", "replace")
    fenced = split_fences(text)
    if not fenced and not is_command:
        return rejected(NO_FRONTMATTER)
    block, body = fenced or ("", text)
    try:
        fields = strict_fields(_UNINDENTED_AFTER_SEPARATOR.sub("\n", block))
    except InvalidYamlError as error:
        return rejected(f"Its frontmatter is not valid YAML: {error}.")
    name = str(fields["name"]).strip() if is_text(fields.get("name")) else None
    if fault := _field_fault(fields):
        return rejected(fault, name or None)
    description = str(fields["description"]) if "description" in fields else _from_body(body)
    if as_boolean(fields.get("disable-model-invocation")):
        return FileVerdict(name, description, State.MANUAL_ONLY, "It sets disable-model-invocation.")
    return FileVerdict(name, description)


def _field_fault(fields: dict[str, Any]) -> str:
    for key in ("name", "description", "argument-hint"):
        if key in fields and not is_text(fields[key]) and not (key == "argument-hint" and is_null(fields[key])):
            return f"Its {key} is not text. Put the value in quotes."
    for key in ("disable-model-invocation", "user-invocable"):
        if key in fields and as_boolean(fields[key]) is None:
            return f"Its {key} must be true or false, with no quotes."
    tools = fields.get("allowed-tools", "")
    if not all(map(is_text, tools if isinstance(tools, list) else [tools])):
        return "Its allowed-tools must be text or a list of texts."
    if (size := length(fields.get("description", ""))) > DESCRIPTION_LIMIT:
        return f"Its description has {size:,} characters, over the limit of {DESCRIPTION_LIMIT:,}."
    return ""


def _from_body(body: str) -> str:
    lines = (line for line in map(str.strip, body.split("\n")) if line and not line.startswith("#"))
    return " ".join(islice(lines, _BODY_LINES))[:DESCRIPTION_LIMIT]


SKILL = Reader("copilot skill", FileVerdict, partial(_read, is_command=False))
COMMAND = Reader("copilot command", FileVerdict, partial(_read, is_command=True))
