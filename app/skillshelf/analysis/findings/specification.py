"""The rules of the Agent Skills specification for a SKILL.md's fields, and authoring advice on its text."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from skillshelf.analysis.contents import estimated_tokens
from skillshelf.analysis.findings.texts import quoted
from skillshelf.model.checks import Fault

_NAME_LIMIT = 64
_DESCRIPTION_LIMIT = 1024
_COMPATIBILITY_LIMIT = 500
_LINE_LIMIT = 500
_TOKEN_LIMIT = 5000
# Generous on purpose: a hint that is wrongly withheld costs less than one that is wrongly given.
_WHEN = re.compile(
    r"\b(?:when(?:ever)?|if|before|after|during|while|trigger\w*|activat\w+|invoked?|proactively|must use|any ?time"
    r"|use[ds]? (?:\w+ ){0,2}(?:for|to|on|in|at|as|with|only)|(?:ideal|useful|best|suitable|good|great|perfect) for"
    r"|appl(?:y|ies) to|for (?:\w+ing|any|tasks|requests|questions)|users? (?:asks?|wants?|needs?|says?|mentions?)"
    r"|cuando|quando|quand|lorsque|wenn|wanneer|ketika|saat"
    r"|когда|если|при|перед|после|для|использу\w+|применя\w+|вызыва\w+|коли|якщо)\b"
    r"|[当當时時]|[适適]用|用[于於]|触发|觸發|如果|需要|[之以][前后後]|[前后後]的|在[^，。]{1,20}[前后後]",
)
# Letters of a language whose ways of saying "when" are not listed above.
_OTHER_LANGUAGE = re.compile(r"[^\W\d_a-zа-яё\u4e00-\u9fff]")


def breaches(name: str, description: str, fields: Mapping[str, Any]) -> Iterator[tuple[Fault, str]]:
    if not name:
        yield Fault.NO_NAME, _absent("name", fields)
    elif len(name) > _NAME_LIMIT:
        yield Fault.LONG_NAME, f"It has {len(name):,} characters."
    elif flaw := _flaw(_normal(name)):
        yield Fault.NAME_FORM, f"{quoted(name)} has {flaw}."
    if not description:
        yield Fault.NO_DESCRIPTION, _absent("description", fields)
    elif len(description) > _DESCRIPTION_LIMIT:
        yield Fault.LONG_DESCRIPTION, f"It has {len(description):,} characters."
    compatibility = fields.get("compatibility") or ""
    if not isinstance(compatibility, str):
        yield Fault.COMPATIBILITY, "It is a list or a map."
    elif len(compatibility.strip()) > _COMPATIBILITY_LIMIT:
        yield Fault.COMPATIBILITY, f"It has {len(compatibility.strip()):,} characters."


def name_mismatch(name: str, folder: str) -> str:
    """Empty if there is none."""
    if not name or name == folder or _normal(name) == _normal(folder):
        return ""
    return f"The name is {quoted(name)} and the folder is {quoted(folder)}."


def _normal(name: str) -> str:
    """macOS stores accented letters in folder names decomposed."""
    return unicodedata.normalize("NFC", name)


def _absent(key: str, fields: Mapping[str, Any]) -> str:
    if isinstance(fields.get(key), list | dict):
        return f"YAML reads the {key} as a list or a map. Put quotes around it."
    return f"The frontmatter has no {key}."


def _flaw(name: str) -> str:
    if name != name.lower():
        return "capital letters"
    if other := next((character for character in name if not character.isalnum() and character != "-"), ""):
        return "a space" if other.isspace() else f"the character “{other}”"
    return "" if all(name.split("-")) else "a hyphen at one end, or two in a row"


def says_when(description: str) -> bool:
    """True also where it cannot be told."""
    text = description.lower()
    return bool(_WHEN.search(text) or _OTHER_LANGUAGE.search(text))


def long_body(body: str) -> str:
    """A sentence with its size if it is too long, else empty."""
    body = body.strip()
    lines, tokens = body.count("\n") + 1, estimated_tokens(len(body.encode()))
    if lines <= _LINE_LIMIT and tokens <= _TOKEN_LIMIT:
        return ""
    return f"It has {lines:,} lines, and an estimated {round(tokens, -2):,} tokens."
