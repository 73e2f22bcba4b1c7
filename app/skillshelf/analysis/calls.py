"""Knows which skill tells the model to load which."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.formats.encoding import decoded
from skillshelf.formats.frontmatter import split_fences
from skillshelf.formats.skill_calls import called_names
from skillshelf.model.disk import Disk, Reader
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ENABLED, RANK, Placement, is_switchable


def called_skills(view: View, skills: Iterable[Skill]) -> dict[Skill, Skill]:
    """Returns each skill that these call in the view's agent, directly or through others, with its nearest caller.

    A called skill counts whatever its state. The given ones are left out. No other skill's file is read.
    """
    names = _names_in(view.inventory, view.agent.id)
    waiting = deque(skills)
    given = set(waiting)
    callers: dict[Skill, Skill] = {}
    while waiting:
        caller = waiting.popleft()
        for name in names.called_by(caller):
            called = names.skills[name]
            if called not in given and called not in callers:
                callers[called] = caller
                waiting.append(called)
    return callers


def callers_of(inventory: Inventory, skill: Skill, agent: str) -> list[Skill]:
    """Returns the skills that are on in the agent and call this one directly. A shadowed copy has none."""
    skills_by_name = _names_in(inventory, agent).skills
    callers: list[Skill] = []
    for placement in skill.placements:
        if placement.agent == agent and skills_by_name.get(placement.name) is skill:
            callers += callers_by_name(inventory, agent).get(placement.name, ())
    return [caller for caller in dict.fromkeys(callers) if caller is not skill]


def callers_by_name(inventory: Inventory, agent: str) -> Mapping[str, Sequence[Skill]]:
    """Returns, for each name that the agent knows, the skills that are on there and call it."""
    return inventory.cached((callers_by_name, agent), lambda: _callers_by_name(inventory, agent))


def _callers_by_name(inventory: Inventory, agent: str) -> dict[str, list[Skill]]:
    names = _names_in(inventory, agent)
    callers = defaultdict(list)
    for skill in inventory.skills:
        placement = skill.placement(agent)
        if placement is None or placement.state not in ENABLED:
            continue
        for name in names.called_by(skill):
            callers[name].append(skill)
    return dict(callers)


def names_called_in(disk: Disk, file: str) -> Sequence[str]:
    """Returns the names that a skill or an instruction file calls, as it writes them; none if it is unreadable."""
    return _names_called_at(disk, disk.resolve(file))


def _names_called_at(disk: Disk, real_file: str) -> Sequence[str]:
    try:
        return disk.own_reading(real_file, _CALLS).names
    except UnreadableError:
        return ()


class _Names:
    """Tells which skill a written name means to one agent."""

    def __init__(self, inventory: Inventory, agent: str) -> None:
        self._disk = inventory.disk
        self._agent = agent
        self.skills: dict[str, Skill] = {}  # by the agent's name for each; of namesakes, the most visible
        self._in_plugins: dict[tuple[str, str], str] = {}  # the agent's names, by plugin and name without prefix

        for placement in _most_visible_first(inventory, agent):
            self.skills.setdefault(placement.name, inventory.by_file[placement.file])
            if plugin := placement.source.plugin:
                unprefixed = placement.name.rpartition(":")[2]
                self._in_plugins.setdefault((plugin, unprefixed), placement.name)

    def called_by(self, caller: Skill) -> list[str]:
        """Returns the agent's names for what a skill calls. Within a plugin, a call needs no prefix."""
        placement = caller.placement(self._agent)
        if placement is None or not placement.path:
            return []
        names = []
        for written in _names_called_at(self._disk, caller.file):
            name = self._in_plugins.get((placement.source.plugin, written), written)
            if name in self.skills and name not in names:
                names.append(name)
        return names


def _names_in(inventory: Inventory, agent: str) -> _Names:
    return inventory.cached((_Names, agent), lambda: _Names(inventory, agent))


def _most_visible_first(inventory: Inventory, agent: str) -> list[Placement]:
    """Returns the agent's placements that load, or that a switch could make load."""
    placements = []
    for skill in inventory.skills:
        for placement in skill.placements:
            if placement.agent == agent and is_switchable(placement):
                placements.append(placement)
    return sorted(placements, key=lambda placement: RANK[placement.state])


class _Calls(NamedTuple):
    names: list[str]


def _read_calls(content: bytes) -> _Calls:
    text = decoded(content).replace("\r\n", "\n")
    frontmatter, body = split_fences(text.lstrip()) or ("", text)
    return _Calls(called_names(frontmatter, body))


_CALLS = Reader("calls", _Calls, _read_calls)
