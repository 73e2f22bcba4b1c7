"""The flags under which the client chooses skills but changes nothing, and its stream."""

import json
import os
from collections.abc import Sequence
from typing import Any

from skillshelf.agents.claude_code.json_files import is_number, mapping
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.plugins.installed import manifest_path
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.disk import is_within
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import LISTED, Placement
from skillshelf.model.trials import Arm, Ask, Driver, FolderCopy, Heard, Launch

_FLAGS = (
    "--print", "--output-format", "stream-json", "--verbose", "--permission-mode", "dontAsk",
    "--no-session-persistence", "--strict-mcp-config",
    # The tools to keep are listed, so that neither an allow rule nor a tool of a later version can act.
    "--tools", "Skill,Read,Glob,Grep",
)  # fmt: skip
_OTHER_FLAGS = ("--settings", "--model", "--add-dir", "--plugin-dir")
_SETTINGS = {
    "disableAllHooks": True,
    "disableSkillShellExecution": True,
    "autoMemoryEnabled": False,
    "env": {"CLAUDE_CODE_MAX_RETRIES": "2"},  # the usual ten outlast a run's time
}
_BEYOND_FLAGS = ("hooks", "allowManagedPermissionRulesOnly")
_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class ClaudeDriver(Driver):
    program = "claude"
    folder_variables = ("CLAUDE_CONFIG_DIR",)
    prompt_tokens = 5000
    setup: ClaudeSetup

    def terms(self) -> Sequence[str]:
        managed = self.setup.places.managed
        for path, values in self.setup.settings.layers.items():
            if managed and is_within(path, managed) and (keys := [key for key in _BEYOND_FLAGS if values.get(key)]):
                raise RefusalError(f"{path} sets {keys[0]}, which a trial cannot override, so it would not be safe.")
        return [
            "The model can read files, but has no tool that runs a command or writes.",
            "Claude Code counts each skill that these runs load as used, which raises it in the catalog's ranking."
            if self.baseline
            else "The runs leave no transcript, and count as no use.",
        ]

    def prompt(self, request: str) -> str:
        return f" {request}" if request.startswith("/") else request  # or the client would run it as a command

    def prepare(self, ask: Ask) -> None:
        self.require([flag for flag in (*_FLAGS, *_OTHER_FLAGS) if flag.startswith("--")], ask(["--help"]))

    def launch(self, arm: Arm, copy_path: str) -> Launch:
        # A call that would have to ask is refused, yet shows in the stream. Only a call that runs counts as a use.
        permissions = {"allow" if self.baseline else "ask": ["Skill"]}
        settings = _SETTINGS | {"permissions": permissions}
        arguments = [*_FLAGS, f"--model={self.model}", *(f"--add-dir={path}" for path in self.setup.workspace.added)]
        copy = None
        if arm == "without" and self.skill.source.plugin:  # overrides do not reach a plugin's skills
            copy = self._plugin_without_skill()
            arguments.append(f"--plugin-dir={copy_path}")
        elif arm == "without":
            settings["skillOverrides"] = {self.skill.name: "off"}
        elif self.baseline and self.skill.path:
            folders = dict.fromkeys(map(os.path.dirname, (self.skill.path, self.skill.file)))
            permissions["allow"] += [f"Read(/{folder}/**)" for folder in folders]
        return Launch([*arguments, "--settings", json.dumps(settings)], copy)

    def _plugin_without_skill(self) -> FolderCopy:
        """The copy has no marketplace entry, so what that entry names or leaves out is settled here."""
        plugin = next(plugin for plugin in self.setup.plugins if plugin.key == self.skill.source.plugin)
        loaded = {p.file for p in self.setup.placements if p.source.plugin == plugin.key}
        from_entry = {key: plugin.listing[key] for key in ("skills", "commands") if key in plugin.listing}
        manifest = json.dumps(from_entry | plugin.manifest | {"name": plugin.name})

        def omits(path: str) -> bool:
            file = os.path.realpath(path)
            return file == self.skill.file or (os.path.basename(path) == SKILL_FILE and file not in loaded)

        return FolderCopy(plugin.folder, omits, {manifest_path(""): manifest})

    def hear(self, event: dict[str, Any], arm: Arm, heard: Heard) -> None:
        match event:
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                for block in blocks:
                    match block:
                        case {"type": "tool_use", "name": "Skill", "input": {"skill": str(name)}}:
                            heard.chosen.append(self._called(name.strip().removeprefix("/")))
            case {"subtype": "init", "slash_commands": list(names)} if arm == "without" and self.skill.name in names:
                heard.error = "Claude Code still loaded the skill in the run without it."
            case {"subtype": "api_retry"}:
                heard.trouble = f"{event.get('error')} (status {event.get('error_status')})"
            case {"subtype": "model_fallback", "content": str(reason)}:
                heard.error = reason  # another model's choice, made from another catalog
            case {"type": "result"}:
                usage, text = mapping(event.get("usage")), str(event.get("result") or "")
                heard.ended, heard.tokens = True, sum(int(usage[key]) for key in _TOKENS if is_number(usage.get(key)))
                if event.get("is_error") or event.get("subtype") != "success":
                    heard.error = text or str(event.get("errors") or event.get("subtype"))
                else:
                    heard.answer = text

    def _called(self, name: str) -> Placement | str:
        listed = [placement for placement in self.setup.placements if placement.state in LISTED]
        found = [p for p in listed if p.name == name] or [p for p in listed if name and p.alias == name]
        return found[0] if found else name
