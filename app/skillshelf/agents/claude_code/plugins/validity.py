"""What the client demands of the files that describe plugins. Each function gives the first fault, or an empty text."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.json_files import mapping, sequence

_RESERVED_NAMES = (".", "inline", "builtin", "skills-dir", "synced")
_MARKETPLACE_NAME = re.compile(r"(?!.*(?:[/\\]|\.\.))[!-~]+")
# These work only for a marketplace in Anthropic's own GitHub account. The client may know more.
_ANTHROPICS_NAMES = frozenset(
    {"agent-skills", "anthropic-agent-skills", "anthropic-marketplace", "anthropic-plugins", "claude-code-marketplace",
     "claude-code-plugins", "claude-community", "claude-for-financial-services", "claude-for-legal",
     "claude-plugin-directory", "claude-plugins-community", "claude-plugins-official", "claude-tag-plugins",
     "financial-services-plugins", "first-party-plugins", "healthcare", "knowledge-work-plugins", "life-sciences"}
)  # fmt: skip
_MAKER = "(?:anthropic|claude)"
_IMITATION = re.compile(rf"official[\W_]*{_MAKER}|{_MAKER}[\W_]*official|^{_MAKER}[\W_]*(?:marketplace|plugins)")
_ADDRESS = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|[^@/\s]+@[^:/\s]+:")
# The key that says where each kind of marketplace comes from.
ADDRESS_KEYS = {"github": "repo", "git": "url", "url": "url", "npm": "package", "file": "path", "directory": "path"}


class _Rule(NamedTuple):
    holds: Callable[[Any], object]
    demand: str
    required: bool = False


def _required(rule: _Rule) -> _Rule:
    return rule._replace(required=True)


def _fault(value: Any, rules: Mapping[str, _Rule]) -> str:
    if not isinstance(value, dict):
        return "is not a map"
    for key, (holds, demand, required) in rules.items():
        if not (holds(value[key]) if key in value else not required):
            return f"needs “{key}” to be {demand}"
    return ""


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_paths(value: Any, ending: str = "") -> bool:
    paths = [value] if isinstance(value, str) else value
    return _is_texts(paths) and all(f"{path}/".startswith("./") and path.endswith(ending) for path in paths)


def _is_marketplace_name(value: Any) -> bool:
    return isinstance(value, str) and bool(_MARKETPLACE_NAME.fullmatch(value)) and value.lower() not in _RESERVED_NAMES


def _is_origin(value: Any) -> bool:
    return isinstance(mapping(value).get(ADDRESS_KEYS.get(str(mapping(value).get("source")), "")), str)


_TEXT = _Rule(lambda value: isinstance(value, str), "text")
_BOOLEAN = _Rule(lambda value: isinstance(value, bool), "true or false")
_PERSON_RULES = {"name": _required(_Rule(lambda v: v and isinstance(v, str), "text")), "email": _TEXT, "url": _TEXT}
_PERSON = _Rule(lambda value: not _fault(value, _PERSON_RULES), "a map of texts with a “name”")
_METADATA_RULES = dict.fromkeys(("version", "description", "pluginRoot"), _TEXT)

_MANIFEST = {
    "name": _required(_Rule(lambda value: isinstance(value, str) and value and " " not in value, "text with no space")),
    "version": _TEXT,
    "skills": _Rule(_is_paths, "paths, which must start with ./"),
    "commands": _Rule(lambda value: isinstance(value, dict) or _is_paths(value), "paths, which must start with ./"),
    "agents": _Rule(lambda value: _is_paths(value, ".md"), "paths that start with ./ and end in .md"),
    "hooks": _Rule(lambda value: isinstance(value, str | list | dict), "a path, a list or a map"),
}
_DEPENDENCIES = _Rule(
    lambda value: (
        isinstance(value, list) and all(isinstance(v, str) or isinstance(mapping(v).get("name"), str) for v in value)
    ),
    "a list of plugins",
)
# A manifest is forgiven a wrong value in the fields that only describe it. A marketplace's entry is not.
_LISTING = {
    **_MANIFEST,
    "source": _required(
        _Rule(
            lambda value: isinstance(value, dict) or (isinstance(value, str) and _is_paths(value)),
            "a map, or a path that starts with ./",
        )
    ),
    "author": _PERSON,
    "strict": _BOOLEAN,
    **dict.fromkeys(("description", "category", "homepage", "repository", "license"), _TEXT),
    **dict.fromkeys(("keywords", "tags"), _Rule(_is_texts, "a list of texts")),
}
_MARKETPLACE = {
    "name": _required(_Rule(_is_marketplace_name, "an ASCII name that is not reserved and has no space, slash or ..")),
    "owner": _required(_PERSON),
    "plugins": _required(_Rule(lambda value: isinstance(value, list), "a list")),
    "metadata": _Rule(lambda value: not _fault(value, _METADATA_RULES), "a map of texts"),
    **dict.fromkeys(("$schema", "version", "description"), _TEXT),
}
_KNOWN_MARKETPLACE = {
    "source": _required(_Rule(_is_origin, "a known kind of source, with its address")),
    "installLocation": _required(_TEXT),
    "lastUpdated": _required(_TEXT),
    "autoUpdate": _BOOLEAN,
}
_INSTALLED = {
    "version": _required(_Rule(lambda value: value in (1, 2) and value is not True, "2")),
    "plugins": _required(_Rule(lambda value: isinstance(value, dict), "a map")),
}
_SCOPES = ("user", "project", "local", "managed")
_RECORD = {
    "scope": _required(_Rule(lambda value: value in _SCOPES, f"one of {', '.join(_SCOPES)}")),
    "installPath": _required(_TEXT),
    **dict.fromkeys(("version", "installedAt", "lastUpdated", "gitCommitSha", "projectPath"), _TEXT),
}
_FIRST_FORMAT_RECORD = dict.fromkeys(("version", "installedAt", "installPath"), _required(_TEXT))


def manifest_fault(manifest: dict[str, Any]) -> str:
    """With a fault in its plugin.json, a plugin does not load."""
    rules = _MANIFEST | {"dependencies": _DEPENDENCIES, "workflows": _MANIFEST["skills"]}
    return _fault(manifest, rules) if manifest else "is not valid JSON with a name"


def conflicting_part(listing: dict[str, Any]) -> str:
    """An entry with `strict: false` that names one of these is the whole manifest, and allows no plugin.json."""
    parts = ("skills", "commands", "agents", "hooks", "outputStyles", "themes")
    return next((part for part in parts if part in listing and listing.get("strict") is False), "")


def listing_fault(listing: dict[str, Any]) -> str:
    """Of a marketplace's entry with a fault only the name counts, so only a copy that is already installed loads."""
    return _fault(listing, _LISTING)


def marketplace_fault(marketplace: dict[str, Any]) -> str:
    """With a fault in a marketplace.json, none of its plugins loads."""
    name = str(marketplace.get("name")).lower()
    if _IMITATION.search(name) and name not in _ANTHROPICS_NAMES:
        return "has a “name” that could pass for one of Anthropic's"
    return _fault(marketplace, _MARKETPLACE)


def borrowed_name_fault(name: str, repository: str) -> str:
    """Of the name under which a marketplace is known. The repository is its source on GitHub, if it has one."""
    is_borrowed = name.lower() in _ANTHROPICS_NAMES and not repository.startswith("anthropics/")
    return "is not Anthropic's, for which that name is reserved" if is_borrowed else ""


def origin_fault(record: dict[str, Any]) -> str:
    """With this fault in its record in known_marketplaces.json, none of a marketplace's plugins loads."""
    source = mapping(record.get("source"))
    key = ADDRESS_KEYS.get(str(source.get("source")))
    if key == "url":
        return _fault(source, {key: _required(_Rule(lambda v: isinstance(v, str) and _ADDRESS.match(v), "an address"))})
    return _fault(source, {key: _required(_TEXT)}) if key == "path" else ""


def known_marketplaces_fault(known: dict[str, Any]) -> str:
    """With a fault in any record, no marketplace loads in place. Installed copies still load."""
    faults = (f"“{name}” {fault}" for name, record in known.items() if (fault := _fault(record, _KNOWN_MARKETPLACE)))
    return next(faults, "")


def installed_plugins_fault(installed: dict[str, Any]) -> str:
    """With a fault in any record, no installed copy loads."""
    if fault := _fault(installed, _INSTALLED):
        return f"it {fault}"
    first_format = installed["version"] == 1
    for key, value in installed["plugins"].items():
        if "@" not in key:
            continue
        if not first_format and not isinstance(value, list):
            return f"“{key}” is not a list"
        for record in [value] if first_format else sequence(value):
            if fault := _fault(record, _FIRST_FORMAT_RECORD if first_format else _RECORD):
                return f"“{key}” {fault}"
    return ""
