"""One file as the client reads it: YAML, and failing that, line by line."""

import codecs
import re
from itertools import takewhile

from skillshelf.disk.scan import FileVerdict, rejected
from skillshelf.formats.frontmatter import js_yaml_texts, split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, YamlLimitError
from skillshelf.model.checks import NO_FRONTMATTER
from skillshelf.model.disk import Reader

_NOT_IN_NAMES = re.compile(r'[:\\/<>*?"|]')
_WANTED = re.compile(r"([ \t]*)(name|description)[ \t]*:(.*)", re.IGNORECASE | re.DOTALL)
_ANY_KEY = re.compile(r"([ \t]*)[A-Za-z0-9_-]+[ \t]*:")
_BLOCK_MARK = re.compile(r"[>|][-+]?")


def _read(content: bytes) -> FileVerdict:
    # Alone among the agents, this client honours a UTF-16 byte-order mark.
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    if not (fenced := split_fences(content.decode(encoding, "replace"))):
        return rejected(NO_FRONTMATTER)
    try:
        fields = js_yaml_texts(fenced[0])
    except YamlLimitError as error:
        return rejected(f"Its frontmatter was not read, as {error}.")
    except InvalidYamlError:
        fields = {}
    if fields.get("name") is None or fields.get("description") is None:
        fields = _line_by_line(fenced[0])
    name, description = fields.get("name"), fields.get("description")
    if name is None:
        return rejected("Its frontmatter has no name.")
    name = _NOT_IN_NAMES.sub("-", name)
    return (
        rejected("Its frontmatter has no description.", name) if description is None else FileVerdict(name, description)
    )


def _line_by_line(block: str) -> dict[str, str | None]:
    fields: dict[str, str | None] = {}
    lines = block.replace("\r\n", "\n").split("\n")
    for number, line in enumerate(lines):
        if found := _WANTED.match(line):
            key, value = found[2].lower(), found[3].strip()
            if key == "description":
                value = _continued(value, lines, number + 1, indent=len(found[1]))
            fields[key] = value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value
    return fields


def _continued(first: str, lines: list[str], start: int, indent: int) -> str:
    def continues(line: str) -> bool:
        key = _ANY_KEY.match(line)
        return line.lstrip(" \t")[:1] not in "#" and not _WANTED.match(line) and not (key and len(key[1]) <= indent)

    rest = takewhile(continues, (lines[number] for number in range(start, len(lines))))
    return " ".join(filter(None, ["" if _BLOCK_MARK.fullmatch(first) else first, *map(str.strip, rest)]))


SKILL = Reader("gemini skill", FileVerdict, _read)
