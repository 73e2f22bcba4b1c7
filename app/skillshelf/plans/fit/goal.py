"""The skills that must reach the model, and the switches that they need before room can help them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.projects import KnownProjects, names_of
from skillshelf.analysis.view import View
from skillshelf.model.draft import Draft
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey, key_of
from skillshelf.model.placement import State, is_switchable
from skillshelf.model.plan import Target
from skillshelf.model.wording import count, some
from skillshelf.plans.switching.requests import level_of


class Goal(NamedTuple):
    skills: tuple[Skill, ...]
    noun: str = "chosen skill"
    here: bool = False  # whether it is for this project alone, so that only the uses there count

    @property
    def label(self) -> str:
        """Returns words such as "5 chosen skills"."""
        return count(len(self.skills), self.noun, self.noun.replace("skill", "skills"))


def read_by_agent(view: View, skills: Iterable[Skill]) -> tuple[Skill, ...]:
    """Returns those that the view's agent loads, or would if they were on, each once."""
    found = []
    for skill in dict.fromkeys(skills):
        placement = skill.placement(view.agent.id)
        if placement and is_switchable(placement):
            found.append(skill)
    return tuple(found)


def overruled_pins(view: View, draft: Draft) -> list[Skill]:
    """Returns the pinned skills that the user has taken off the draft's list."""
    keys = {wish.key for wish in draft.wishes if wish.overrules_pin}
    return [skill for skill in view.pinned_skills if skill.key in keys]


def counterpart(view: View, skill: Skill) -> Skill | None:
    """Returns the same skill in the view's inventory, for one from another, such as that before a plan."""
    in_its_place = view.inventory.by_file.get(skill.file)
    if in_its_place and in_its_place.key == skill.key:  # true of most, and it spares working out every skill's id
        return in_its_place
    return view.inventory.by_id.get(skill.id) or in_its_place


def states(view: View, skills: Iterable[Skill]) -> dict[Skill, State]:
    """Returns the state in this view of skills from any inventory."""
    found = {}
    for skill in skills:
        entry = view.catalog.by_file.get(skill.file)
        if entry:
            found[skill] = entry.state
        elif moved := counterpart(view, skill):
            found[skill] = view.state(moved)
        else:
            found[skill] = State.NOT_LOADED
    return found


def why_room_cannot_help(view: View, skills: Iterable[Skill], accepted: Sequence[State]) -> Mapping[Skill, str]:
    """Returns the reason for each skill that is in none of the accepted states before any budget applies."""
    reasons = {}
    for skill in skills:
        placement = (counterpart(view, skill) or skill).placement(view.agent.id)
        if placement is None and skill.file in view.catalog.by_file:  # of an agent that is not on this machine
            placement = view.catalog.by_file[skill.file].placement
        if placement is None:
            reasons[skill] = f"{view.agent.title} does not read it."
        elif placement.state not in accepted:
            reasons[skill] = f"It is {placement.state}. {placement.reason}"
        elif placement.file not in view.catalog.by_file:
            reasons[skill] = " ".join(view.setup.notes) or f"{view.agent.title} does not list it."
    return reasons


def projects_with_own_choice(view: View, skill: Skill) -> list[str]:
    """Returns the other projects that have switched the skill or its plugin on, though it is off in general.

    The user has then limited it on purpose, so it should come on in this project alone.
    """
    inventory = view.inventory
    placement = skill.placement(view.agent.id)
    if placement is None:
        return []
    plugin = inventory.switches(view.agent.id).plugins.get(placement.source.plugin)
    is_plugin_off = plugin is not None and not plugin.on
    subject = plugin if plugin and is_plugin_off else skill
    key = plugin.key if plugin and is_plugin_off else key_of(placement)

    known = KnownProjects(inventory)
    names = names_of(inventory, [subject])
    if _is_on(known.everywhere(names, in_settings=True), view.agent.id, key):
        return []
    others = known.others(names, in_settings=True)
    return [other.workspace.project for other in others if _is_on(other, view.agent.id, key)]


def _is_on(inventory: Inventory, agent: str, key: SkillKey) -> bool:
    return level_of(inventory, agent, key) is Target.ON


def on_only_in(view: View, projects: Sequence[str]) -> str:
    """Returns a sentence on the projects that `projects_with_own_choice` gave."""
    where = some([view.inventory.workspace.shorten(project) for project in projects], 3)
    return f"It is on only in {where}, so it comes on for this project and no other."
