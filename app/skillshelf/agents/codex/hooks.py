"""Where the client keeps the user's hooks, and what stops it from running them."""

import codecs
import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from skillshelf.agents.codex.client import admin_folder, codex_home
from skillshelf.agents.codex.config_file import read_config_file
from skillshelf.agents.codex.loading import CodexSetup
from skillshelf.formats.jsonc import value_at
from skillshelf.model.checks import Obstacle
from skillshelf.model.disk import join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.hooks import Hooks, InstalledHook
from skillshelf.model.notes import PROMPT_EVENT, START_EVENT

_FEATURES = ("hooks", "codex_hooks")  # two names for one switch
_MANAGED_ONLY = "allow_managed_hooks_only"
_EVENT_KEYS = {START_EVENT: "session_start", PROMPT_EVENT: "user_prompt_submit"}
_DEFAULT_TIMEOUT_SECONDS = 600


class CodexHooks(Hooks[CodexSetup]):
    shows_paths = True
    # The client records trust by a hook's position, so closing a gap would revoke it for each hook that follows.
    placeholder: ClassVar[Mapping[str, Any]] = {"matcher": "removed by skillshelf", "hooks": []}
    consent = "Codex asks you to trust new hooks when you next start it in a terminal, and skips them until you do."

    @staticmethod
    def is_unattended(environment: Mapping[str, str], log_start: bytes) -> bool:
        first_line, _, _ = log_start.partition(b"\n")
        return b'"source":"exec"' in first_line

    @property
    def file(self) -> str:
        return join(codex_home(self.workspace), "hooks.json")

    def obstacle(self, installed: Sequence[InstalledHook]) -> Obstacle | None:
        return self._policy() or self._feature_off() or self._misencoded() or self._switched_off(installed)

    def _policy(self) -> Obstacle | None:
        folder = admin_folder(self.workspace)
        if not folder:
            return None
        file = join(folder, "requirements.toml")
        requirements = read_config_file(self.disk, file, problems=[])
        forbids_hooks = any(value_at(requirements, "features", name) is False for name in _FEATURES)
        if not forbids_hooks and requirements.get(_MANAGED_ONLY) is not True:
            return None
        explanation = f"Your organisation's policy allows none of your own hooks: see {file}."
        return Obstacle(explanation, "Ask whoever manages this machine to allow them.")

    def _feature_off(self) -> Obstacle | None:
        for name in _FEATURES:
            layer = self.setup.config.origin("features", name)
            if layer and layer.get("features", name) is False:
                where = self.workspace.shorten(layer.path)
                return Obstacle(f"features.{name} is false in {where}.", f"Remove it from {where}.")
        return None

    def _misencoded(self) -> Obstacle | None:
        """Returns an obstacle if the file is not plain UTF-8. The client then runs none of its hooks."""
        try:
            content = self.disk.content(self.file)
        except UnreadableError:
            return None
        is_utf8 = content.decode(errors="replace").encode() == content
        if is_utf8 and not content.startswith(codecs.BOM_UTF8):
            return None
        explanation = f"Codex cannot read {self.workspace.shorten(self.file)} as it is saved."
        return Obstacle(explanation, "Save it as UTF-8, without a byte-order mark.")

    def _switched_off(self, installed: Sequence[InstalledHook]) -> Obstacle | None:
        if any(self._state(hook, "enabled") is False for hook in installed):
            return Obstacle("The hook is switched off in Codex.", "Switch it on under /hooks in Codex.")
        return None

    def missing_consent(self, installed: Sequence[InstalledHook]) -> Obstacle | None:
        if all(self._state(hook, "trusted_hash") == trust_hash(hook) for hook in installed):
            return None
        explanation = "Codex skips the hooks until you trust them."
        return Obstacle(explanation, "Start Codex in a terminal, and trust them when it asks.")

    def _state(self, hook: InstalledHook, field: str) -> Any:
        """Returns what the user's own config records about the hook."""
        place = f"{_EVENT_KEYS[hook.event]}:{hook.group_index}:{hook.hook_index}"
        resolved_file = join(self.disk.resolve(codex_home(self.workspace)), "hooks.json")
        for layer in reversed(self.setup.config.own):
            for file in (self.file, resolved_file):
                value = value_at(layer.values, "hooks", "state", f"{file}:{place}", field)
                if value is not None:
                    return value
        return None


def trust_hash(hook: InstalledHook) -> str:
    """Returns the digest that the client records when the user trusts the hook."""
    entry = {"async": False, "timeout": _DEFAULT_TIMEOUT_SECONDS, **hook.entry}
    identity = {"event_name": _EVENT_KEYS[hook.event], "hooks": [entry]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode('utf-8', 'replace')).hexdigest()}"
