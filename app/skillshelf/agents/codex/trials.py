"""Holds the flags under which the client reads skills but changes nothing, and reads its stream."""

import json
import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from skillshelf.agents.codex.client import PROFILE_VARIABLE
from skillshelf.agents.codex.loading import CodexSetup
from skillshelf.agents.codex.logs.shell_reads import files_read
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import LISTED, Placement
from skillshelf.model.trials import SIGN_IN_STATUSES, TURN_LIMIT, Arm, Ask, Driver, Heard, Launch

# Without --ignore-rules, a command that one of the user's rules allows runs outside the sandbox.
_FLAGS = ("--json", "--ephemeral", "--sandbox", "read-only", "--ignore-rules", "--skip-git-repo-check")
# These act outside the sandbox, or out of the stream's sight.
_FEATURES = (
    "hooks",
    "apps",
    "browser_use",
    "computer_use",
    "image_generation",
    "memories",
    "skill_mcp_dependency_install",
)
_SETTINGS = (
    'approval_policy="never"',
    'web_search="disabled"',
    "notify=[]",
    "agents.enabled=false",
    *(f"features.{name}=false" for name in _FEATURES),
)
_INSTRUCTIONS = "developer_instructions"
# The stream marks no turns and leaves some commands out. This log on standard error has both, and no text of the run.
_LOG_TARGET = "codex_otel.trace_safe"
_LOG_VARIABLES = {"RUST_LOG": f"error,{_LOG_TARGET}=info", "NO_COLOR": "1"}
_SHELL_TOOL = re.compile(r'tool_name="?(exec_command|shell_command|shell|local_shell)\b')
# The client takes a failed command with such output for one that the sandbox stopped, and leaves it out of the stream.
_HIDING_WORDS = re.compile(
    "sandbox|seccomp|landlock|permission denied|operation not permitted|read-only file system|failed to write file",
    re.IGNORECASE,
)
_STATUS = re.compile(r"\bstatus:? (\d{3})\b")
_NAME_LINE = re.compile(r"^[\s\d]{0,12}name: *[\"']?([^\"'\r\n]+)", re.MULTILINE)


class CodexDriver(Driver):
    program = "codex"
    folder_variables = ("CODEX_HOME",)
    prompt_tokens = 12_000
    setup: CodexSetup
    _servers_off: Sequence[str] = ()  # the setting that switches the user's MCP servers off

    @classmethod
    def trusts_project(cls, setup: CodexSetup) -> bool:
        """Tells it from the config's layers, which hold a project's folder only if it is trusted."""
        config = setup.config
        if not config.project_configs:
            return False
        nearest = config.project_configs[0]
        return any(os.path.dirname(layer.path) == nearest for layer in config.layers)

    def terms(self) -> Sequence[str]:
        return [
            "The model's commands run in Codex's read-only sandbox, whatever your rules allow, and web search is off.",
            "The runs leave no transcript, and count as no use.",
        ]

    def prompt(self, request: str) -> str:
        if re.search(rf"\${re.escape(self.skill.name)}(?![\w-])", request):
            raise RefusalError(f"${self.skill.name} loads the skill without asking the model. Leave it out.")
        return request

    def prepare(self, ask: Ask) -> None:
        if self.setup.config.profile:
            raise RefusalError(f"A trial cannot run with a profile. Unset {PROFILE_VARIABLE} to try without it.")
        # --config is deprecated, and may leave the help while it still works. The next two steps fail if it does not.
        flags = [word for word in _FLAGS if word.startswith("--")]
        self.require([*flags, "--model"], ask(["exec", "--help"]))
        # Where the sandbox cannot start, no skill can be read, and every run would look like "did not fire".
        ask(["sandbox", *_config('sandbox_mode="read-only"'), "--", sys.executable, "--version"])
        self._switch_servers_off(ask)

    def _switch_servers_off(self, ask: Ask) -> None:
        """Names each MCP server in a setting, as no flag turns them all off. Refuses if one stays on."""
        servers = self._servers_on(ask)
        if not servers:
            return
        # An entry needs a transport of its own to replace a plugin's.
        entries = {name: {"enabled": False, transport: "off"} for name, transport in servers.items()}
        self._servers_off = [f"mcp_servers={_inline_table(entries)}"]
        still_on = self._servers_on(ask)
        if still_on:
            raise RefusalError(f"Codex would still start the MCP server {min(still_on)}, so a trial is not safe.")

    def _servers_on(self, ask: Ask) -> dict[str, str]:
        """Returns the names of the servers that are on, each with the key that holds its transport."""
        listing = ask(["mcp", "list", "--json", *_config(*_SETTINGS, *self._servers_off)])
        servers = {}
        try:
            for server in json.loads(listing):
                if server["enabled"]:
                    servers[server["name"]] = "url" if "url" in server["transport"] else "command"
        except (ValueError, TypeError, KeyError) as error:
            raise RefusalError("Codex lists its MCP servers in an unknown form, so a trial is not safe.") from error
        return servers

    def launch(self, request: str, arm: Arm, copy_path: str) -> Launch:
        settings = [*_SETTINGS, *self._servers_off]
        if arm == "without":
            selector = {"path": self.skill.file} if self.skill.path else {"name": self.skill.name}
            rule = _inline_table(selector | {"enabled": False})
            settings.append(f"skills.config=[{rule}]")
        if text := self.router_text(request, arm).text:
            settings.append(self._instructions_with(text))
        arguments = ["exec", *_FLAGS, f"--model={self.model}", *_config(*settings), "-"]
        return Launch(arguments, input=self.prompt(request), variables=_LOG_VARIABLES)

    def _instructions_with(self, text: str) -> str:
        """Returns the setting that gives the text as a developer message, as a hook does, after the user's own."""
        import tomlkit  # slow to import

        own = self.setup.config.get(_INSTRUCTIONS)
        if own and isinstance(own, str):
            text = f"{own}\n\n{text}"
        return f"{_INSTRUCTIONS}={tomlkit.string(text).as_string()}"

    def hear(self, event: dict[str, Any], arm: Arm, heard: Heard) -> None:
        match event:
            case {"item": {"type": "command_execution", "command": str()} as item}:
                self._hear_command(item, heard)
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                heard.answer = text
            case {"type": "error", "message": str(message)}:
                heard.trouble = message
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                heard.error = message or "The turn failed."
                heard.sign_in_refused = _refuses_sign_in(message)
            case {"type": "turn.completed", "usage": {"input_tokens": int(taken), "output_tokens": int(given)}}:
                heard.ended = True
                heard.tokens = taken + given

    def _hear_command(self, item: dict[str, Any], heard: Heard) -> None:
        """Takes in a command, which the stream reports when it starts and again when it ends."""
        command = item["command"]
        output = str(item.get("aggregated_output") or "")
        heard.commands[str(item.get("id"))] = command
        skills = self._skills_read(command, output)
        heard.chosen += skills
        if not skills:
            heard.tool_output.append(output)
        has_log = bool(heard.turns)
        if not has_log and len(heard.commands) > TURN_LIMIT:
            heard.out_of_turns = True

    def hear_log(self, line: str, heard: Heard) -> bool:
        if _LOG_TARGET not in line:
            return False
        if "event.kind=response.completed" in line and "input_token_count=" in line:
            heard.turns.add(str(len(heard.turns)))
        if 'event.name="codex.tool_result"' in line:
            if _SHELL_TOOL.search(line):
                heard.logged_commands += 1
            if len(heard.turns) >= TURN_LIMIT:  # the model would need another turn to see this result
                heard.out_of_turns = True
        return True

    def blind_spot(self, heard: Heard) -> str:
        if heard.logged_commands > len(heard.commands):
            return "Codex did not report a command that failed, so it is unknown whether the model read the skill."
        has_log = bool(heard.turns)
        if not has_log and _HIDING_WORDS.search(self.skill_text):
            return "Codex may not report a command that prints this skill, so it is unknown whether the model read it."
        return ""

    def _skills_read(self, command: str, output: str) -> list[Placement | str]:
        """Returns the skills whose files a command read, which is how the model chooses one."""
        skills = []
        for path in files_read(command.replace("\0", "")):
            if os.path.basename(path) != SKILL_FILE:
                continue
            file = os.path.realpath(self.setup.workspace.absolute(path))
            known = [placement for placement in self.setup.placements if placement.file == file]
            # The stream leaves out a command's working directory, so the text may have to say whose it is.
            skill = known[0] if known else self._skill_named_in(output)
            if skill:
                skills.append(skill)
        return skills

    def _skill_named_in(self, text: str) -> Placement | str | None:
        """Returns the only listed skill of the name in a frontmatter, else that name, or None if it has none."""
        found = _NAME_LINE.search(text)
        if not found:
            return None
        name = found[1].strip()
        listed = [placement for placement in self.setup.placements if placement.state in LISTED]
        named = [placement for placement in listed if placement.name.rpartition(":")[2] == name]
        return named[0] if len(named) == 1 else name


def _refuses_sign_in(message: str) -> bool:
    """Tells whether an error has such a status, or says that a sign-in could not be renewed."""
    status = _STATUS.search(message)
    if status and int(status[1]) in SIGN_IN_STATUSES:
        return True
    return "sign in again" in message.lower()


def _config(*settings: str) -> list[str]:
    """Returns the arguments that apply these settings to one start of the client."""
    arguments = []
    for setting in settings:
        arguments += ["--config", setting]
    return arguments


def _inline_table(values: dict[str, Any]) -> str:
    import tomlkit  # slow to import

    table = tomlkit.inline_table()
    table.update(values)
    return table.as_string()
