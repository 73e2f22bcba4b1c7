"""Reads frontmatter strictly, and notes each place where agents may part ways with its author."""

import re
from typing import Any, NamedTuple

from skillshelf.analysis.findings.texts import quoted
from skillshelf.formats.frontmatter import Fences, is_null, split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, Plain, YamlLimitError, parse_yaml
from skillshelf.model.checks import Fault
from skillshelf.model.wording import sentence_case

_FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
# A key at the start of a line, and its value with any indented or empty lines that follow.
_FIELD = re.compile(r"^([A-Za-z_][\w-]*)[ \t]*:(.*(?:\n(?:[ \t].*)?$)*)", re.MULTILINE)
# Two spaces before the mark and one after it are how a real comment is written.
_COMMENT = re.compile(r"(?<=\s)#(?<!  #(?= ))")
# A control character, or a no-break space where YAML needs a real one.
_INVISIBLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|^(?:[\w-]+:)?\xa0", re.MULTILINE)
_LATE_START = 500  # characters; a rule further down is part of the body
_LONGEST_ERROR = 200  # characters of the parser's own message


class Frontmatter(NamedTuple):
    """Holds a file's fields and body, with a sentence on each fault in its frontmatter."""

    fields: dict[str, Any] | None  # as the author meant them, even in invalid YAML; None if they cannot be told
    body: str
    faults: dict[Fault, str]


def read_frontmatter(text: str) -> Frontmatter:
    """Returns what the author meant by a file's frontmatter, even if that starts late or is not valid YAML."""
    start = _start_of_frontmatter(text)
    if start is None:
        if text.startswith("---\r"):
            return _without_frontmatter(text, "Its lines end in CR, not LF or CRLF.")
        return _without_frontmatter(text, "The file does not start with ---.")
    parts = split_fences(text[start:], Fences(_FENCE, _FENCE))
    if not parts:
        return _without_frontmatter(text, "No line of --- closes the frontmatter.")

    block, after_fence = parts
    first_line = _line_number(text, start)
    block = "\n" * (first_line - 1) + block  # so that line numbers are the file's
    try:
        fields, yaml_faults = _read_fields(block)
    except YamlLimitError as error:
        detail = f"The frontmatter is not read: {error}."
        return Frontmatter(fields=None, body=after_fence, faults={Fault.PAST_LIMIT: detail})

    body = after_fence[1:]  # past the end of the fence's line
    return Frontmatter(fields=fields, body=body, faults=_fence_faults(block, first_line) | yaml_faults)


def _start_of_frontmatter(text: str) -> int | None:
    """Returns the index of the opening fence. One that is not at the very start counts only if a field follows it."""
    fence = _FENCE.search(text, 0, _LATE_START)
    if fence is None:
        return None
    if fence.start() == 0 or _FIELD.match(text, fence.end() + 1):
        return fence.start()
    return None


def _without_frontmatter(text: str, detail: str) -> Frontmatter:
    return Frontmatter(fields=None, body=text, faults={Fault.NO_FRONTMATTER: detail})


def _fence_faults(block: str, first_line: int) -> dict[Fault, str]:
    """Returns the faults by which an agent may miss the frontmatter's start, or end it early."""
    faults = {}
    if first_line > 1:
        faults[Fault.NO_FRONTMATTER] = f"The frontmatter starts on line {first_line}, not line 1."
    if "---" in block:
        line = _line_number(block, block.index("---"))
        faults[Fault.DASHES] = f"Line {line} holds ---."
    return faults


def _read_fields(block: str) -> tuple[dict[str, Any], dict[Fault, str]]:
    """Returns the fields as the author meant them, and any fault in their YAML."""
    try:
        fields = _nulls_as_none(_parse_strictly(block))
    except YamlLimitError:
        raise  # a kind of `InvalidYamlError` after which nothing more is tried
    except InvalidYamlError as error:
        one_by_one = {field[1]: _value_on_its_own(field) for field in _FIELD.finditer(block)}
        return _nulls_as_none(one_by_one), {Fault.INVALID_YAML: _explain_error(error, block)}

    written = _description_as_written(block)
    if detail := _text_taken_for_syntax(written, fields.get("description")):
        fields["description"] = written
        return fields, {Fault.YAML_SYNTAX_IN_TEXT: detail}
    return fields, {}


def _nulls_as_none(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: None if is_null(value) else value for key, value in fields.items()}


def _parse_strictly(block: str) -> dict[str, Any]:
    """Returns the block's fields. Raises `InvalidYamlError` also for what only a lenient parser lets through."""
    tree = parse_yaml(block)
    if tree.flush_line:
        raise InvalidYamlError(f"a value goes on without indentation on line {tree.flush_line}")
    if tree.repeated_keys:
        raise InvalidYamlError(f"the key {quoted(tree.repeated_keys[0])} is there twice")
    if not isinstance(tree.value, dict | None):
        raise InvalidYamlError("it is not a list of keys and values")
    return tree.value or {}


def _value_on_its_own(field: re.Match[str]) -> Any:
    """Returns the value of one field of a block that does not parse as a whole, or its raw text if it fails too."""
    key = field[1]
    written = field[2].strip()
    try:
        value = _parse_strictly(field[0]).get(key)
    except InvalidYamlError:
        return written
    if isinstance(value, Plain):
        return Plain(written)  # with any part that YAML took for a comment
    return value


def _description_as_written(block: str) -> str:
    for field in _FIELD.finditer(block):
        if field[1] == "description":
            return field[2].strip()
    return ""


def _explain_error(error: InvalidYamlError, block: str) -> str:
    """Returns a sentence on the error. The parser's words are about its own grammar, so common mistakes get ours."""
    if invisible := _INVISIBLE.search(block):
        line = _line_number(block, invisible.start())
        return f"Line {line} has {_character_name(invisible[0][-1])}. Type that line again."

    message = str(error)
    problem, _, number = message.rpartition(" on line ")
    if problem.startswith("mapping values are not allowed") and number.isdecimal():
        excerpt = _around_second_colon(block, int(number))
        if excerpt:
            return f"Line {number} has a second colon outside quotes: {quoted(excerpt)}."
    if problem.startswith("found character that cannot start"):
        return f"Line {number} has a tab for indentation, or a value that starts with a symbol such as @."
    return f"{sentence_case(message[:_LONGEST_ERROR])}."


def _character_name(character: str) -> str:
    if character == "\N{NO-BREAK SPACE}":
        return "a no-break space"
    return f"the invisible character U+{ord(character):04X}"


def _around_second_colon(block: str, line_number: int) -> str:
    """Returns the words around a colon inside the value on that line, or "" if there is none."""
    lines = block.split("\n")
    if not 1 <= line_number <= len(lines):
        return ""
    _, _, value = lines[line_number - 1].partition(": ")
    colon = value.find(": ")
    if colon <= 0:
        return ""
    start = max(0, colon - 30)
    return value[start : colon + 20]


def _text_taken_for_syntax(written: str, value: Any) -> str:
    """Returns a sentence if valid YAML drops some of the description's words, and else ""."""
    if written.startswith(("&", "!")) and not written.startswith("!!str "):
        return _word_taken_for_label(written)
    is_unquoted = value is None or isinstance(value, Plain)
    if is_unquoted:
        return _words_taken_for_comment(written)
    return ""


def _word_taken_for_label(written: str) -> str:
    """Returns a sentence on a first word that YAML reads as an anchor or a tag, unless the author meant an anchor."""
    first_word = written.split(maxsplit=1)[0]
    rest = written.removeprefix(first_word).lstrip()
    is_meant_as_anchor = first_word.startswith("&") and rest.startswith(('"', "'", "|", ">"))
    if is_meant_as_anchor:
        return ""
    return f"{quoted(first_word)} at its start is taken for a YAML label."


def _words_taken_for_comment(written: str) -> str:
    """Returns a sentence on the words after a "#", unless they look like a comment that the author meant."""
    text = f" {written}"  # a mark at the very start follows a space too
    mark = _COMMENT.search(text)
    if mark is None:
        return ""
    is_on_its_own_line = text[: mark.start()].rstrip(" \t").endswith("\n")
    if is_on_its_own_line:
        return ""
    return f"“ #” starts a comment, which takes {quoted(text[mark.start() :])}."


def _line_number(text: str, index: int) -> int:
    return text.count("\n", 0, index) + 1
