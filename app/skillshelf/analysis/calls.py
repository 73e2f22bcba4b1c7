"""Knows which skill tells the model to load which."""

from collections import defaultdict, deque
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.formats.encoding import decoded, with_unix_line_ends
from skillshelf.formats.frontmatter import frontmatter_and_body
from skillshelf.formats.skill_calls import called_names, mentioned_names
from skillshelf.model.disk import Disk, Reader
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ENABLED, Placement, by_visibility, is_switchable


def called_skills(view: View, skills: Iterable[Skill]) -> dict[Skill, Skill]:
    """Returns each skill that these call in the view's agent, directly or through others, with its nearest caller.

    A called skill counts whatever its state. The given ones are left out. No other skill's file is read.
    """
    names = names_in(view.inventory, view.agent.id)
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
    skills_by_name = names_in(inventory, agent).skills
    callers: list[Skill] = []
    for placement in skill.placements:
        if placement.agent == agent and skills_by_name.get(placement.name) is skill:
            callers += callers_of_name(inventory, placement.name, agent)
    return [caller for caller in dict.fromkeys(callers) if caller is not skill]


def callers_of_name(inventory: Inventory, name: str, agent: str) -> list[Skill]:
    """Returns the skills that are on in the agent, and call what it knows by that name."""
    names = names_in(inventory, agent)
    mentioners = inventory.cached((_mentioners_by_name, agent), lambda: _mentioners_by_name(inventory, agent))
    return [skill for skill in mentioners.get(name, ()) if name in names.called_by(skill)]


def _mentioners_by_name(inventory: Inventory, agent: str) -> dict[str, list[Skill]]:
    """Returns, for each name that the agent knows, the skills that are on there and may call it."""
    enabled = []
    for skill in inventory.skills:
        placement = skill.placement(agent)
        if placement and placement.state in ENABLED:
            enabled.append(skill)
    inventory.disk.read_ahead((skill.file for skill in enabled if skill.has_file), MENTIONS)

    names = names_in(inventory, agent)
    mentioners = defaultdict(list)
    for skill in enabled:
        for name in names.mentioned_by(skill):
            mentioners[name].append(skill)
    return dict(mentioners)


def names_called_in(disk: Disk, file: str) -> Sequence[str]:
    """Returns the names that a skill or an instruction file calls, as it writes them; none if it is unreadable."""
    return _names_at(disk, disk.resolve(file), _CALLS)


def _names_at(disk: Disk, real_file: str, reader: Reader["_WrittenNames"]) -> Sequence[str]:
    try:
        return disk.own_reading(real_file, reader).names.split()
    except UnreadableError:
        return ()


class SkillNames:
    """Tells which skill a written name means to one agent."""

    def __init__(self, inventory: Inventory, agent: str) -> None:
        self._disk = inventory.disk
        self._agent = agent
        self.skills: dict[str, Skill] = {}  # by the agent's name for each; of namesakes, the most visible
        self._in_plugins: dict[str, dict[str, str]] = {}  # the agent's names, by plugin and then without the prefix

        for placement in _most_visible_first(inventory, agent):
            self.skills.setdefault(placement.name, inventory.by_file[placement.file])
            if plugin := placement.source.plugin:
                unprefixed = placement.name.rpartition(":")[2]
                self._in_plugins.setdefault(plugin, {}).setdefault(unprefixed, placement.name)

    def called_by(self, caller: Skill) -> list[str]:
        """Returns the agent's names for what a skill calls."""
        return self._found_by(_CALLS, caller)

    def mentioned_by(self, caller: Skill) -> list[str]:
        """Returns the agent's names for all that a skill may call."""
        return self._found_by(MENTIONS, caller)

    def called_among(self, caller: Skill, skills: Container[Skill]) -> list[Skill]:
        """Returns those of the skills that the caller calls. Its sentences are read only if it mentions one."""
        mentioned = [name for name in self.mentioned_by(caller) if self.skills[name] in skills]
        if not mentioned:
            return []
        called = [self.skills[name] for name in self.called_by(caller) if name in mentioned]
        return [skill for skill in dict.fromkeys(called) if skill is not caller]

    def _found_by(self, reader: Reader["_WrittenNames"], caller: Skill) -> list[str]:
        placement = caller.placement(self._agent)
        if placement is None or not placement.path:
            return []
        names = _names_at(self._disk, caller.file, reader)
        if in_its_plugin := self._in_plugins.get(placement.source.plugin):  # where a call needs no prefix
            names = [in_its_plugin.get(name, name) for name in names]
        known = [name for name in names if name in self.skills]
        return list(dict.fromkeys(known))


def names_in(inventory: Inventory, agent: str) -> SkillNames:
    return inventory.cached((SkillNames, agent), lambda: SkillNames(inventory, agent))


def _most_visible_first(inventory: Inventory, agent: str) -> list[Placement]:
    """Returns the agent's placements that load, or that a switch could make load."""
    placements = []
    for skill in inventory.skills:
        for placement in skill.placements:
            if placement.agent == agent and is_switchable(placement):
                placements.append(placement)
    return by_visibility(placements)


class _WrittenNames(NamedTuple):
    names: str  # with spaces between, as one text is far quicker to store than a list


def _read_calls(content: bytes) -> _WrittenNames:
    frontmatter, body = frontmatter_and_body(_text_of(content))
    names = called_names(frontmatter, body)
    return _WrittenNames(" ".join(names))


def _read_mentions(content: bytes) -> _WrittenNames:
    frontmatter, body = frontmatter_and_body(_text_of(content))
    names = mentioned_names(frontmatter, body)
    return _WrittenNames(" ".join(names))


def _text_of(content: bytes) -> str:
    return with_unix_line_ends(decoded(content))


_CALLS = Reader("calls", _WrittenNames, _read_calls)
MENTIONS = Reader("mentions", _WrittenNames, _read_mentions)  # so that only a few files need the slow `_CALLS`
