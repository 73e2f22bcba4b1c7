"""The rules of the Agent Skills specification for a SKILL.md's fields, and authoring advice on its text."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from skillshelf.analysis.contents.skill import estimated_tokens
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
_FIELDS = (
    "name", "description", "license", "compatibility", "metadata", "allowed-tools", "disallowed-tools", "argument-hint",
    "arguments", "disable-model-invocation", "user-invocable", "when_to_use", "model", "effort", "context", "agent",
    "hooks", "paths", "shell",
)  # fmt: skip
_BY_LETTERS = {re.sub("[-_]", "", field): field for field in _FIELDS}
_NEAR = 0.85
_WORD = re.compile(r"[^\W_]+")
_TITLE = re.compile(r"\s*# (.{1,200})")
_VAGUE_LIMIT = 100  # characters; a longer description says something
_STEM = 5  # letters
# Words that would fit any skill.
_EMPTY_TEXT = (
    "a an the this that it its is are be to for of with and or in on my your you our some any all many other various "
    "general generic common misc miscellaneous different useful helpful handy good great simple basic powerful custom "
    "new purpose skill skills tool tools helper helpers utility utilities assistant command help helps helping assist "
    "assists do does doing handle handles provide provides use used using when whenever needed necessary appropriate "
    "as need needs user thing things stuff task tasks work works everything anything something related todo tbd fixme "
    "description goes here placeholder навык скилл для и с помогает помощник полезный разные разных разными задачи "
    "задач задачами описание"
)
_EMPTY_WORDS = frozenset(_EMPTY_TEXT.split())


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


def misspellings(fields: Mapping[str, Any]) -> str:
    meant = ((key, _meant(key)) for key in fields if key not in _FIELDS)
    return " ".join(f"{quoted(key)} is not {quoted(field)}." for key, field in meant if field and field not in fields)


@lru_cache(maxsize=1000)
def _meant(key: str) -> str:
    letters = re.sub("[-_ ]", "", key.lower())
    if letters in ("agents", "models", "names", "contexts", "licenses", "path"):  # fields of an author's own
        return ""
    swapped = [known for known in _BY_LETTERS if sorted(known) == sorted(letters) and known[0] == letters[0]]
    near = swapped or get_close_matches(letters[:100], _BY_LETTERS, 1, _NEAR)
    return _BY_LETTERS[near[0]] if near else ""


def vagueness(name: str, description: str, body: str) -> str:
    """A sentence if the description adds nothing to the name and the title, else empty."""
    if len(description) > _VAGUE_LIMIT:
        return ""
    words = set(_WORD.findall(description.lower())) - _EMPTY_WORDS
    if not words:
        return f"{quoted(description)} would fit any skill."
    title = found[1] if (found := _TITLE.match(body)) else ""
    known = {word[:_STEM].removesuffix("s") for word in _WORD.findall(f"{name} {title}".lower())}
    # A script without spaces makes a whole sentence one word.
    repeats = all(word[:_STEM].removesuffix("s") in known and (len(word) < 15 or word in title) for word in words)
    return f"{quoted(description)} only repeats the name or the title." if repeats else ""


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
