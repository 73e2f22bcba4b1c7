"""Tells whether an entry of a managed list covers a marketplace's source.

To allow takes a closer match than to block.
"""

import re
from typing import Any

from skillshelf.model.logs import text_of

Origin = dict[str, Any]  # a `source` in known_marketplaces.json, or an entry of a list

SKILLS_FOLDER_ORIGIN: Origin = {"source": "skills-dir"}
# The key that says where each kind of marketplace comes from.
ADDRESS_KEYS = {"github": "repo", "git": "url", "url": "url", "npm": "package", "file": "path", "directory": "path"}
_URL = re.compile(r"(?P<start>[A-Za-z][\w+.-]*://(?:[^/@]*@)?|[^@/\s]+@)(?P<host>[^:/]+)(?P<rest>.*)")
_GITHUB = "github.com"
_NARROWING_KEYS = ("ref", "path")


def allows(entry: Origin, origin: Origin) -> bool:
    """Returns whether an entry of the allow list covers the source."""
    if entry.get("source") != origin.get("source"):
        return _fits_pattern(entry, origin)
    if entry.get("source") == "github":
        return _allows_repository(entry, origin)
    is_narrowed_alike = all(entry.get(key) == origin.get(key) for key in _NARROWING_KEYS)
    return is_narrowed_alike and _address(entry) == _address(origin)


def _allows_repository(entry: Origin, origin: Origin) -> bool:
    if entry.get("ref") != origin.get("ref"):
        return False
    wanted = _address(entry)
    found = _address(origin)
    if wanted.endswith("/*"):
        has_owner = found.startswith(wanted.removesuffix("*"))
        return has_owner and entry.get("path") in (None, origin.get("path"))
    return wanted.lower() == found.lower() and entry.get("path") == origin.get("path")


def blocks(entry: Origin, origin: Origin) -> bool:
    """Returns whether an entry of the block list covers the source. A `ref` or `path` left out stands for any."""
    for key in _NARROWING_KEYS:
        if entry.get(key) not in (None, origin.get(key)):
            return False
    blocked = github_repository(entry)
    repository = github_repository(origin)
    if blocked and repository:
        owner = repository.partition("/")[0]
        return blocked in (repository, f"{owner}/*")
    if entry.get("source") == "url" and origin.get("source") == "git":
        return _address(entry).removesuffix(".git") == _address(origin).removesuffix(".git")
    is_same = entry.get("source") == origin.get("source") and _address(entry) == _address(origin)
    return is_same or _fits_pattern(entry, origin)


def github_repository(origin: Origin) -> str:
    """Returns owner/name in small letters, however it is addressed, or an empty text if it is not on GitHub."""
    if origin.get("source") == "github":
        return _address(origin).lower()
    url = _URL.fullmatch(_address(origin))
    if not url or url["host"] != _GITHUB:
        return ""
    return url["rest"].strip(":/").removesuffix(".git").lower()


def _address(origin: Origin) -> str:
    """Returns the repository, URL, package or path, with a URL's host in small letters."""
    key = ADDRESS_KEYS.get(text_of(origin.get("source")), "")
    address = text_of(origin.get(key))
    if url := _URL.fullmatch(address):
        return url["start"] + url["host"].lower() + url["rest"]
    return address


def _host(origin: Origin) -> str:
    if origin.get("source") == "github":
        return _GITHUB
    url = _URL.fullmatch(_address(origin))
    return url["host"] if url else ""


def _fits_pattern(entry: Origin, origin: Origin) -> bool:
    """Returns whether the entry is a `hostPattern` or a `pathPattern` that the source matches."""
    kind = entry.get("source")
    if kind == "hostPattern":
        subject = _host(origin)
    elif kind == "pathPattern" and origin.get("source") in ("directory", "file"):
        subject = _address(origin)
    else:
        return False
    pattern = entry.get(kind)
    if not subject or not isinstance(pattern, str):
        return False
    try:
        return bool(re.search(pattern, subject))
    except re.error:
        return False
