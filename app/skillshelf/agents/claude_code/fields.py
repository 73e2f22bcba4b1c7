"""The fields that the client takes from a skill or command file."""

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
    name: str
    description: str  # empty if none is declared
    first_line: str  # of the body, which stands in for a missing description
    when_to_use: str
    manual_only: bool
    paths: str  # the patterns that it waits for
    error: str  # why the frontmatter gave no fields

    def catalog_text(self, last_resort: str) -> str:
        text = self.description or self.first_line or last_resort
        return f"{text} - {self.when_to_use}" if self.when_to_use else text


def is_true(value: Any) -> bool:
    return to_string(value).strip().lower() in ("true", "yes", "on", "1")


def read_fields(content: bytes) -> Fields:
    fields, body, error = read_frontmatter(content.decode("utf-8-sig", "replace"))
    description = fields.get("description")
    return Fields(
        name=to_string(fields.get("name")),
        description="" if isinstance(description, list | dict) else clean(trim(to_string(description))),
        first_line=clean(_first_line(body)),
        when_to_use=clean(to_string(fields.get("when_to_use"))),
        manual_only=is_true(fields.get("disable-model-invocation")),
        paths=_paths(fields.get("paths")),
        error=error,
    )


def _first_line(body: str) -> str:
    line = trim(trim(body).partition("\n")[0])
    heading = _HEADING.fullmatch(line)
    return cut(heading[1] if heading else line, 100, "...", half_pair="surrogatepass")


def _paths(value: Any) -> str:
    texts = [text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)]
    patterns = [pattern for text in texts for part in text.split(",") if (pattern := part.strip())]
    return "" if all(pattern.removesuffix("/**") in ("**", "") for pattern in patterns) else ", ".join(patterns)


FIELDS = Reader("claude-code fields", Fields, read_fields, limit=_LARGEST_LOADED)


def clean(text: str) -> str:
    text = _TERMINAL_ESCAPE.sub("", text)
    if text.isascii():
        text = _ASCII_CONTROLS.sub(" ", text)
    else:
        text = _invisible().sub(lambda found: found["kept"] or " ", text)
    return text.replace("<", "&lt;").replace(">", "&gt;")


@cache
def _invisible() -> Any:
    """Runs of invisible characters, but for those that shape an emoji or a word."""
    import regex  # slow to import, and not needed once the index is warm

    pictograph = r"\p{Extended_Pictographic}(?:(?<!\p{Emoji_Presentation})\ufe0f|\p{Emoji_Modifier})?"
    joining = r"[\p{Arabic}\p{Syriac}\p{Devanagari}\p{Bengali}\p{Malayalam}\p{Sinhala}\p{Tamil}\p{Telugu}\p{Kannada}]"
    kept = (
        r"\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f"
        rf"|{pictograph}(?:\u200d{pictograph})*"
        r"|[0-9#*]\ufe0f\u20e3"
        rf"|(?<={joining})[\u200c\u200d](?={joining})"
    )
    return regex.compile(rf"(?P<kept>{kept})|[\p{{C}}\p{{Default_Ignorable_Code_Point}}\u2028\u2029\u2800]+")
