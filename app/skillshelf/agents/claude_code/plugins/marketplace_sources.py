"""Whether an entry of a managed list covers a marketplace's source. To allow takes a closer match than to block."""

import re
from typing import Any

from skillshelf.agents.claude_code.plugins.validity import ADDRESS_KEYS
from skillshelf.model.logs import text_of

Origin = dict[str, Any]  # a `source` in known_marketplaces.json, or an entry of a list

SKILLS_FOLDER_ORIGIN: Origin = {"source": "skills-dir"}
_URL = re.compile(r"(?P<start>[A-Za-z][\w+.-]*://(?:[^/@]*@)?|[^@/\s]+@)(?P<host>[^:/]+)(?P<rest>.*)")
_GITHUB = "github.com"
_PINS = ("ref", "path")


def allows(entry: Origin, origin: Origin) -> bool:
    if entry.get("source") != origin.get("source"):
        return _fits_pattern(entry, origin)
    if entry.get("source") != "github":
        return _address(entry) == _address(origin) and all(entry.get(key) == origin.get(key) for key in _PINS)
    wanted, found = _address(entry), _address(origin)
    if wanted.endswith("/*"):
        same = found.startswith(wanted[:-1]) and entry.get("path") in (None, origin.get("path"))
    else:
        same = wanted.lower() == found.lower() and entry.get("path") == origin.get("path")
    return same and entry.get("ref") == origin.get("ref")


def blocks(entry: Origin, origin: Origin) -> bool:
    if any(entry.get(key) not in (None, origin.get(key)) for key in _PINS):
        return False
    if (wanted := github_repository(entry)) and (found := github_repository(origin)):
        return wanted in (found, found.partition("/")[0] + "/*")
    if (entry.get("source"), origin.get("source")) == ("url", "git"):
        return _address(entry).removesuffix(".git") == _address(origin).removesuffix(".git")
    same = entry.get("source") == origin.get("source") and _address(entry) == _address(origin)
    return same or _fits_pattern(entry, origin)


def github_repository(origin: Origin) -> str:
    """As owner/name in small letters, however it is addressed; empty if it is elsewhere."""
    if origin.get("source") == "github":
        return _address(origin).lower()
    url = _URL.fullmatch(_address(origin))
    return url["rest"].strip(":/").removesuffix(".git").lower() if url and url["host"] == _GITHUB else ""


def _address(origin: Origin) -> str:
    address = text_of(origin.get(ADDRESS_KEYS.get(text_of(origin.get("source")), "")))
    url = _URL.fullmatch(address)
    return url["start"] + url["host"].lower() + url["rest"] if url else address


def _fits_pattern(entry: Origin, origin: Origin) -> bool:
    kind, url = text_of(entry.get("source")), _URL.fullmatch(_address(origin))
    subjects = {
        "hostPattern": _GITHUB if origin.get("source") == "github" else url["host"] if url else "",
        "pathPattern": _address(origin) if origin.get("source") in ("directory", "file") else "",
    }
    try:
        return bool(subjects.get(kind) and kind in entry and re.search(entry[kind], subjects[kind]))
    except (re.error, TypeError):
        return False
