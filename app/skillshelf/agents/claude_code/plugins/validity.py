"""Checks the files that describe plugins, as the client does.

Each `…_fault` function returns the first fault as the end of a sentence, or an empty text if there is none.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.json_files import mapping
from skillshelf.agents.claude_code.marketplace_sources import ADDRESS_KEYS

_RESERVED_NAMES = (".", "inline", "builtin", "skills-dir", "synced")
_MARKETPLACE_NAME = re.compile(r"(?!.*(?:[/\\]|\.\.))[!-~]+")
# These work only for a marketplace in Anthropic's own GitHub account. The client may know more.
_ANTHROPICS_NAMES = frozenset(
    {
        "agent-skills",
        "anthropic-agent-skills",
        "anthropic-marketplace",
        "anthropic-plugins",
        "claude-code-marketplace",
        "claude-code-plugins",
        "claude-community",
        "claude-for-financial-services",
        "claude-for-legal",
        "claude-plugin-directory",
        "claude-plugins-community",
        "claude-plugins-official",
        "claude-tag-plugins",
        "financial-services-plugins",
        "first-party-plugins",
        "healthcare",
        "knowledge-work-plugins",
        "life-sciences",
    }
)
_MAKER = "(?:anthropic|claude)"
_IMITATION = re.compile(rf"official[\W_]*{_MAKER}|{_MAKER}[\W_]*official|^{_MAKER}[\W_]*(?:marketplace|plugins)")
_ADDRESS = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|[^@/\s]+@[^:/\s]+:")


class _Rule(NamedTuple):
    """Holds what the client demands of one key."""

    holds: Callable[[Any], bool]
    demand: str  # in the words that follow "needs KEY to be"
    required: bool = False


def _required(rule: _Rule) -> _Rule:
    return rule._replace(required=True)


def _fault(value: Any, rules: Mapping[str, _Rule]) -> str:
    if not isinstance(value, dict):
        return "is not a map"
    for key, rule in rules.items():
        is_met = rule.holds(value[key]) if key in value else not rule.required
        if not is_met:
            return f"needs “{key}” to be {rule.demand}"
    return ""


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_filled_text(value: Any) -> bool:
    return isinstance(value, str) and value != ""


def _is_plugin_name(value: Any) -> bool:
    return _is_filled_text(value) and " " not in value


def _is_paths(value: Any, ending: str = "") -> bool:
    """Returns whether the value is a path or a list of paths, each of which is `.` or starts with `./`."""
    paths = [value] if isinstance(value, str) else value
    if not _is_texts(paths):
        return False
    return all(f"{path}/".startswith("./") and path.endswith(ending) for path in paths)


def _is_plugin_source(value: Any) -> bool:
    if isinstance(value, str):
        return _is_paths(value)
    return isinstance(value, dict)


def _is_dependencies(value: Any) -> bool:
    """Returns whether the value is a list of names, or of maps with a name."""
    if not isinstance(value, list):
        return False
    return all(isinstance(item, str) or isinstance(mapping(item).get("name"), str) for item in value)


def _is_marketplace_name(value: Any) -> bool:
    if not isinstance(value, str) or value.lower() in _RESERVED_NAMES:
        return False
    return bool(_MARKETPLACE_NAME.fullmatch(value))


def _is_origin(value: Any) -> bool:
    origin = mapping(value)
    address_key = ADDRESS_KEYS.get(str(origin.get("source")), "")
    return isinstance(origin.get(address_key), str)


def _is_address(value: Any) -> bool:
    return isinstance(value, str) and bool(_ADDRESS.match(value))


_TEXT = _Rule(lambda value: isinstance(value, str), "text")
_BOOLEAN = _Rule(lambda value: isinstance(value, bool), "true or false")
_PATHS = _Rule(_is_paths, "paths, which must start with ./")
_PERSON_RULES = {"name": _required(_Rule(_is_filled_text, "text")), "email": _TEXT, "url": _TEXT}
_PERSON = _Rule(lambda value: not _fault(value, _PERSON_RULES), "a map of texts with a “name”")
_METADATA_RULES = dict.fromkeys(("version", "description", "pluginRoot"), _TEXT)

# These hold both for a plugin.json and for a marketplace's entry.
_PLUGIN = {
    "name": _required(_Rule(_is_plugin_name, "text with no space")),
    "version": _TEXT,
    "skills": _PATHS,
    "commands": _Rule(lambda value: isinstance(value, dict) or _is_paths(value), _PATHS.demand),
    "agents": _Rule(lambda value: _is_paths(value, ".md"), "paths that start with ./ and end in .md"),
    "hooks": _Rule(lambda value: isinstance(value, str | list | dict), "a path, a list or a map"),
}
_MANIFEST = {
    **_PLUGIN,
    "dependencies": _Rule(_is_dependencies, "a list of plugins"),
    "workflows": _PATHS,
}
# A manifest is forgiven a wrong value in the fields that only describe it. A marketplace's entry is not.
_LISTING = {
    **_PLUGIN,
    "source": _required(_Rule(_is_plugin_source, "a map, or a path that starts with ./")),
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
    """Returns the fault of a plugin.json, with which the plugin does not load."""
    if not manifest:
        return "is not valid JSON with a name"
    return _fault(manifest, _MANIFEST)


def conflicting_part(listing: dict[str, Any]) -> str:
    """Returns the part that makes an entry with `strict: false` the whole manifest, so that it allows no other."""
    if listing.get("strict") is not False:
        return ""
    for part in ("skills", "commands", "agents", "hooks", "outputStyles", "themes"):
        if part in listing:
            return part
    return ""


def listing_fault(listing: dict[str, Any]) -> str:
    """Returns the fault of a marketplace's entry. Only its name then counts, so only an installed copy loads."""
    return _fault(listing, _LISTING)


def marketplace_fault(marketplace: dict[str, Any]) -> str:
    """Returns the fault of a marketplace.json, with which none of its plugins loads."""
    name = str(marketplace.get("name")).lower()
    if _IMITATION.search(name) and name not in _ANTHROPICS_NAMES:
        return "has a “name” that could pass for one of Anthropic's"
    return _fault(marketplace, _MARKETPLACE)


def borrowed_name_fault(name: str, repository: str) -> str:
    """Returns the fault of the name that a marketplace is known by. `repository` is its source on GitHub, if any."""
    if name.lower() in _ANTHROPICS_NAMES and not repository.startswith("anthropics/"):
        return "is not Anthropic's, for which that name is reserved"
    return ""


def origin_fault(record: dict[str, Any]) -> str:
    """Returns the fault of a source in known_marketplaces.json, with which none of its plugins loads."""
    source = mapping(record.get("source"))
    key = ADDRESS_KEYS.get(str(source.get("source")))
    if key == "url":
        return _fault(source, {key: _required(_Rule(_is_address, "an address"))})
    if key == "path":
        return _fault(source, {key: _required(_TEXT)})
    return ""


def known_marketplaces_fault(known: dict[str, Any]) -> str:
    """Returns the fault of any record, with which no marketplace loads in place. Installed copies still load."""
    for name, record in known.items():
        if fault := _fault(record, _KNOWN_MARKETPLACE):
            return f"“{name}” {fault}"
    return ""


def installed_plugins_fault(installed: dict[str, Any]) -> str:
    """Returns the fault of installed_plugins.json or of any record in it, with which no installed copy loads."""
    if fault := _fault(installed, _INSTALLED):
        return f"it {fault}"
    for key, value in installed["plugins"].items():
        if "@" in key and (fault := _records_fault(value, installed["version"])):
            return f"“{key}” {fault}"
    return ""


def _records_fault(value: Any, format_version: int) -> str:
    """Checks one plugin's records. The first format has a single one, and the second a list."""
    if format_version == 1:
        return _fault(value, _FIRST_FORMAT_RECORD)
    if not isinstance(value, list):
        return "is not a list"
    for record in value:
        if fault := _fault(record, _RECORD):
            return fault
    return ""
