"""The fields that the client takes from a skill or command file."""

import re
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.cleaning import clean
from skillshelf.agents.claude_code.frontmatter import read_frontmatter
from skillshelf.agents.claude_code.javascript import cut, to_string, trim
from skillshelf.model.disk import Reader

_LARGEST_LOADED = 1_000_000  # bytes; the client's own limit
_HEADING = re.compile(r"#+\s+(.+)")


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
