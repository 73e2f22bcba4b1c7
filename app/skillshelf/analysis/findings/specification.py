"""Checks a SKILL.md's fields against the Agent Skills specification, and its text against authoring advice."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from skillshelf.analysis.findings.texts import quoted
from skillshelf.model.checks import Fault
from skillshelf.model.tokens import estimated_tokens

_NAME_LIMIT = 64
_DESCRIPTION_LIMIT = 1024
_COMPATIBILITY_LIMIT = 500
_LINE_LIMIT = 500
_TOKEN_LIMIT = 5000

# The ways of saying when to use a skill.
# Generous on purpose: a hint that is wrongly withheld costs less than one that is wrongly given.
_WHEN = re.compile(
    r"\b(?:when(?:ever)?|if|before|after|during|while|trigger\w*|activat\w+|invoked?|proactively|must use|any ?time"
    r"|use[ds]? (?:\w+ ){0,2}(?:for|to|on|in|at|as|with|only)|(?:ideal|useful|best|suitable|good|great|perfect) for"
    r"|appl(?:y|ies) to|for (?:\w+ing|any|tasks|requests|questions)|users? (?:asks?|wants?|needs?|says?|mentions?)"
    r"|cuando|quando|quand|lorsque|wenn|wanneer|ketika|saat"
    r"|когда|если|при|перед|после|для|использу\w+|применя\w+|вызыва\w+|коли|якщо)\b"
    r"|[当當时時]|[适適]用|用[于於]|触发|觸發|如果|需要|[之以][前后後]|[前后後]的|在[^，。]{1,20}[前后後]",
)
# Letters of a language whose ways of saying "when" are not listed above. It is slow to compile, so that waits.
_OTHER_LANGUAGE = r"[^\W\d_a-zа-яё\u4e00-\u9fff]"

_KNOWN_FIELDS = (
    "name",
    "description",
    "license",
    "compatibility",
    "metadata",
    "allowed-tools",
    "disallowed-tools",
    "argument-hint",
    "arguments",
    "disable-model-invocation",
    "user-invocable",
    "when_to_use",
    "model",
    "effort",
    "context",
    "agent",
    "hooks",
    "paths",
    "shell",
)
_FIELD_BY_LETTERS = {re.sub("[-_]", "", field): field for field in _KNOWN_FIELDS}
# These are near to known fields, but authors use them as fields of their own.
_NO_MISSPELLINGS = ("agents", "models", "names", "contexts", "licenses", "path")
_NEAR = 0.85  # how alike a key must be to a known field to count as a misspelling of it
_LETTERS_COMPARED = 100

_WORD = re.compile(r"[^\W_]+")
_TITLE = re.compile(r"\s*# (.{1,200})")
_VAGUE_LIMIT = 100  # characters; a longer description says something
_STEM = 5  # letters
_LONG_WORD = 15  # letters; a script without spaces makes a whole sentence one word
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
    """Yields each way in which the fields break the specification, with a sentence on it."""
    yield from _name_breaches(name, fields)
    yield from _description_breaches(description, fields)
    yield from _compatibility_breaches(fields)


def _name_breaches(name: str, fields: Mapping[str, Any]) -> Iterator[tuple[Fault, str]]:
    if not name:
        yield Fault.NO_NAME, _why_absent("name", fields)
    elif len(name) > _NAME_LIMIT:
        yield Fault.LONG_NAME, f"It has {len(name):,} characters."
    elif flaw := _flaw_in_name(_composed(name)):
        yield Fault.NAME_FORM, f"{quoted(name)} has {flaw}."


def _description_breaches(description: str, fields: Mapping[str, Any]) -> Iterator[tuple[Fault, str]]:
    if not description:
        yield Fault.NO_DESCRIPTION, _why_absent("description", fields)
    elif len(description) > _DESCRIPTION_LIMIT:
        yield Fault.LONG_DESCRIPTION, f"It has {len(description):,} characters."


def _compatibility_breaches(fields: Mapping[str, Any]) -> Iterator[tuple[Fault, str]]:
    compatibility = fields.get("compatibility")
    if not compatibility:
        return
    if not isinstance(compatibility, str):
        yield Fault.COMPATIBILITY, "It is a list or a map."
        return
    length = len(compatibility.strip())
    if length > _COMPATIBILITY_LIMIT:
        yield Fault.COMPATIBILITY, f"It has {length:,} characters."


def _why_absent(key: str, fields: Mapping[str, Any]) -> str:
    """Returns a sentence for a field that should hold text and does not."""
    if isinstance(fields.get(key), list | dict):
        return f"YAML reads the {key} as a list or a map. Put quotes around it."
    return f"The frontmatter has no {key}."


def _flaw_in_name(name: str) -> str:
    """Returns a phrase for the first thing in the name that is not allowed, or "" if there is none."""
    if name != name.lower():
        return "capital letters"
    for character in name:
        if character.isspace():
            return "a space"
        if not character.isalnum() and character != "-":
            return f"the character “{character}”"
    if "" in name.split("-"):
        return "a hyphen at one end, or two in a row"
    return ""


def name_mismatch(name: str, folder: str) -> str:
    """Returns a sentence if the name differs from the folder's, and else ""."""
    if not name or name == folder or _composed(name) == _composed(folder):
        return ""
    return f"The name is {quoted(name)} and the folder is {quoted(folder)}."


def _composed(name: str) -> str:
    """Returns the name with each accented letter as one character. macOS stores those in folder names decomposed."""
    return unicodedata.normalize("NFC", name)


def misspellings(fields: Mapping[str, Any]) -> str:
    """Returns a sentence for each key that looks like a known field which the frontmatter lacks."""
    sentences = []
    for key in fields:
        if key in _KNOWN_FIELDS:
            continue
        meant = _field_meant_by(key)
        if meant and meant not in fields:
            sentences.append(f"{quoted(key)} is not {quoted(meant)}.")
    return " ".join(sentences)


@lru_cache(maxsize=1000)
def _field_meant_by(key: str) -> str:
    """Returns the known field of which the key is a misspelling, or "" if there is none."""
    letters = re.sub("[-_ ]", "", key.lower())
    if letters in _NO_MISSPELLINGS:
        return ""

    # Swapped letters make a short word too unlike its original for the measure below.
    for known, field in _FIELD_BY_LETTERS.items():
        if sorted(known) == sorted(letters) and known[0] == letters[0]:
            return field

    nearest = get_close_matches(letters[:_LETTERS_COMPARED], _FIELD_BY_LETTERS, n=1, cutoff=_NEAR)
    if nearest:
        return _FIELD_BY_LETTERS[nearest[0]]
    return ""


def vagueness(name: str, description: str, body: str) -> str:
    """Returns a sentence if the description adds nothing to the name and the body's title, and else ""."""
    if len(description) > _VAGUE_LIMIT:
        return ""
    telling_words = set(_WORD.findall(description.lower())) - _EMPTY_WORDS
    if not telling_words:
        return f"{quoted(description)} would fit any skill."

    heading = _TITLE.match(body)
    title = heading[1] if heading else ""
    known_stems = {_stem(word) for word in _WORD.findall(f"{name} {title}".lower())}
    for word in telling_words:
        if _stem(word) not in known_stems:
            return ""
        if len(word) >= _LONG_WORD and word not in title:
            return ""
    return f"{quoted(description)} only repeats the name or the title."


def _stem(word: str) -> str:
    return word[:_STEM].removesuffix("s")


def says_when(description: str) -> bool:
    """Returns whether the description says when to use the skill. It is true also where that cannot be told."""
    text = description.lower()
    if " when " in text or _WHEN.search(text):  # the first is the usual way, and far quicker to find
        return True
    return not text.isascii() and re.search(_OTHER_LANGUAGE, text) is not None


def long_body(body: str) -> str:
    """Returns a sentence with the body's size if it is too long, and else ""."""
    encoded = body.strip().encode()
    lines = encoded.count(b"\n") + 1
    tokens = estimated_tokens(len(encoded))
    if lines <= _LINE_LIMIT and tokens <= _TOKEN_LIMIT:
        return ""
    return f"It has {lines:,} lines, and an estimated {round(tokens, -2):,} tokens."
