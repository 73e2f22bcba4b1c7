"""Reads all that the findings need from one skill file at once, so that with a warm index no file is read."""

import codecs
from typing import Any, NamedTuple

from skillshelf.analysis.contents.invisible import hidden_text, hidden_text_in
from skillshelf.analysis.findings.frontmatter import Frontmatter, read_frontmatter
from skillshelf.analysis.findings.link_files import link_target, stands_for_link
from skillshelf.analysis.findings.references import find_references
from skillshelf.analysis.findings.specification import breaches, long_body, misspellings, says_when, vagueness
from skillshelf.analysis.findings.texts import quoted
from skillshelf.formats.encoding import with_unix_line_ends
from skillshelf.model.checks import FIELD_DEFAULTS, TRIGGER_FIELD, Fault
from skillshelf.model.disk import SKILL_FILE_LIMIT, Reader

_KEPT = 2000  # characters of a name or description
_FIELDS_KEPT = 100


class Facts(NamedTuple):
    """Holds what a skill file's bytes show, wherever the file lies and whichever agent reads it."""

    faults: dict[str, str]  # a sentence for each `Fault` that the bytes alone show
    name: str
    description: str  # as its author meant it; kept only where an agent might misread it
    attempts_description: bool  # it has one, or seems to in frontmatter that cannot be read
    fields: list[str]  # the keys that are set to something other than their default
    links: list[str]  # these two are as in `References`
    mentions: list[str]
    may_run: bool  # false only where no agent needs to be asked which commands it runs


def read_facts(content: bytes) -> Facts:
    """Runs every check that needs only the file's bytes. The faults are in the order in which they are shown."""
    target = link_target(content)
    if target.lower().endswith(".md"):
        return _facts_of_link_file(target)

    text = with_unix_line_ends(content.decode("utf-8-sig", "replace"))
    frontmatter = read_frontmatter(text)
    fields = frontmatter.fields or {}
    name = _text(fields.get("name"))
    description = _text(fields.get("description"))
    trigger = _text(fields.get(TRIGGER_FIELD))

    faults = _reading_faults(content, frontmatter)
    may_be_misread = bool(faults)

    if detail := _hidden_text(content, f"{name} {description} {trigger}"):
        faults[Fault.HIDDEN_TEXT] = detail
    if frontmatter.fields is not None:
        faults.update(_field_faults(name, description, fields, is_valid_yaml=Fault.INVALID_YAML not in faults))
    if description and not trigger:
        faults.update(_description_hints(name, description, frontmatter.body))
    if detail := long_body(frontmatter.body):
        faults[Fault.LONG_BODY] = detail

    references = find_references(frontmatter.body)
    return Facts(
        faults={str(fault): detail for fault, detail in faults.items()},
        name=name[:_KEPT],
        description=description[:_KEPT] if may_be_misread else "",
        attempts_description=bool(description) or _has_unreadable_description(text, frontmatter),
        fields=_keys_in_use(fields)[:_FIELDS_KEPT],
        links=references.links,
        mentions=references.mentions,
        may_run=may_be_misread or _may_run(content, fields),
    )


def _facts_of_link_file(target: str) -> Facts:
    """Returns only the one fault, as advice on frontmatter would make an empty skill of the file."""
    return Facts(
        faults={str(Fault.LINK_AS_FILE): stands_for_link(target)},
        name="",
        description="",
        attempts_description=True,
        fields=[],
        links=[],
        mentions=[],
        may_run=True,
    )


def _reading_faults(content: bytes, frontmatter: Frontmatter) -> dict[Fault, str]:
    """Returns the faults of encoding and syntax, by which an agent may read other fields than the author meant."""
    if detail := _why_not_utf8(content):
        if frontmatter.fields is None:
            return {Fault.ENCODING: detail}  # the encoding is why no frontmatter was found
        return {Fault.ENCODING: detail, **frontmatter.faults}

    faults = dict(frontmatter.faults)
    if content.startswith(codecs.BOM_UTF8):
        faults[Fault.BYTE_ORDER_MARK] = "Its first three bytes are a byte-order mark."
    return faults


def _hidden_text(content: bytes, parsed_fields: str) -> str:
    """Returns a sentence on invisible text in the file, or in its parsed fields, where YAML can spell it as escapes."""
    if detail := hidden_text_in(content, is_text=True):
        return detail
    return hidden_text(parsed_fields).replace("Line 1", "The frontmatter")


def _field_faults(name: str, description: str, fields: dict[str, Any], is_valid_yaml: bool) -> dict[Fault, str]:
    faults = dict(breaches(name, description, fields))
    if not is_valid_yaml:
        # A field that seems absent from invalid YAML may only be unreadable.
        faults.pop(Fault.NO_NAME, None)
        faults.pop(Fault.NO_DESCRIPTION, None)
    if detail := misspellings(fields):
        faults[Fault.MISSPELLED_FIELD] = detail
    return faults


def _description_hints(name: str, description: str, body: str) -> dict[Fault, str]:
    """Returns at most one hint, as a vague description has to be rewritten anyway."""
    if detail := vagueness(name, description, body):
        return {Fault.VAGUE_DESCRIPTION: detail}
    if not says_when(description):
        return {Fault.NO_TRIGGER: quoted(description)}
    return {}


def _has_unreadable_description(text: str, frontmatter: Frontmatter) -> bool:
    if frontmatter.fields is not None:
        return False
    start = text[:_KEPT].replace("\0", "")  # UTF-16 puts zero bytes between the letters
    return "description:" in start


def _keys_in_use(fields: dict[str, Any]) -> list[str]:
    """Returns the keys that are set to something other than their default."""
    keys = []
    for key, value in fields.items():
        is_default = _text(value).lower() == FIELD_DEFAULTS.get(key)
        if value and not is_default:
            keys.append(key)
    return keys


def _may_run(content: bytes, fields: dict[str, Any]) -> bool:
    """Returns whether there is any sign of a shell substitution, a hook or a pre-approved command."""
    has_exclamation_mark = b"!" in content  # quicker to rule out than the two longer marks
    if has_exclamation_mark and (b"!`" in content or b"```!" in content):
        return True
    if "hooks" in fields or "<<" in fields:  # YAML's merge key can bring in any field
        return True
    return "(" in str(fields.get("allowed-tools"))  # as in Bash(git *)


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def _why_not_utf8(content: bytes) -> str:
    """Returns a sentence if the file is not UTF-8, and else ""."""
    if b"\0" in content[:4]:
        return "It has zero bytes between its letters, as UTF-16 does."
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return f"Line {line} has the byte {content[error.start]:#04x}, which is not UTF-8."
    return ""


FACTS = Reader("findings facts", Facts, read_facts, limit=SKILL_FILE_LIMIT)
