"""Finds what makes the client refuse a config, and then not start. Only the settings that bear on skills are judged."""

from collections.abc import Iterator
from typing import Any

from skillshelf.formats.frontmatter import as_boolean

_ACTIONS = ("allow", "ask", "deny")


def config_faults(config: dict[str, Any]) -> Iterator[str]:
    """Yields a sentence on each setting of a config file that has the wrong form."""
    yield from _skills_faults(config.get("skills", {}))
    plugins = config.get("plugin", [])
    if not isinstance(plugins, list) or not all(isinstance(plugin, str | list) for plugin in plugins):
        yield "plugin must be a list of names or paths."
    yield from agent_faults(config)

    agents = config.get("agent", {})
    if not isinstance(agents, dict):
        yield "agent must be a map of agents."
        return
    for name, agent in agents.items():
        if isinstance(agent, dict):
            yield from agent_faults(agent, prefix=f"agent.{name}.")


def agent_faults(values: dict[str, Any], prefix: str = "") -> Iterator[str]:
    """Yields the faults in the settings that both an agent and a whole config can have."""
    if "permissions" in values:
        yield f"{prefix}permissions must be spelled permission."
    tools = values.get("tools", {})
    if not isinstance(tools, dict) or not all(map(_is_boolean, tools.values())):
        yield f"{prefix}tools must give each tool true or false."
    yield from _permission_faults(values.get("permission", {}), f"{prefix}permission", levels=2)


def _skills_faults(skills: Any) -> Iterator[str]:
    if isinstance(skills, dict):
        for key in ("paths", "urls"):
            if not _is_list_of_texts(skills.get(key, [])):
                yield f"skills.{key} must be a list of texts."
    elif not _is_list_of_texts(skills):
        yield 'skills must be a list of folders, or of the form {"paths": […]}.'


def _permission_faults(value: Any, key: str, levels: int) -> Iterator[str]:
    """Yields the faults of an action, or of up to `levels` nested maps of actions: by tool, and then by pattern."""
    if isinstance(value, dict) and levels:
        for name, inner in value.items():
            yield from _permission_faults(inner, f"{key}.{name}", levels - 1)
        return
    is_filled_in_later = isinstance(value, str) and "{" in value
    if value not in _ACTIONS and not is_filled_in_later:
        yield f"{key} must be allow, ask or deny."


def _is_boolean(value: Any) -> bool:
    return isinstance(value, bool) or as_boolean(value) is not None


def _is_list_of_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
