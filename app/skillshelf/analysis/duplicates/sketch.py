"""Reduces a skill's text to what is needed to compare it.

A shingle is the hash of a run of a few words. Two bodies are as alike as their sets of shingles. The lowest shingles
are a sample that like bodies share, as in MinHash.
"""

import base64
import hashlib
import re
import zlib
from array import array
from collections.abc import Iterable, Set
from functools import lru_cache
from typing import NamedTuple

from skillshelf.formats.encoding import with_unix_line_ends
from skillshelf.formats.frontmatter import frontmatter_and_body
from skillshelf.model.disk import Reader

SHINGLE_WORDS = 5
SKETCH_SIZE = 64  # how many shingles are in the sample
_LOWEST_HASH = -(2**63)
_HASH_RANGE = 2**64

_VERSION = re.compile(r"""^[ \t]*version:[ \t]*["']?v?([0-9]{1,9}(?:\.[0-9]{1,9}){0,3})""", re.MULTILINE)

# Thai, Japanese and Chinese put no spaces between words, so each character counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_NOT_ASCII = re.compile(rb"[\x80-\xff][\x80-\xff]*")  # with + instead, the search takes twice as long
_NOT_OF_A_WORD = f"([{_UNSPACED}])|\\W"  # slow to compile, so that waits for a use
# A table for `bytes.translate`. It makes ASCII lower case, and a space of each character that is not part of a word.
_ASCII_WORDS = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256))).lower()


class Sketch(NamedTuple):
    """Holds a summary of a text that is small enough to keep for every skill."""

    digest: str  # of the whole text
    body: int  # equal for bodies that have the same shingles
    size: int  # how many shingles the body has
    lowest: str  # the lowest hashes among them, packed: a sample that like bodies share
    version: str = ""  # from its frontmatter


class Shingles(NamedTuple):
    """Holds all of a body's shingles, packed. They are read only for the few skills that have a likely match."""

    packed: str


def as_text(content: bytes) -> str:
    """Returns a file's text without what only shows how it was saved: a byte-order mark, CRLF and trailing space."""
    return with_unix_line_ends(content.decode("utf-8-sig", "surrogateescape")).rstrip()


def digest(content: bytes) -> str:
    """Returns a hash that is equal for files with the same text."""
    normalised = as_text(content).encode("utf-8", "surrogateescape")
    return hashlib.blake2b(normalised, digest_size=16).hexdigest()


def words(text: str) -> list[str]:
    """Returns the text's words, without case."""
    return _only_words(text).decode().split()


def _only_words(text: str) -> bytes:
    """Returns the text's words with spaces between. A table does that for ASCII ten times faster than a pattern."""
    encoded = text.encode("utf-8", "surrogatepass").translate(_ASCII_WORDS)
    if text.isascii():
        return encoded
    return _NOT_ASCII.sub(_only_words_in_run, encoded)


def _only_words_in_run(not_ascii: re.Match[bytes]) -> bytes:
    run = not_ascii[0].decode("utf-8", "surrogatepass")
    return b"".join(map(_in_words, run))


@lru_cache(maxsize=20_000)
def _in_words(character: str) -> bytes:
    """Returns what stands for a character among the words."""
    return re.sub(_NOT_OF_A_WORD, _set_apart, character.casefold()).encode()


def _set_apart(found: re.Match[str]) -> str:
    """Returns a character of an unspaced script as a word of its own, and a space for anything else."""
    character = found[1]
    return f" {character} " if character else " "


def overlap(one: Set[object], other: Set[object]) -> float:
    """Returns the Jaccard similarity: the share of all their members that is in both sets."""
    shared = len(one & other)
    if not shared:
        return 0.0
    return shared / (len(one) + len(other) - shared)


def unpack(packed: str) -> "array[int]":
    """Returns the hashes that `_pack` made into text for the index."""
    return array("q", base64.b64decode(packed))


def _pack(hashes: Iterable[int]) -> str:
    return base64.b64encode(array("q", hashes)).decode()


def _shingles(body: str) -> set[int]:
    # Unlike that of a string, the hash of a tuple of numbers is the same in every process.
    numbers = list(map(zlib.crc32, _only_words(body).split()))
    shifted = [numbers[start:] for start in range(SHINGLE_WORDS)]
    runs = zip(*shifted, strict=False)
    return set(map(hash, runs))


def _read_shingles(content: bytes) -> Shingles:
    _, body = frontmatter_and_body(as_text(content))
    return Shingles(_pack(_shingles(body)))


def _sketch(content: bytes) -> Sketch:
    frontmatter, body = frontmatter_and_body(as_text(content))
    shingles = _shingles(body)
    version = _VERSION.search(frontmatter)
    return Sketch(
        digest=digest(content),
        body=sum(shingles),
        size=len(shingles),
        lowest=_pack(_lowest(shingles)),
        version=version[1] if version else "",
    )


def _lowest(hashes: Set[int]) -> list[int]:
    """Returns the `SKETCH_SIZE` lowest hashes, in order."""
    # Hashes are evenly spread, so only those below a bound need sorting. It lets about twice as many through as needed.
    bound = _LOWEST_HASH + _HASH_RANGE * 2 * SKETCH_SIZE // (len(hashes) + 1)
    low = [value for value in hashes if value < bound]
    if len(low) < SKETCH_SIZE:
        return sorted(hashes)[:SKETCH_SIZE]
    return sorted(low)[:SKETCH_SIZE]


SKETCH = Reader("sketch", Sketch, _sketch)
SHINGLES = Reader("shingles", Shingles, _read_shingles)
