"""Reads the client's config files, as far as they bear on skills.

An agent, here, is one of OpenCode's own, such as `build` or `plan`. Each can have permissions of its own.
"""

import os
import re
from collections import deque
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from skillshelf.agents.opencode.places import config_sources, is_agent_folder
from skillshelf.agents.opencode.plugins import Plugin, named_plugins, plugins_in_folders
from skillshelf.agents.opencode.reading import agent_fields
from skillshelf.agents.opencode.validity import agent_faults, config_faults
from skillshelf.formats.frontmatter import as_boolean
from skillshelf.formats.jsonc import parse_jsonc, strings_at, value_at
from skillshelf.formats.yaml_tree import InvalidYamlError
from skillshelf.model.agent_setup import Problem, Workspace, children_or_problem
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.errors import UnreadableError

_PERMISSION_VARIABLE = "OPENCODE_PERMISSION"
_AGENT_VARIABLE = "SKILLSHELF_OPENCODE_AGENT"  # stands for the client's --agent
_USUAL_AGENTS = ("build", "plan")
_VARIABLE = re.compile(rb"\{env:([^{}]+)\}")
_URL = re.compile("https?://", re.IGNORECASE)


class Layer(NamedTuple):
    """Holds what one file or variable says. In a list of layers, later wins."""

    file: str
    values: Any
    fault: str = ""  # a sentence on what keeps the client from starting with it


class Rule(NamedTuple):
    """Holds one permission rule for the skills whose names match a pattern."""

    pattern: str
    action: str  # "allow", "ask" or "deny"
    file: str
    agent: str = ""  # the one that it is set for; empty if for all


class Settings(NamedTuple):
    """Holds what all the layers together say about skills."""

    rules: list[Rule]  # later wins
    paths: list[str]  # further folders of skills
    has_urls: bool  # whether skills are downloaded too
    plugins: list[Plugin]
    refused: list[Layer]  # those with which the client does not start

    def deciding(self, name: str) -> Rule | None:
        """Returns the last rule that matches a skill's name."""
        for rule in reversed(self.rules):
            if _matches(name, rule.pattern):
                return rule
        return None

    def denial(self, name: str) -> Rule | None:
        """Returns the deciding rule if it denies the skill."""
        rule = self.deciding(name)
        if rule and rule.action == "deny":
            return rule
        return None


def read_settings(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Settings:
    """Returns the settings that hold in the workspace, for the agent that the client starts with."""
    layers = list(_layers(disk, workspace, problems))
    refused = [layer for layer in layers if layer.fault]
    for layer in refused:
        problems.append(Problem(layer.file, f"{layer.fault} OpenCode does not start until this is corrected."))
    agent = _chosen_agent(workspace, layers, problems) or _default_agent(layers)
    rules = _skill_rules(layers)
    for rule in _skill_rules(_layers_of_agent(layers, agent)):
        rules.append(rule._replace(agent=agent))
    return Settings(
        rules=rules,
        paths=strings_at(_last_value(layers, "skills", "paths")),
        has_urls=bool(strings_at(_last_value(layers, "skills", "urls"))),
        plugins=_plugins(disk, workspace, layers),
        refused=refused,
    )


def _plugins(disk: Disk, workspace: Workspace, layers: list[Layer]) -> list[Plugin]:
    """Returns the plugins of all the layers, which add up, and those in the client's folders."""
    plugins: list[Plugin] = []
    for layer in layers:
        plugins += named_plugins(disk, workspace, layer.file, value_at(layer.values, "plugin"))
    plugins += plugins_in_folders(disk, workspace)
    return list(dict.fromkeys(plugins))


def _layers(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Iterator[Layer]:
    """Yields a layer for each config file and each agent's file, and last one for the variable."""
    for path in config_sources(disk, workspace):
        if is_agent_folder(path):
            yield from _agent_file_layers(disk, path, problems)
        elif disk.kind(path) is not Kind.MISSING:
            yield _config_layer(disk, workspace, path, problems)

    stated = workspace.environment.get(_PERMISSION_VARIABLE, "")
    try:
        permissions = parse_jsonc(os.fsencode(stated))
    except UnreadableError as error:
        problems.append(Problem(_PERMISSION_VARIABLE, str(error)))
        return
    yield Layer(_PERMISSION_VARIABLE, {"permission": permissions})


def _config_layer(disk: Disk, workspace: Workspace, path: str, problems: list[Problem]) -> Layer:
    """Returns what a config file says, with each `{env:NAME}` filled in."""
    content = b""
    try:
        content = disk.content(path)
        config = parse_jsonc(_with_variables(content, workspace))
    except UnreadableError as error:
        # The client may have other variables, and it also fills in files.
        may_be_valid_for_client = not content or b"{env:" in content or b"{file:" in content
        if may_be_valid_for_client:
            problems.append(Problem(path, f"{error} The preview leaves this file out."))
            return Layer(path, {})
        return Layer(path, {}, fault=str(error))

    fault = next(config_faults(config), "")
    if isinstance(config.get("skills"), list):
        config["skills"] = _paths_and_urls(strings_at(config, "skills"))
    return Layer(path, config, fault)


def _with_variables(content: bytes, workspace: Workspace) -> bytes:
    """Fills in the variables that are set here. The others stay, as the client may have them."""

    def value_of(found: re.Match[bytes]) -> bytes:
        value = workspace.environment.get(os.fsdecode(found[1]))
        return found[0] if value is None else os.fsencode(value)

    return _VARIABLE.sub(value_of, content)


def _paths_and_urls(places: list[str]) -> dict[str, list[str]]:
    """Returns a plain list under `skills` as the map that says the same."""
    return {
        "paths": [place for place in places if not _URL.match(place)],
        "urls": [place for place in places if _URL.match(place)],
    }


def _agent_file_layers(disk: Disk, folder: str, problems: list[Problem]) -> Iterator[Layer]:
    """Yields each agent's file in a folder as the config that would say the same."""
    for path, default_name in _agent_files(disk, folder, problems):
        try:
            fields = agent_fields(disk.content(path))
        except (UnreadableError, InvalidYamlError) as error:
            cause = str(error).rstrip(".")
            problems.append(Problem(path, f"The preview leaves this agent's file out: {cause}."))
            continue
        name = str(fields.get("name", default_name))
        is_checked = os.path.basename(folder).startswith("agent")  # the client starts in spite of a faulty mode
        fault = next(agent_faults(fields), "") if is_checked else ""
        yield Layer(path, {"agent": {name: fields}}, fault)


def _agent_files(disk: Disk, top: str, problems: list[Problem]) -> Iterator[tuple[str, str]]:
    """Yields each Markdown file, shallowest first, with the name that its place gives it, such as team/lead."""
    enters_subfolders = os.path.basename(top).startswith("agent")  # the older `mode` folders are one level deep
    entered = {disk.resolve(top)}
    waiting = deque([(top, "")])
    while waiting:
        folder, name_prefix = waiting.popleft()
        for name in sorted(children_or_problem(disk, folder, problems)):
            path = join(folder, name)
            if disk.kind(path) is not Kind.FOLDER:
                if name.endswith(".md"):
                    yield path, name_prefix + name.removesuffix(".md")
            elif enters_subfolders and disk.resolve(path) not in entered:
                entered.add(disk.resolve(path))
                waiting.append((path, f"{name_prefix}{name}/"))


def _layers_of_agent(layers: list[Layer], agent: str) -> list[Layer]:
    """Returns what each layer says about one agent. `mode` is the older word for an agent, and wins."""
    own = []
    for key in ("agent", "mode"):
        for layer in layers:
            own.append(Layer(layer.file, value_at(layer.values, key, agent)))
    return own


def _last_value(layers: list[Layer], *keys: str) -> Any:
    """Returns a setting's value in the last layer that has one, or None."""
    for layer in reversed(layers):
        value = value_at(layer.values, *keys)
        if value is not None:
            return value
    return None


def _is_true(value: Any) -> bool:
    """Returns whether a value is true, in JSON or in an agent's YAML."""
    return value is True or as_boolean(value) is True


def _chosen_agent(workspace: Workspace, layers: list[Layer], problems: list[Problem]) -> str:
    """Returns the agent that the variable names, or nothing. One that does not exist is added to the problems."""
    agent = workspace.environment.get(_AGENT_VARIABLE, "")
    if not agent or agent in _USUAL_AGENTS:
        return agent
    if any(layer.values is not None for layer in _layers_of_agent(layers, agent)):
        return agent
    problems.append(Problem(_AGENT_VARIABLE, f"No config or file defines the agent “{agent}”."))
    return ""


def _default_agent(layers: list[Layer]) -> str:
    """Returns the agent that the config names, or else the first usual one that is not disabled."""
    if named := _last_value(layers, "default_agent"):
        return str(named)
    for agent in _USUAL_AGENTS:
        if not _is_true(_last_value(_layers_of_agent(layers, agent), "disable")):
            return agent
    return ""


def _skill_rules(layers: list[Layer]) -> list[Rule]:
    """Returns the rules for the skill tool, of which later wins.

    Files merge key by key, so a rule that a later file repeats keeps its first position.
    """
    rules_by_tool: dict[str, dict[str, Rule]] = {}
    for layer in _permission_layers(layers):
        for tool, value in _by_pattern(layer.values).items():
            if not isinstance(value, dict):
                rules_by_tool[tool] = {}  # only a map merges with the earlier rules
            tool_rules = rules_by_tool.setdefault(tool, {})
            for pattern, action in _by_pattern(value).items():
                tool_rules[pattern] = Rule(pattern, str(action), layer.file)

    rules: list[Rule] = []
    for tool, tool_rules in rules_by_tool.items():
        if _matches("skill", tool):
            rules += tool_rules.values()
    return rules


def _permission_layers(layers: list[Layer]) -> Iterator[Layer]:
    """Yields each layer's permissions by tool. Those of the older `tools` setting go first, and so are outvoted."""
    for layer in layers:
        tools = value_at(layer.values, "tools")
        if isinstance(tools, dict):
            actions = {tool: "allow" if _is_true(is_on) else "deny" for tool, is_on in tools.items()}
            yield Layer(layer.file, actions)
    for layer in layers:
        yield Layer(layer.file, value_at(layer.values, "permission"))


def _by_pattern(value: Any) -> dict[str, Any]:
    """Returns a permission's value as a map from patterns. A bare action stands for every name."""
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"*": value}
    return {}


def _matches(name: str, pattern: str) -> bool:
    """Returns whether a name matches a pattern, in which only `*` and `?` are special."""
    if "*" not in pattern and "?" not in pattern:
        return name == pattern
    return fnmatchcase(name, pattern.replace("[", "[[]"))
