"""Reads what the review needs of one file: a digest that tells a change, and its version and dates."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from skillshelf.analysis.duplicates.sketch import as_text, digest
from skillshelf.analysis.review.dates import find_deadlines
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.formats.encoding import decoded, is_text
from skillshelf.formats.frontmatter import split_fences
from skillshelf.model.disk import FILE_LIMIT, SKILL_FILE_LIMIT, Disk, Reader
from skillshelf.model.errors import UnreadableError

_MANIFEST = re.compile(
    r"(?:^|/)(?:(?:plugin|marketplace|package|package-lock|\w+-extension)\.json|(?:pyproject|Cargo)\.toml)$"
)
_TOML_VERSION = re.compile(r"""^version = ["']([\w.+-]+)["']$""", re.MULTILINE)
_YAML_VERSION = re.compile(r"""^ {0,4}version: +["']?([\w.+-]+)""", re.MULTILINE)
_VERSION_LENGTH = 50


class Mark(NamedTuple):
    digest: str
    size: int
    is_text: bool
    is_program: bool = False
    version: str = ""
    deadlines: Sequence[Sequence[Any]] = ()  # each holds the fields of a `Deadline`


def text_digest(text: str) -> str:
    return digest(text.encode("utf-8", "surrogateescape"))


def file_digest(content: bytes) -> str:
    """Returns the digest of a file that is no manifest."""
    return _mark(content).digest


def is_manifest(name: str) -> bool:
    """Returns whether a file of this relative name holds the version number of a plugin or a package."""
    return bool(_MANIFEST.search(name))


def digest_of(name: str, text: str) -> str:
    """Returns the digest that `mark_of` gives a file with this relative name and text."""
    if is_manifest(name):
        _, text = _split_version(text)
    return text_digest(text)


def mark_of(disk: Disk, name: str, path: str, is_private: Callable[[str], bool]) -> Mark:
    """Returns the mark of the file with this relative name and real path. Raises `UnreadableError`.

    A private file is not searched for dates, as the line around a date is stored and shown.
    """
    if name.lower().endswith(".md") and (name == SKILL_FILE or not is_private(path)):
        return disk.own_reading(path, _MARKDOWN_MARK)
    if is_manifest(name):
        return disk.own_reading(path, _MANIFEST_MARK)
    return disk.own_reading(path, _MARK)


def read_marks_ahead(disk: Disk, skill_files: Iterable[str]) -> None:
    disk.read_ahead(skill_files, _MARKDOWN_MARK)


def read_text(disk: Disk, path: str) -> str | None:
    """Returns a file's text, or None if it is too large or cannot be read."""
    try:
        return disk.read(path, _TEXT).text
    except UnreadableError:
        return None


def _mark(content: bytes) -> Mark:
    if b"\0" in content:
        return Mark(hashlib.blake2b(content, digest_size=8).hexdigest(), len(content), is_text=False)
    return Mark(text_digest(as_text(content)), len(content), is_text=True, is_program=content.startswith(b"#!"))


def _markdown_mark(content: bytes) -> Mark:
    mark = _mark(content)
    if not is_text(content) or mark.size > SKILL_FILE_LIMIT:
        return mark
    text = decoded(content)
    return mark._replace(
        version=_frontmatter_version(text),
        deadlines=[list(deadline) for deadline in find_deadlines(text)],
    )


def _frontmatter_version(text: str) -> str:
    if "version:" not in text:
        return ""
    parts = split_fences(text)
    found = _YAML_VERSION.search(parts[0]) if parts else None
    return found[1][:_VERSION_LENGTH] if found else ""


def _manifest_mark(content: bytes) -> Mark:
    """Leaves the version out of the digest, as a new number alone is no change."""
    mark = _mark(content)
    if not mark.is_text:
        return mark
    version, rest = _split_version(as_text(content))
    return mark._replace(digest=text_digest(rest), version=version[:_VERSION_LENGTH])


def _split_version(text: str) -> tuple[str, str]:
    """Returns a manifest's own version, and the rest of what it says. The versions of what it needs stay in."""
    try:
        manifest = json.loads(text)
    except (ValueError, RecursionError):
        found = _TOML_VERSION.search(text)
        if not found:
            return "", text
        return found[1], text[: found.start()] + text[found.end() :]
    if not isinstance(manifest, dict):
        return "", text
    version = manifest.pop("version", "")
    for part in _repeating_the_version(manifest):
        if isinstance(part, dict):
            part.pop("version", None)
    return str(version), json.dumps(manifest)


def _repeating_the_version(manifest: dict[str, Any]) -> list[Any]:
    """Returns a marketplace's own details and its plugins, and a lock file's entry for the package itself."""
    parts = [manifest.get("metadata")]
    if isinstance(manifest.get("plugins"), list):
        parts += manifest["plugins"]
    if isinstance(manifest.get("packages"), dict):
        parts.append(manifest["packages"].get(""))
    return parts


class _Text(NamedTuple):
    text: str


_MARK = Reader("review mark", Mark, _mark, FILE_LIMIT)
_MARKDOWN_MARK = Reader("review mark and dates", Mark, _markdown_mark, FILE_LIMIT)
_MANIFEST_MARK = Reader("review mark of a manifest", Mark, _manifest_mark, FILE_LIMIT)
_TEXT = Reader("text", _Text, lambda content: _Text(as_text(content)), SKILL_FILE_LIMIT, bulky=True)
