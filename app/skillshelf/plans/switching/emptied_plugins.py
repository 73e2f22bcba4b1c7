"""Finds the plugins that go off whole, because all their skills do and they have nothing else to give."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ENABLED
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.switching.requests import SwitchRequest

AgentAndPlugin = tuple[str, str]


def emptied_plugins(inventory: Inventory, requests: Sequence[SwitchRequest]) -> Mapping[AgentAndPlugin, Plugin]:
    """Returns the plugins whose last skills are going off, and that do nothing else or were asked to go off too."""
    going_off = _files_going_off(requests)
    keeping_a_skill = _with_skills_staying(inventory, going_off) | _with_skills_coming_on(requests)
    asked_off = {request.subject for request in requests if request.target is Target.OFF}

    emptied = {}
    for agent, name in going_off.keys() - keeping_a_skill:
        switches = inventory.switches(agent)
        plugin = switches.plugins.get(name)
        if plugin is None:
            continue
        if plugin in asked_off or not (plugin.needed_by or switches.plugin_extras(plugin)):
            emptied[agent, name] = plugin
    return emptied


def _files_going_off(requests: Sequence[SwitchRequest]) -> Mapping[AgentAndPlugin, Collection[str]]:
    """Returns, for each plugin, the files of its skills that are on and are to go off."""
    files: dict[AgentAndPlugin, set[str]] = defaultdict(set)
    for request in requests:
        if request.target is not Target.OFF or not isinstance(request.subject, Skill):
            continue
        for placement in request.subject.placements:
            is_meant = request.agent in (None, placement.agent)
            if is_meant and placement.source.plugin and placement.state in ENABLED:
                files[placement.agent, placement.source.plugin].add(placement.file)
    return files


def _with_skills_staying(
    inventory: Inventory, going_off: Mapping[AgentAndPlugin, Collection[str]]
) -> set[AgentAndPlugin]:
    found = set()
    for agent in {agent for agent, _ in going_off}:
        for placement in inventory.setup(agent).placements:
            plugin = (agent, placement.source.plugin)
            if plugin in going_off and placement.state in ENABLED and placement.file not in going_off[plugin]:
                found.add(plugin)
    return found


def _with_skills_coming_on(requests: Sequence[SwitchRequest]) -> set[AgentAndPlugin]:
    found: set[AgentAndPlugin] = set()
    for request in requests:
        if request.target is not Target.OFF and isinstance(request.subject, Skill):
            found.update((placement.agent, placement.source.plugin) for placement in request.subject.placements)
    return found
