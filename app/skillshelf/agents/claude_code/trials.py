"""Holds the flags under which the client chooses skills but changes nothing, and reads its stream."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any

from skillshelf.agents.claude_code.fields import is_true
from skillshelf.agents.claude_code.json_files import is_number, mapping
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.places import config_folder
from skillshelf.agents.claude_code.plugins.installed import manifest_path
from skillshelf.agents.claude_code.state_file import read_state
from skillshelf.agents.claude_code.windows import set_model
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.formats.jsonc import texts_in
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import is_within
from skillshelf.model.errors import RefusalError
from skillshelf.model.notes import PROMPT_EVENT, START_EVENT
from skillshelf.model.placement import ACTIVE, LISTED, Placement, State
from skillshelf.model.trials import (
    SIGN_IN_STATUSES,
    TURN_LIMIT,
    Arm,
    Ask,
    Driver,
    FolderCopy,
    Heard,
    Launch,
    RouterText,
    own_paths,
)

_FLAGS = (
    "--print",
    *("--output-format", "stream-json"),
    "--verbose",
    *("--permission-mode", "dontAsk"),
    "--no-session-persistence",
    "--strict-mcp-config",
    # The tools to keep are listed, so that neither an allow rule nor a tool of a later version can act.
    *("--tools", "Skill,Read,Glob,Grep"),
)
_OTHER_FLAGS = ("--settings", "--model", "--add-dir", "--plugin-dir")  # --max-turns works, but is not in the help
_INPUT_FLAG = "--input-format"
_SETTINGS = {
    "disableAllHooks": True,
    "disableSkillShellExecution": True,
    "autoMemoryEnabled": False,
    "env": {"CLAUDE_CODE_MAX_RETRIES": "2"},  # the usual ten outlast a run's time
}
_BEYOND_FLAGS = ("hooks", "allowManagedPermissionRulesOnly")
_OTHER_PROVIDERS = ("CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX")
_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class ClaudeDriver(Driver):
    program = "claude"
    folder_variables = ("CLAUDE_CONFIG_DIR",)
    prompt_tokens = 5000
    setup: ClaudeSetup

    @classmethod
    def trusts_project(cls, setup: ClaudeSetup) -> bool:
        """Reads the answers to the trust dialog, which the client itself skips in print mode."""
        places = setup.places
        state = read_state(setup.disk, places.state_file, problems=[])
        return any(state.trusts(folder) for folder in (*places.project_folders, places.repository))

    @classmethod
    def install_folders(cls, workspace: Workspace) -> Sequence[str]:
        """Returns the folder of a local install, which the user's shell reaches by an alias."""
        return [os.path.join(config_folder(workspace), "local")]

    @property
    def leaves_model_to_client(self) -> bool:
        """Tells whether another provider's default applies. The account there may have no other model."""
        settings = self.setup.settings
        if self.model_is_chosen or set_model(settings):
            return False
        return any(is_true(settings.environment.get(variable)) for variable in _OTHER_PROVIDERS)

    @property
    def _use_brings_description_back(self) -> bool:
        """Tells whether the description is cut, while the runs count as uses and so raise the skill's ranking."""
        return self.baseline and self.state is State.NAME_ONLY

    @property
    def holds_line(self) -> bool:
        return self._use_brings_description_back and not self.skill.source.plugin  # overrides do not reach a plugin

    @property
    def runs_alone(self) -> bool:
        return self._use_brings_description_back and not self.holds_line

    def terms(self) -> Sequence[str]:
        self._refuse_what_no_flag_overrides()
        terms = ["The model can read files, but has no tool that runs a command or writes."]
        if self.baseline:
            terms.append(
                "Claude Code counts each skill that these runs load as used, which raises it in the catalog's ranking."
            )
        else:
            terms.append("The runs leave no transcript, and count as no use.")
        if self.runs_alone:
            terms.append("That can bring this skill's description back for later runs, which are then reported apart.")
        return terms

    def _refuse_what_no_flag_overrides(self) -> None:
        managed = self.setup.places.managed
        for path, values in self.setup.settings.layers.items():
            if not managed or not is_within(path, managed):
                continue
            for key in _BEYOND_FLAGS:
                if values.get(key):
                    raise RefusalError(f"{path} sets {key}, which a trial cannot override, so it would not be safe.")

    def prompt(self, request: str) -> str:
        if request.startswith("/"):
            return f" {request}"  # or the client would run it as a command
        return request

    def prepare(self, ask: Ask) -> None:
        flags = [word for word in (*_FLAGS, *_OTHER_FLAGS) if word.startswith("--")]
        if self.router_texts:
            flags.append(_INPUT_FLAG)
        self.require(flags, ask(["--help"]))

    def launch(self, request: str, arm: Arm, copy_path: str) -> Launch:
        arguments = [*_FLAGS, f"--max-turns={TURN_LIMIT}"]
        if not self.leaves_model_to_client:
            arguments.append(f"--model={self.model}")
        arguments += [f"--add-dir={path}" for path in self.setup.workspace.added]

        settings = _SETTINGS | {"permissions": self._permissions(arm)}
        copy = None
        if arm == "without" and self.skill.source.plugin:  # overrides do not reach a plugin's skills
            copy = self._plugin_without_skill()
            arguments.append(f"--plugin-dir={copy_path}")
        elif arm == "without":
            settings["skillOverrides"] = {self.skill.name: "off"}
        elif self.holds_line:
            settings["skillOverrides"] = {self.skill.name: "name-only"}
        arguments += ["--settings", json.dumps(settings)]

        given = self.prompt(request)
        router_text = self.router_text(request, arm)
        if router_text.text:
            arguments.append(f"{_INPUT_FLAG}=stream-json")
            given = _message_with(router_text, given)
        return Launch(arguments, input=given, copy=copy)

    def _permissions(self, arm: Arm) -> dict[str, list[str]]:
        """Returns the rules that let a run load skills, and that let it read this skill's files or keep it out."""
        if not self.baseline:
            # A call that would have to ask is refused, yet shows in the stream. Only a call that runs counts as a use.
            return {"ask": ["Skill"]}
        if not self.skill.path:
            return {"allow": ["Skill"]}
        if arm == "with":
            folders = dict.fromkeys(map(os.path.dirname, (self.skill.path, self.skill.file)))
            return {"allow": ["Skill", *(f"Read({rule_path(folder)}/**)" for folder in folders)]}

        kept_out = [self.skill.path, self.skill.file]
        # The project itself stays readable, even if it is the skill's folder.
        kept_out += [path for path in own_paths(self.skill) if not is_within(self.setup.workspace.project, path)]
        return {"allow": ["Skill"], "deny": [f"Read({rule_path(path)})" for path in dict.fromkeys(kept_out)]}

    def _plugin_without_skill(self) -> FolderCopy:
        """Describes a copy of the plugin. It has no marketplace entry, so what that entry says is settled here."""
        plugin = next(plugin for plugin in self.setup.plugins if plugin.key == self.skill.source.plugin)
        loaded = {placement.file for placement in self.setup.placements if placement.source.plugin == plugin.key}
        from_entry = {key: plugin.listing[key] for key in ("skills", "commands") if key in plugin.listing}
        manifest = json.dumps(from_entry | plugin.manifest | {"name": plugin.name})

        def omits(path: str) -> bool:
            file = os.path.realpath(path)
            is_left_out_by_entry = os.path.basename(path) == SKILL_FILE and file not in loaded
            return file == self.skill.file or is_left_out_by_entry

        return FolderCopy(plugin.folder, omits, additions={manifest_path(""): manifest})

    def hear(self, event: dict[str, Any], arm: Arm, heard: Heard) -> None:
        match event:
            case {"type": "assistant", "message": {"content": list(blocks)} as message}:
                heard.turns.add(str(message.get("id")))
                heard.chosen += self._skills_called(blocks)
                if event.get("error") == "authentication_failed" or event.get("api_error_status") in SIGN_IN_STATUSES:
                    heard.sign_in_refused = True
            case {"type": "user", "message": {"content": list(blocks)}}:
                heard.tool_output += _tool_output(blocks)
            case {"subtype": "init"}:
                heard.model = str(event.get("model") or "")
                if arm == "without" and self.skill.name in texts_in(event.get("slash_commands")):
                    heard.error = "Claude Code still loaded the skill in the run without it."
            case {"subtype": "api_retry"}:
                heard.trouble = f"{event.get('error')} (status {event.get('error_status')})"
            case {"subtype": "model_fallback", "content": str(reason)}:
                heard.error = reason  # another model's choice, made from another catalog
            case {"type": "result"}:
                _hear_result(event, heard)

    def _skills_called(self, blocks: list[Any]) -> list[Placement | str]:
        called = []
        for block in blocks:
            match block:
                case {"type": "tool_use", "name": "Skill", "input": {"skill": str(name)}}:
                    called.append(self._resolve(name.strip().removeprefix("/")))
        return called

    def _resolve(self, name: str) -> Placement | str:
        """Returns the listed skill that the client loads for a name, or the name itself if there is none."""
        active = [placement for placement in self.setup.placements if placement.state in ACTIVE]
        listed = [placement for placement in active if placement.state in LISTED]
        by_name = [placement for placement in listed if placement.name == name]
        by_alias = [placement for placement in listed if name and placement.alias == name]
        if by_name or by_alias:
            return (by_name or by_alias)[0]
        # A plugin's skill also answers to its name without the prefix, if no other skill does.
        by_bare_name = [placement for placement in active if placement.name.rpartition(":")[2] == name]
        if len(by_bare_name) == 1 and by_bare_name[0].state in LISTED:
            return by_bare_name[0]
        return name


def _message_with(router_text: RouterText, prompt: str) -> str:
    """Returns a line of input that puts the notes before the prompt, each wrapped as the client wraps a hook's text."""
    texts = []
    for event, note in ((START_EVENT, router_text.pins), (PROMPT_EVENT, router_text.matches)):
        if note.text:
            texts.append(f"<system-reminder>\n{event} hook additional context: {note.text}\n</system-reminder>")
    # The client attaches the files that the last block names with @, so a description must never be in that one.
    texts.append(prompt)
    blocks = [{"type": "text", "text": text} for text in texts]
    return json.dumps({"type": "user", "message": {"role": "user", "content": blocks}}) + "\n"


def rule_path(path: str) -> str:
    """Returns an absolute path as a permission rule spells it: //home/me, or //c/Users/me on Windows."""
    if re.match(r"[A-Za-z]:", path):
        after_drive = PureWindowsPath(path).as_posix()[2:]
        return f"//{path[0].lower()}{after_drive}"
    return f"/{path}"


def _tool_output(blocks: list[Any]) -> list[str]:
    """Returns the texts that the tools gave the model, apart from their errors."""
    texts: list[str] = []
    for block in map(mapping, blocks):
        if block.get("type") == "tool_result" and not block.get("is_error"):
            texts += texts_in(block.get("content"))
    return texts


def _hear_result(event: dict[str, Any], heard: Heard) -> None:
    """Takes in the last line of the stream."""
    usage = mapping(event.get("usage"))
    text = str(event.get("result") or "")
    subtype = event.get("subtype")
    heard.ended = True
    heard.tokens = sum(int(usage[key]) for key in _TOKENS if is_number(usage.get(key)))
    if event.get("api_error_status") in SIGN_IN_STATUSES:
        heard.sign_in_refused = True
    if subtype == "error_max_turns":
        heard.out_of_turns = True
    elif event.get("is_error") or subtype != "success":
        heard.error = text or str(event.get("errors") or subtype)
    else:
        heard.answer = text
