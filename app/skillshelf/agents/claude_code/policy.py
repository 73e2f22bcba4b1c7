"""What an organisation forbids. These keys count only in managed settings."""

from collections.abc import Mapping
from typing import Any

from skillshelf.agents.claude_code.json_files import mapping, sequence
from skillshelf.agents.claude_code.plugins.marketplace_sources import Origin, allows, blocks

BY_POLICY = "Your organisation's policy"
_PLUGINS_ONLY = "strictPluginOnlyCustomization"
_ALLOWED = ("strictKnownMarketplaces", "allowedMarketplaces")  # two names for one list; the first wins
_BLOCKED = "blockedMarketplaces"
_OWN_RULES_ONLY = "allowManagedPermissionRulesOnly"


class Policy:
    """Each answer in text is a sentence with the cause, or empty if nothing is forbidden."""

    def __init__(self, files: Mapping[str, Mapping[str, Any]]) -> None:
        """The managed files as written, since a restriction with a wrong value is taken at its strictest."""
        self._values: dict[str, Any] = {}
        self._origins: dict[str, str] = {}
        for file, values in files.items():
            for key in (_PLUGINS_ONLY, *_ALLOWED, _BLOCKED, _OWN_RULES_ONLY):
                if (value := values.get(key)) is not None:
                    self._values[key] = sequence(self._values.get(key)) + value if isinstance(value, list) else value
                    self._origins[key] = file

    @property
    def own_rules_only(self) -> bool:
        """Permission rules in other settings, and a skill's allowed-tools, then count for nothing."""
        return self._values.get(_OWN_RULES_ONLY) is True

    @property
    def plugins_only(self) -> str:
        value = self._values.get(_PLUGINS_ONLY, False)
        is_locked = "skills" in value if isinstance(value, list) else value is not False
        return self._cause("allows skills only from plugins and the managed folder", _PLUGINS_ONLY) if is_locked else ""

    def against(self, marketplace: str, origin: Origin) -> str:
        if any(blocks(entry, origin) for entry in self._entries(_BLOCKED)):
            return self._cause(f"blocks the marketplace {marketplace}", _BLOCKED)
        key = next((key for key in _ALLOWED if key in self._values), "")
        if key and not any(allows(entry, origin) for entry in self._entries(key)):
            return self._cause(f"does not allow the marketplace {marketplace}", key)
        return ""

    def _entries(self, key: str) -> list[Origin]:
        return [entry for entry in sequence(self._values.get(key)) if mapping(entry).get("source")]

    def _cause(self, effect: str, key: str) -> str:
        return f"{BY_POLICY} {effect}: see {key} in {self._origins[key]}."
