"""The flags under which the client reads skills but changes nothing, and its stream."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from skillshelf.agents.codex.client import PROFILE_VARIABLE
from skillshelf.agents.codex.loading import CodexSetup
from skillshelf.agents.codex.logs.shell_reads import files_read
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import LISTED, Placement
from skillshelf.model.trials import Arm, Ask, Driver, Heard, Launch

# Without --ignore-rules, a command that one of the user's rules allows runs outside the sandbox.
_FLAGS = ("--json", "--ephemeral", "--sandbox", "read-only", "--ignore-rules", "--skip-git-repo-check")
# These act outside the sandbox, or out of the stream's sight.
_FEATURES = (
    "hooks", "apps", "browser_use", "computer_use", "image_generation", "memories",
    "skill_mcp_dependency_install",
)  # fmt: skip
_SETTINGS = (
    'approval_policy="never"',
    "notify=[]",
    "agents.enabled=false",
    *(f"features.{name}=false" for name in _FEATURES),
)
_NAME_LINE = re.compile(r"^[\s\d]{0,12}name: *[\"']?([^\"'\r\n]+)", re.MULTILINE)


class CodexDriver(Driver):
    program = "codex"
    folder_variables = ("CODEX_HOME",)
    prompt_tokens = 12_000
    setup: CodexSetup
    _servers_off: Sequence[str] = ()

    def terms(self) -> Sequence[str]:
        return [
            "The model's commands run in Codex's read-only sandbox, whatever your rules allow.",
            "The runs leave no transcript, and count as no use.",
        ]

    def prompt(self, request: str) -> str:
        if re.search(rf"\${re.escape(self.skill.name)}(?![\w-])", request):
            raise RefusalError(f"${self.skill.name} loads the skill without asking the model. Leave it out.")
        return request

    def prepare(self, ask: Ask) -> None:
        if self.setup.config.profile:
            raise RefusalError(f"A trial cannot run with a profile. Unset {PROFILE_VARIABLE} to try without it.")
        flags = [flag for flag in _FLAGS if flag.startswith("--")]
        self.require([*flags, "--config", "--model"], ask(["exec", "--help"]))
        # Where the sandbox cannot start, no skill can be read, and every run would look like "did not fire".
        ask(["sandbox", *_config('sandbox_mode="read-only"'), "--", sys.executable, "--version"])
        # No flag turns every server off. An entry needs a transport of its own to replace a plugin's.
        if servers := self._servers(ask):
            entries = {name: {"enabled": False, transport: "off"} for name, transport in servers.items()}
            self._servers_off = [f"mcp_servers={_inline(entries)}"]
            if left := self._servers(ask):
                raise RefusalError(f"Codex would still start the MCP server {min(left)}, so a trial is not safe.")

    def _servers(self, ask: Ask) -> dict[str, str]:
        """Those that are on, each with the key that holds its transport."""
        try:
            listed = json.loads(ask(["mcp", "list", "--json", *_config(*_SETTINGS, *self._servers_off)]))
            return {s["name"]: "url" if "url" in s["transport"] else "command" for s in listed if s["enabled"]}
        except (ValueError, TypeError, KeyError) as error:
            raise RefusalError("Codex lists its MCP servers in an unknown form, so a trial is not safe.") from error

    def launch(self, arm: Arm, copy_path: str) -> Launch:
        settings = [*_SETTINGS, *self._servers_off]
        if arm == "without":
            rule = {"path": self.skill.file} if self.skill.path else {"name": self.skill.name}
            settings.append(f"skills.config=[{_inline(rule | {'enabled': False})}]")
        return Launch(["exec", *_FLAGS, f"--model={self.model}", *_config(*settings), "-"])

    def hear(self, event: dict[str, Any], arm: Arm, heard: Heard) -> None:
        match event:
            case {"item": {"type": "command_execution", "command": str(command)} as item}:
                heard.chosen += self._read_by(command, str(item.get("aggregated_output") or ""))
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                heard.answer = text
            case {"type": "error", "message": str(message)}:
                heard.trouble = message
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                heard.error = message or "The turn failed."
            case {"type": "turn.completed", "usage": {"input_tokens": int(taken), "output_tokens": int(given)}}:
                heard.ended, heard.tokens = True, taken + given

    def _read_by(self, command: str, output: str) -> Iterator[Placement | str]:
        """The model chooses a skill by reading its file."""
        for path in files_read(command.replace("\0", "")):
            if os.path.basename(path) == SKILL_FILE:
                yield from self._found(os.path.realpath(self.setup.workspace.absolute(path)), output)

    def _found(self, file: str, output: str) -> Sequence[Placement | str]:
        if known := [placement for placement in self.setup.placements if placement.file == file]:
            return known[:1]
        # The stream leaves out a command's working directory, so the text that was read has to say whose it is.
        listed = [placement for placement in self.setup.placements if placement.state in LISTED]
        return [
            named[0] if len(named := [p for p in listed if p.name.rpartition(":")[2] == name]) == 1 else name
            for name in map(str.strip, _NAME_LINE.findall(output)[:1])
        ]


def _config(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("--config", setting)]


def _inline(values: dict[str, Any]) -> str:
    import tomlkit  # slow to import

    table = tomlkit.inline_table()
    table.update(values)
    return table.as_string()
