"""Frontmatter read strictly, with each place where agents may part ways with its author."""

import re
from typing import Any, NamedTuple

from skillshelf.analysis.findings.texts import quoted
from skillshelf.formats.frontmatter import Fences, is_null, split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, Plain, YamlLimitError, parse_yaml
from skillshelf.model.checks import Fault

_FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"^([A-Za-z_][\w-]*)[ \t]*:(.*(?:\n(?:[ \t].*)?$)*)", re.MULTILINE)
# Two spaces before the mark and one after it are how a real comment is written.
_COMMENT = re.compile(r"(?<=\s)#(?<!  #(?= ))")
_UNSEEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|^(?:[\w-]+:)?\xa0", re.MULTILINE)
_LATE_START = 500  # characters; a rule further down is part of the body


class Frontmatter(NamedTuple):
    fields: dict[str, Any] | None  # as the author meant them, even in invalid YAML; None if they cannot be told
    body: str
    faults: dict[Fault, str]


def read_frontmatter(text: str) -> Frontmatter:
    opening = _FENCE.search(text, 0, _LATE_START)
    if not opening or (opening.start() and not _FIELD.match(text, opening.end() + 1)):
        lone_returns = text.startswith("---\r")
        detail = "Its lines end in CR, not LF or CRLF." if lone_returns else "The file does not start with ---."
        return Frontmatter(None, text, {Fault.NO_FRONTMATTER: detail})
    if not (parts := split_fences(text[opening.start() :], Fences(_FENCE, _FENCE))):
        return Frontmatter(None, text, {Fault.NO_FRONTMATTER: "No line of --- closes the frontmatter."})
    line, faults = _line(text, opening.start()), {}
    block, body = "\n" * (line - 1) + parts[0], parts[1]  # so that line numbers are the file's
    if line > 1:
        faults[Fault.NO_FRONTMATTER] = f"The frontmatter starts on line {line}, not line 1."
    if (dashes := block.find("---")) >= 0:
        faults[Fault.DASHES] = f"Line {_line(block, dashes)} holds ---."
    try:
        fields = _fields(block, faults)
    except YamlLimitError as error:
        return Frontmatter(None, body, {Fault.PAST_LIMIT: f"The frontmatter is not read: {error}."})
    return Frontmatter(fields, body[1:], faults)


def _fields(block: str, faults: dict[Fault, str]) -> dict[str, Any]:
    try:
        fields = _strictly(block)
    except YamlLimitError:
        raise
    except InvalidYamlError as error:
        fields = {found[1]: _alone(found) for found in _FIELD.finditer(block)}
        faults[Fault.INVALID_YAML] = _explained(error, block)
    fields = {key: None if is_null(value) else value for key, value in fields.items()}
    written = next((found[2].strip() for found in _FIELD.finditer(block) if found[1] == "description"), "")
    if Fault.INVALID_YAML not in faults and (detail := _syntax_in(written, fields.get("description"))):
        faults[Fault.YAML_SYNTAX_IN_TEXT] = detail
        fields["description"] = written
    return fields


def _strictly(block: str) -> dict[str, Any]:
    tree = parse_yaml(block)
    if tree.flush_line:
        raise InvalidYamlError(f"a value goes on without indentation on line {tree.flush_line}")
    if tree.repeated_keys:
        raise InvalidYamlError(f"the key {quoted(tree.repeated_keys[0])} is there twice")
    if not isinstance(tree.value, dict | None):
        raise InvalidYamlError("it is not a list of keys and values")
    return tree.value or {}


def _alone(field: re.Match[str]) -> Any:
    """One field of a block that does not parse as a whole."""
    try:
        value = _strictly(field[0]).get(field[1])
    except InvalidYamlError:
        return field[2].strip()
    return Plain(field[2].strip()) if isinstance(value, Plain) else value


def _explained(error: InvalidYamlError, block: str) -> str:
    """The parser's words are about its own grammar, so the common mistakes are put in the author's."""
    if unseen := _UNSEEN.search(block):
        character = unseen[0][-1]
        what = "a no-break space" if character == "\xa0" else f"the invisible character U+{ord(character):04X}"
        return f"Line {_line(block, unseen.start())} has {what}. Type that line again."
    problem, _, number = str(error).rpartition(" on line ")
    if problem.startswith("mapping values are not allowed") and number.isdecimal():
        value = "".join(block.split("\n")[int(number) - 1 : int(number)]).partition(": ")[2]
        if (colon := value.find(": ")) > 0:
            return f"Line {number} has a second colon outside quotes: {quoted(value[max(0, colon - 30) : colon + 20])}."
    if problem.startswith("found character that cannot start"):
        return f"Line {number} has a tab for indentation, or a value that starts with a symbol such as @."
    return f"{str(error)[:1].upper()}{str(error)[1:200]}."


def _syntax_in(written: str, value: Any) -> str:
    if written[:1] in ("&", "!") and not written.startswith("!!str "):
        first, *rest = written.split(maxsplit=1)
        is_label = first[0] == "&" and rest and rest[0][0] in "\"'|>"
        return "" if is_label else f"{quoted(first)} at its start is taken for a YAML label."
    if isinstance(value, Plain | None) and (found := _COMMENT.search(f" {written}")):
        lost = written[found.start() - 1 :]
        on_its_own_line = written[: found.start() - 1].rstrip(" \t").endswith("\n")
        return "" if on_its_own_line else f"“ #” starts a comment, which takes {quoted(lost)}."
    return ""


def _line(text: str, index: int) -> int:
    return text.count("\n", 0, index) + 1
