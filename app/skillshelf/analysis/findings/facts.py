"""All that the findings need from one skill file, so that a warm index reads none."""

import codecs
import os
from typing import Any, NamedTuple

from skillshelf.analysis.contents.invisible import hidden_text, hidden_text_in
from skillshelf.analysis.findings.frontmatter import read_frontmatter
from skillshelf.analysis.findings.references import find_references
from skillshelf.analysis.findings.specification import breaches, long_body, misspellings, says_when, vagueness
from skillshelf.analysis.findings.texts import quoted
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.checks import FIELD_DEFAULTS, TRIGGER_FIELD, Fault
from skillshelf.model.disk import SKILL_FILE_LIMIT, Reader

_KEPT = 2000  # characters of a name or description
_FIELDS_KEPT = 100


class Facts(NamedTuple):
    faults: dict[str, str]  # a sentence for each `Fault` that the bytes alone show
    name: str
    description: str  # as its author meant it; kept only where an agent might misread it
    attempts_description: bool
    fields: list[str]  # the keys that are set to something other than their default
    links: list[str]  # these two are as in `References`
    mentions: list[str]
    may_run: bool  # false only where no agent needs to be asked which commands it runs


def is_skill_file(path: str) -> bool:
    """As against a command, to which the specification does not apply."""
    return os.path.basename(path).lower() == SKILL_FILE.lower()


def read_facts(content: bytes) -> Facts:
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    fields, body, faults = read_frontmatter(text)
    if detail := _not_utf8(content):
        faults = {Fault.ENCODING: detail} | (faults if fields is not None else {})
    elif content.startswith(codecs.BOM_UTF8):
        faults[Fault.BYTE_ORDER_MARK] = "Its first three bytes are a byte-order mark."
    name, description, when = (_text((fields or {}).get(key)) for key in ("name", "description", TRIGGER_FIELD))
    at_risk = description if faults else ""
    may_run = bool(faults) or _may_run(content, fields or {})
    # YAML can spell the characters as escapes.
    escaped = hidden_text(f"{name} {description} {when}").replace("Line 1", "The frontmatter")
    if detail := hidden_text_in(content, is_text=True) or escaped:
        faults[Fault.HIDDEN_TEXT] = detail
    if fields is not None:
        # A field that seems absent from invalid YAML may only be unreadable.
        unsure = (Fault.NO_NAME, Fault.NO_DESCRIPTION) if Fault.INVALID_YAML in faults else ()
        faults |= {fault: detail for fault, detail in breaches(name, description, fields) if fault not in unsure}
        if detail := misspellings(fields):
            faults[Fault.MISSPELLED_FIELD] = detail
    if description and not when and (detail := vagueness(name, description, body)):
        faults[Fault.VAGUE_DESCRIPTION] = detail
    elif description and not when and not says_when(description):
        faults[Fault.NO_TRIGGER] = quoted(description)
    if detail := long_body(body):
        faults[Fault.LONG_BODY] = detail
    used = [key for key, value in (fields or {}).items() if value and _text(value).lower() != FIELD_DEFAULTS.get(key)]
    references = find_references(body)
    return Facts(
        faults={str(fault): detail for fault, detail in faults.items()},
        name=name[:_KEPT],
        description=at_risk[:_KEPT],
        attempts_description=bool(description) or (fields is None and "description:" in text[:_KEPT].replace("\0", "")),
        fields=used[:_FIELDS_KEPT],
        links=references.links,
        mentions=references.mentions,
        may_run=may_run,
    )


def _may_run(content: bytes, fields: dict[str, Any]) -> bool:
    has_substitution = b"!" in content and (b"!`" in content or b"```!" in content)
    return has_substitution or "hooks" in fields or "<<" in fields or "(" in str(fields.get("allowed-tools"))


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def _not_utf8(content: bytes) -> str:
    if b"\0" in content[:4]:
        return "It has zero bytes between its letters, as UTF-16 does."
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return f"Line {line} has the byte {content[error.start]:#04x}, which is not UTF-8."
    return ""


FACTS = Reader("findings facts", Facts, read_facts, limit=SKILL_FILE_LIMIT)
