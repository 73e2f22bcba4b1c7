"""Works out which line of its file a finding is about."""

import os
import re
from collections.abc import Iterable, Iterator

from skillshelf.analysis.findings.skill import Finding
from skillshelf.formats.frontmatter_text import block_range, fields_by_line
from skillshelf.model.checks import Fault
from skillshelf.model.disk import Disk, Kind, is_within
from skillshelf.model.errors import RefusalError, UnreadableError

_ABOUT_THE_WHOLE_FILE = (Fault.FILE_NAME, Fault.BYTE_ORDER_MARK, Fault.PAST_LIMIT)
_FIELD_OF_FAULT = {
    Fault.YAML_SYNTAX_IN_TEXT: "description",
    Fault.NO_DESCRIPTION: "description",
    Fault.LONG_DESCRIPTION: "description",
    Fault.VAGUE_DESCRIPTION: "description",
    Fault.NO_TRIGGER: "description",
    Fault.NO_NAME: "name",
    Fault.LONG_NAME: "name",
    Fault.NAME_FORM: "name",
    Fault.NAME_DIFFERS: "name",
    Fault.COMPATIBILITY: "compatibility",
}
_QUOTATION = re.compile(r"“([^”]*?)…?”")
_STATED_LINE = re.compile(r"\b[Ll]ine (\d{1,9})\b")
_FILE_NAME = re.compile(r"[\w./-]{1,200}\.[A-Za-z]\w*")
_CALLED_NAME = re.compile(r"It calls (?:\S+:)?([^\s,]+)")  # without its plugin
_CALLED_SCRIPT = re.compile(r" calls (.+?), which runs “")
_ADDRESS = re.compile(r"://[\w.:/~-]+")
_AFTER_WORD_CHARACTER = re.compile(r"(?<=[\w-])")
_ESCAPED_TAG = re.compile(r"\\U000e00", re.IGNORECASE)  # how YAML spells a character that hides text


def line_of(disk: Disk, finding: Finding) -> int | None:
    """Returns the line to look at, counted from 1, or None if the path is no file that can be read.

    A finding that points to nothing in particular gets the first line.
    """
    if disk.kind(finding.path) is not Kind.FILE:
        return None
    try:
        text = disk.content(finding.path).decode("utf-8-sig", "replace")
    except UnreadableError:
        return None
    if finding.fault in _ABOUT_THE_WHOLE_FILE:
        return 1

    last_position = max(0, len(text) - 1)
    if stated := _stated_line(finding):
        return min(stated, _line_at(text, last_position))
    return _line_at(text, min(_position(finding, text), last_position))


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def place_of(disk: Disk, finding: Finding, files_read: Iterable[str]) -> tuple[str, int | None]:
    """Returns the file and the line to mark. A plugin's download, whose path is a folder, is found by its address."""
    line = line_of(disk, finding)
    address = _ADDRESS.search(finding.detail)
    if line or finding.fault is not Fault.RUNS_DOWNLOAD or not address:
        return finding.path, line

    script = _CALLED_SCRIPT.search(finding.detail)
    if script:
        files = [os.path.normpath(os.path.join(finding.path, script[1]))]
    else:
        files = sorted(file for file in files_read if file.endswith(".json") and is_within(file, finding.path))
    for file in files:
        try:
            before, found, _ = disk.content(file).partition(address[0].encode())
        except UnreadableError:
            continue
        if found:
            return file, before.count(b"\n") + 1
    return finding.path, None


def _stated_line(finding: Finding) -> int | None:
    """Returns the line that the finding's sentence names, outside what it quotes from the skill."""
    if finding.fault in _FIELD_OF_FAULT:
        return None
    stated = _STATED_LINE.search(_QUOTATION.sub("", finding.detail))
    return int(stated[1]) if stated else None


def _position(finding: Finding, text: str) -> int:
    """Returns the index in the text of what the finding is about, or 0."""
    start, end = _frontmatter_span(text)
    if finding.fault is Fault.LONG_BODY and end:
        closing_fence = text.index("---", end)
        return text.find("\n", closing_fence) + 1
    if finding.fault is Fault.HIDDEN_TEXT:
        escape = _ESCAPED_TAG.search(text)
        return escape.start() if escape else 0
    if finding.fault is Fault.CALLED_SKILL_OFF:
        return _position_of_call(finding.detail, text)

    fields = {field.key: start + field.line for field in fields_by_line(text[start:end])}
    if finding.fault in _FIELD_OF_FAULT:
        return fields.get(_FIELD_OF_FAULT[finding.fault], 0)
    first_word = finding.detail.partition(" ")[0]
    if first_word in fields:
        return fields[first_word]
    for clue in _clues(finding.detail):
        if clue in fields:
            return fields[clue]
        if (position := _find_words(clue, text)) is not None:
            return position
    return 0


def _position_of_call(detail: str, text: str) -> int:
    """Returns where the first called skill is named, preferably with a mark before it, as in /name or `name`."""
    called = _CALLED_NAME.match(detail)
    if not called:
        return 0
    name = re.escape(called[1])
    found = re.search(rf"[/$:`]{name}(?![\w-])", text) or re.search(rf"(?<![\w-]){name}(?![\w-])", text)
    return found.start() if found else 0


def _frontmatter_span(text: str) -> tuple[int, int]:
    try:
        return block_range(text) or (0, 0)
    except RefusalError:  # it is never closed
        return 0, 0


def _clues(detail: str) -> Iterator[str]:
    """Yields what a sentence quotes from the skill, then the files that it names, and then those without a folder."""
    yield from filter(str.strip, _QUOTATION.findall(detail))
    paths = _FILE_NAME.findall(_QUOTATION.sub("", detail))
    yield from paths
    for path in paths:
        yield path.rpartition("/")[2]


def _find_words(clue: str, text: str) -> int | None:
    """Returns where the text has the clue with any spacing, and not in the middle of a word."""
    for position in _occurrences(clue, text):
        if not _AFTER_WORD_CHARACTER.match(text, position):
            return position
    return None


def _occurrences(clue: str, text: str) -> Iterator[int]:
    words = clue.split()
    if len(words) > 1:
        with_any_spacing = r"\s+".join(map(re.escape, words))
        yield from (found.start() for found in re.finditer(with_any_spacing, text))
        return

    # Most clues are one path, and a pattern takes longer to compile than a search takes.
    position = text.find(words[0])
    while position >= 0:
        yield position
        position = text.find(words[0], position + 1)
