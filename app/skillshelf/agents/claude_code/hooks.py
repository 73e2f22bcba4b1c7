"""Where the client keeps the user's hooks, and what stops it from running them."""

import os
from collections.abc import Mapping, Sequence

from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.model.checks import Obstacle
from skillshelf.model.hooks import TIMEOUT_SECONDS, HookEntry, Hooks, InstalledHook

_ALL_OFF = "disableAllHooks"
_ASK_THE_ADMINISTRATOR = "Ask whoever manages this machine to allow your own hooks."


class ClaudeHooks(Hooks[ClaudeSetup]):
    busy_folders = (".in_use",)  # in each installed plugin

    @staticmethod
    def is_unattended(environment: Mapping[str, str], log_start: bytes) -> bool:
        return environment.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"

    @property
    def file(self) -> str:
        return self.setup.places.user_settings

    def entry(self, words: Sequence[str]) -> HookEntry:
        if os.name != "nt":
            return super().entry(words)
        # With `args` the client uses no shell, so it does not matter which one Windows has.
        return {"type": "command", "command": words[0], "args": list(words[1:]), "timeout": TIMEOUT_SECONDS}

    def obstacle(self, installed: Sequence[InstalledHook]) -> Obstacle | None:
        settings = self.setup.settings
        if settings.policy.managed_hooks_only:
            return Obstacle(settings.policy.managed_hooks_only, _ASK_THE_ADMINISTRATOR)
        if settings.is_on(_ALL_OFF):
            return self._all_hooks_off()
        if self.file not in settings.layers:
            where = self.workspace.shorten(self.file)
            cause = dict(self.setup.problems).get(self.file, "")
            return Obstacle(f"{where} is not used. {cause}".strip(), f"Mend {where}.")
        return None

    def _all_hooks_off(self) -> Obstacle:
        settings = self.setup.settings
        deciding = [file for file, values in settings.layers.items() if values.get(_ALL_OFF) is True][-1]
        where = self.workspace.shorten(deciding)
        explanation = f"{_ALL_OFF} is set in {where}."
        if deciding in settings.managed:
            return Obstacle(explanation, _ASK_THE_ADMINISTRATOR)
        return Obstacle(explanation, f"Remove {_ALL_OFF} from {where}.")

    def busy_files(self) -> Mapping[str, Sequence[Sequence[str]]]:
        places = self.setup.places
        keys: list[Sequence[str]] = [("skillUsage",), ("oauthAccount", "accountUuid")]
        for folder in filter(None, [*places.project_folders, places.repository]):
            keys.append(("projects", folder.replace(os.sep, "/"), "hasTrustDialogAccepted"))
        return {places.state_file: keys}
