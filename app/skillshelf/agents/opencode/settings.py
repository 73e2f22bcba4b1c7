"""The client's config files, as far as they bear on skills."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from skillshelf.agents.opencode.places import AGENT_FOLDERS, config_sources
from skillshelf.agents.opencode.reading import agent_fields
from skillshelf.formats.frontmatter import as_boolean
from skillshelf.formats.jsonc import parse_jsonc, read_jsonc, strings_at, value_at
from skillshelf.formats.yaml_tree import InvalidYamlError
from skillshelf.model.agent_setup import Problem, Workspace, children_or_problem
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.errors import UnreadableError

_VARIABLE = "OPENCODE_PERMISSION"
_AGENT_VARIABLE = "SKILLSHELF_OPENCODE_AGENT"  # stands for the client's --agent
_USUAL_AGENTS = ("build", "plan")

Layer = tuple[str, Any]  # a file, and what it says


class Rule(NamedTuple):
    pattern: str
    action: str
    file: str
    agent: str = ""  # the one of OpenCode's agents that it is set for; empty if for all


class Settings(NamedTuple):
    rules: list[Rule]  # later wins
    paths: list[str]
    has_urls: bool

    def deciding(self, name: str) -> Rule | None:
        return next((rule for rule in reversed(self.rules) if _matches(name, rule.pattern)), None)

    def denial(self, name: str) -> Rule | None:
        rule = self.deciding(name)
        return rule if rule and rule.action == "deny" else None


def read_settings(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Settings:
    layers = list(_layers(disk, workspace, problems))
    agent = workspace.environment.get(_AGENT_VARIABLE, "")
    if agent not in ("", *_USUAL_AGENTS) and all(own is None for _, own in _of_agent(layers, agent)):
        problems.append(Problem(_AGENT_VARIABLE, f"No config or file defines the agent “{agent}”."))
        agent = ""
    agent = agent or _starting_agent(layers)
    rules = _rules(layers) + [rule._replace(agent=agent) for rule in _rules(_of_agent(layers, agent))]
    return Settings(rules, _skills_list(layers, "paths"), bool(_skills_list(layers, "urls")))


def _skills_list(layers: list[Layer], key: str) -> list[str]:
    """A later file's list replaces an earlier one's."""
    stated = [config for _, config in layers if value_at(config, "skills", key) is not None]
    return strings_at(stated[-1], "skills", key) if stated else []


def _layers(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Iterator[Layer]:
    for path in config_sources(disk, workspace):
        if os.path.basename(path) in AGENT_FOLDERS:
            yield from _agent_files(disk, path, problems)
        else:
            yield path, read_jsonc(disk, path, problems)
    try:
        yield _VARIABLE, {"permission": parse_jsonc(os.fsencode(workspace.environment.get(_VARIABLE, "")))}
    except UnreadableError as error:
        problems.append(Problem(_VARIABLE, str(error)))


def _agent_files(disk: Disk, folder: str, problems: list[Problem]) -> Iterator[Layer]:
    """An agent is named after its route, such as team/lead. The older `mode` folders are read one level deep."""
    waiting, entered = [(folder, "")], {disk.resolve(folder)}
    for current, route in waiting:  # it grows on the way
        for name in sorted(children_or_problem(disk, current, problems)):
            path = join(current, name)
            if disk.kind(path) is Kind.FOLDER:
                if os.path.basename(folder).startswith("agent") and disk.resolve(path) not in entered:
                    entered.add(disk.resolve(path))
                    waiting.append((path, f"{route}{name}/"))
            elif name.endswith(".md"):
                try:
                    fields = agent_fields(disk.content(path))
                    yield path, {"agent": {str(fields.get("name", route + name[:-3])): fields}}
                except (UnreadableError, InvalidYamlError) as error:
                    cause = str(error).rstrip(".")
                    problems.append(Problem(path, f"The preview leaves this agent's file out: {cause}."))


def _of_agent(layers: list[Layer], agent: str) -> list[Layer]:
    """`mode` is the older word, and wins."""
    return [(file, value_at(config, key, agent)) for key in ("agent", "mode") for file, config in layers]


def _last(layers: list[Layer], key: str) -> Any:
    return next((value for _, config in reversed(layers) if (value := value_at(config, key)) is not None), None)


def _is_true(value: Any) -> bool:
    return value is True or bool(as_boolean(value))


def _starting_agent(layers: list[Layer]) -> str:
    usable = (name for name in _USUAL_AGENTS if not _is_true(_last(_of_agent(layers, name), "disable")))
    return str(_last(layers, "default_agent") or next(usable, ""))


def _rules(layers: list[Layer]) -> list[Rule]:
    """Files merge key by key, so a rule that a later file repeats keeps its first position. `tools` is outvoted."""
    older = [
        (file, {tool: "allow" if _is_true(on) else "deny" for tool, on in tools.items()})
        for file, config in layers
        if isinstance(tools := value_at(config, "tools"), dict)
    ]
    permissions: dict[str, dict[str, Rule]] = {}
    for file, by_tool in (*older, *((file, value_at(config, "permission")) for file, config in layers)):
        for tool, value in _by_pattern(by_tool).items():
            rules = {pattern: Rule(pattern, str(action), file) for pattern, action in _by_pattern(value).items()}
            permissions[tool] = permissions.get(tool, {}) | rules if isinstance(value, dict) else rules
    return [rule for tool, rules in permissions.items() if _matches("skill", tool) for rule in rules.values()]


def _by_pattern(value: Any) -> dict[str, Any]:
    """A bare action stands for every name."""
    return value if isinstance(value, dict) else {"*": value} if isinstance(value, str) else {}


def _matches(name: str, pattern: str) -> bool:
    """Only `*` and `?` are special."""
    return fnmatchcase(name, pattern.replace("[", "[[]")) if "*" in pattern or "?" in pattern else name == pattern
