"""What is kept of a skill's text in order to compare it."""

import base64
import hashlib
import re
import zlib
from array import array
from collections.abc import Iterable, Set
from typing import NamedTuple

from skillshelf.formats.frontmatter import split_fences
from skillshelf.model.disk import Reader

SHINGLE_WORDS = 5
SKETCH_SIZE = 64
_VERSION = re.compile(r"""^[ \t]*version:[ \t]*["']?v?([0-9]{1,9}(?:\.[0-9]{1,9}){0,3})""", re.MULTILINE)
# As /name, $name or plugin:name; or, on a line about skills, in quotes or just before that word.
_CALLED = re.compile(
    r"""[\s`"'(*](?:[/$]|(?=[a-z][\w-]{0,63}:[a-z]))([a-z][\w-]{1,63}(?::[a-z][\w-]{0,63})?)(?![\w/-])"""
)
_SPOKEN_OF = re.compile(r"""[`"'*(]([a-z][\w-]{1,63})[`"'*)]|\b([a-z][\w-]{1,63}) skill\b""")
_PRELOADED = re.compile(r"^skills:(.*(?:\n[ \t-].*)*)", re.MULTILINE)  # in the definition of a subagent
_CALLS_KEPT = 200
# Thai, Japanese and Chinese put no spaces between words, so each character counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_NOT_OF_A_WORD = re.compile(f"([{_UNSPACED}])|\\W")
_SPACES = bytes(byte if byte > 127 or re.match(rb"\w", bytes([byte])) else ord(" ") for byte in range(256))


class Sketch(NamedTuple):
    """Small enough to keep for every skill."""

    digest: str  # of the whole text
    body: int  # equal for bodies that have the same shingles
    size: int  # how many shingles the body has
    lowest: str  # the lowest hashes among them, packed: a sample that like bodies share
    version: str = ""  # from its frontmatter
    calls: str = ""  # the names by which its body may call other skills, with spaces between


class Shingles(NamedTuple):
    """All of a body's hashes, packed. Read only for the few skills that have a likely match."""

    packed: str


def as_text(content: bytes) -> str:
    """Line ends and a byte-order mark are how a file was saved, not what it says."""
    return content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n").rstrip()


def digest(content: bytes) -> str:
    return hashlib.blake2b(as_text(content).encode("utf-8", "surrogateescape"), digest_size=16).hexdigest()


def words(text: str) -> list[str]:
    return _spaced(text).decode().split()


def _spaced(text: str) -> bytes:
    """Only its words, with spaces between. A table does that for ASCII ten times faster than a pattern."""
    text = text.casefold()
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: _NOT_OF_A_WORD.sub(_set_apart, run[0]), text)
    return text.encode().translate(_SPACES)


def _set_apart(found: re.Match[str]) -> str:
    return f" {found[1]} " if found[1] else " "


def overlap(one: Set[object], other: Set[object]) -> float:
    """Jaccard similarity."""
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0.0


def unpack(packed: str) -> "array[int]":
    return array("q", base64.b64decode(packed))


def _pack(hashes: Iterable[int]) -> str:
    return base64.b64encode(array("q", hashes)).decode()


def _parts(content: bytes) -> tuple[str, str]:
    text = as_text(content)
    return split_fences(text.lstrip()) or ("", text)


def _shingles(body: str) -> set[int]:
    numbers = list(map(zlib.crc32, _spaced(body).split()))
    # Unlike that of a string, the hash of a tuple of numbers is the same in every process.
    return set(map(hash, zip(*(numbers[start:] for start in range(SHINGLE_WORDS)), strict=False)))


def _sketch(content: bytes) -> Sketch:
    head, body = _parts(content)
    shingles = _shingles(body)
    version = found[1] if (found := _VERSION.search(head)) else ""
    lowest = _pack(_lowest(shingles))
    return Sketch(digest(content), sum(shingles), len(shingles), lowest, version, " ".join(_calls(head, f" {body}")))


def _lowest(hashes: Set[int]) -> list[int]:
    """Hashes are evenly spread, so only those below a bound need sorting."""
    bound = -(2**63) + 2**64 * 2 * SKETCH_SIZE // (len(hashes) + 1)
    low = [value for value in hashes if value < bound]
    return sorted(low if len(low) >= SKETCH_SIZE else hashes)[:SKETCH_SIZE]


def _calls(head: str, body: str) -> list[str]:
    names = _CALLED.findall(body) + re.findall(r"[a-z][\w:-]*", "".join(_PRELOADED.findall(head)))
    names += (name for line in body.split("\n") if "kill" in line for pair in _SPOKEN_OF.findall(line) for name in pair)
    return sorted(set(names) - {""})[:_CALLS_KEPT]


SKETCH = Reader("sketch", Sketch, _sketch)
SHINGLES = Reader("shingles", Shingles, lambda content: Shingles(_pack(_shingles(_parts(content)[1]))))
