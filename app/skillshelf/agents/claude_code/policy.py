"""Tells what an organisation forbids. These keys count only in managed settings."""

from collections.abc import Mapping
from typing import Any

from skillshelf.agents.claude_code.json_files import mapping, sequence
from skillshelf.agents.claude_code.marketplace_sources import Origin, allows, blocks

BY_POLICY = "Your organisation's policy"
_PLUGINS_ONLY = "strictPluginOnlyCustomization"
_ALLOWED = ("strictKnownMarketplaces", "allowedMarketplaces")  # two names for one list; the first wins
_BLOCKED = "blockedMarketplaces"
_OWN_RULES_ONLY = "allowManagedPermissionRulesOnly"
_OWN_HOOKS_ONLY = "allowManagedHooksOnly"
_KEYS = (_PLUGINS_ONLY, *_ALLOWED, _BLOCKED, _OWN_RULES_ONLY, _OWN_HOOKS_ONLY)


class Policy:
    """Merges the restrictions of the managed files. An answer in text is the cause, or empty if there is none."""

    def __init__(self, files: Mapping[str, Mapping[str, Any]]) -> None:
        """Takes the files as written, since a restriction with a wrong value counts at its strictest."""
        self._values: dict[str, Any] = {}
        self._origins: dict[str, str] = {}  # the last file that sets each key
        for file, values in files.items():
            for key in _KEYS:
                value = values.get(key)
                if value is None:
                    continue
                if isinstance(value, list):  # the files' lists add up
                    value = sequence(self._values.get(key)) + value
                self._values[key] = value
                self._origins[key] = file

    @property
    def own_rules_only(self) -> bool:
        """Returns whether permission rules in other settings, and a skill's allowed-tools, count for nothing."""
        return self._values.get(_OWN_RULES_ONLY) is True

    @property
    def plugins_only(self) -> str:
        """Returns why the user's and the project's own skills do not load."""
        if not self._is_for_plugins_only("skills"):
            return ""
        return self._cause("allows skills only from plugins and the managed folder", _PLUGINS_ONLY)

    @property
    def managed_hooks_only(self) -> str:
        """Returns why the hooks in the user's settings do not run."""
        if self._values.get(_OWN_HOOKS_ONLY, False) is not False:
            return self._cause("allows only its own hooks", _OWN_HOOKS_ONLY)
        if self._is_for_plugins_only("hooks"):
            return self._cause("allows hooks only from plugins", _PLUGINS_ONLY)
        return ""

    def _is_for_plugins_only(self, kind: str) -> bool:
        value = self._values.get(_PLUGINS_ONLY, False)
        if isinstance(value, list):
            return kind in value
        return value is not False

    def against(self, marketplace: str, origin: Origin) -> str:
        """Returns why the plugins of this marketplace do not load."""
        if any(blocks(entry, origin) for entry in self._entries(_BLOCKED)):
            return self._cause(f"blocks the marketplace {marketplace}", _BLOCKED)
        allow_list = next((key for key in _ALLOWED if key in self._values), None)
        if allow_list and not any(allows(entry, origin) for entry in self._entries(allow_list)):
            return self._cause(f"does not allow the marketplace {marketplace}", allow_list)
        return ""

    def _entries(self, key: str) -> list[Origin]:
        return [entry for entry in sequence(self._values.get(key)) if mapping(entry).get("source")]

    def _cause(self, effect: str, key: str) -> str:
        return f"{BY_POLICY} {effect}: see {key} in {self._origins[key]}."
