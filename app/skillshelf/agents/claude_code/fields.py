"""Reads the fields that the client takes from a skill or command file."""

import re
from functools import cache
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.frontmatter import read_frontmatter
from skillshelf.agents.claude_code.javascript import cut, to_string, trim
from skillshelf.model.disk import Reader

_LARGEST_LOADED = 1_000_000  # bytes; the client's own limit
_HEADING = re.compile(r"#+\s+(.+)")
_TERMINAL_ESCAPE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]",
)
_ASCII_CONTROLS = re.compile(r"[\x00-\x1f\x7f]+")


class Fields(NamedTuple):
    """Holds what a file says about its entry in the catalog."""

    name: str
    description: str  # empty if none is declared
    first_line: str  # of the body, which stands in for a missing description
    when_to_use: str
    manual_only: bool
    paths: str  # the patterns that it waits for
    error: str  # why the frontmatter gave no fields

    def catalog_text(self, last_resort: str) -> str:
        """Returns the entry's text before any cut. `last_resort` stands in if the file has no text at all."""
        text = self.description or self.first_line or last_resort
        return f"{text} - {self.when_to_use}" if self.when_to_use else text


def is_true(value: Any) -> bool:
    """Returns whether the client takes a field or a variable for true."""
    return to_string(value).strip().lower() in ("true", "yes", "on", "1")


def read_fields(content: bytes) -> Fields:
    fields, body, error = read_frontmatter(content.decode("utf-8-sig", "replace"))
    return Fields(
        name=to_string(fields.get("name")),
        description=_description(fields.get("description")),
        first_line=clean(_first_line(body)),
        when_to_use=clean(to_string(fields.get("when_to_use"))),
        manual_only=is_true(fields.get("disable-model-invocation")),
        paths=_paths(fields.get("paths")),
        error=error,
    )


def _description(value: Any) -> str:
    if isinstance(value, list | dict):
        return ""
    return clean(trim(to_string(value)))


def _first_line(body: str) -> str:
    """Returns the first line that has text, without the marks of a heading, and cut as the client cuts it."""
    line = trim(trim(body).partition("\n")[0])
    if heading := _HEADING.fullmatch(line):
        line = heading[1]
    return cut(line, 100, "...", half_pair="surrogatepass")


def _paths(value: Any) -> str:
    """Returns the patterns as one text, which is empty if they match every file."""
    items = value if isinstance(value, list) else [value]
    patterns = []
    for item in items:
        if isinstance(item, str):
            patterns += [part.strip() for part in item.split(",") if part.strip()]
    if all(pattern.removesuffix("/**") in ("**", "") for pattern in patterns):
        return ""
    return ", ".join(patterns)


FIELDS = Reader("claude-code fields", Fields, read_fields, limit=_LARGEST_LOADED)


def clean(text: str) -> str:
    """Returns the text without terminal escapes and invisible characters, and with angle brackets escaped."""
    text = _TERMINAL_ESCAPE.sub("", text)
    if text.isascii():
        text = _ASCII_CONTROLS.sub(" ", text)
    else:
        text = _invisible().sub(lambda found: found["kept"] or " ", text)
    return text.replace("<", "&lt;").replace(">", "&gt;")


@cache
def _invisible() -> Any:
    """Returns a pattern for runs of invisible characters. Its group `kept` has those that shape an emoji or a word."""
    import regex  # slow to import, and not needed once the index is warm

    pictograph = r"\p{Extended_Pictographic}(?:(?<!\p{Emoji_Presentation})\ufe0f|\p{Emoji_Modifier})?"
    joining = r"[\p{Arabic}\p{Syriac}\p{Devanagari}\p{Bengali}\p{Malayalam}\p{Sinhala}\p{Tamil}\p{Telugu}\p{Kannada}]"
    flag = r"\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f"
    emoji = rf"{pictograph}(?:\u200d{pictograph})*"
    keycap = r"[0-9#*]\ufe0f\u20e3"
    joiner_in_word = rf"(?<={joining})[\u200c\u200d](?={joining})"
    kept = "|".join((flag, emoji, keycap, joiner_in_word))
    return regex.compile(rf"(?P<kept>{kept})|[\p{{C}}\p{{Default_Ignorable_Code_Point}}\u2028\u2029\u2800]+")
