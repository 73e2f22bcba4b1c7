"""Takes a profile from an inventory, compares two, and plans the way to one."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from skillshelf.plans.switching import plan_wishes
from skillshelf.plans.wishes import Wish, current_target, plugins
from skillshelf.skills import parking
from skillshelf.skills.disk import is_within
from skillshelf.skills.inventory import Inventory, Skill
from skillshelf.skills.placement import IN_PROJECT, Placement, State, is_switchable
from skillshelf.skills.plan import Plan, Target
from skillshelf.skills.profile import PLUGIN, Key, Profile
from skillshelf.skills.switches import Plugin
from skillshelf.skills.wording import count
from skillshelf.skills.workspace import Workspace

NOW = "Now"
_NAMED = 10  # how many missing skills a plan spells out


class Difference(NamedTuple):
    """A state is None on the side that does not have the skill."""

    key: Key
    first: Target | None
    second: Target | None


def capture(inventory: Inventory, name: str = NOW) -> Profile:
    return Profile(name, {key: _state(inventory, key, subject) for key, subject in _subjects(inventory).items()})


def compare(first: Profile, second: Profile) -> Sequence[Difference]:
    """What both sides have comes first."""
    pairs = _pairs(first.states, second.states)
    paired = set(pairs.values())
    found = [Difference(k, state, second.states[pairs[k]] if k in pairs else None) for k, state in first.states.items()]
    found += [Difference(key, None, state) for key, state in second.states.items() if key not in paired]
    return sorted(
        (difference for difference in found if difference.first is not difference.second),
        key=lambda d: (d.first is None, d.second is None, not d.key.is_plugin, d.key.name.casefold(), d.key),
    )


def plan_profile(inventory: Inventory, profile: Profile, here: bool = False) -> Plan:
    """The plan may be empty. Its notes tell of missing skills, and of those that are left alone."""
    subjects = _subjects(inventory)
    pairs = _pairs(profile.states, subjects)
    wanted = {found: profile.states[key] for key, found in pairs.items()}
    title = f"Switch to the profile “{profile.name}”"
    title += f" for {inventory.workspace.shorten(inventory.workspace.project)}" * here
    plan = plan_wishes(inventory, list(_wishes(inventory, subjects, wanted, here)), title=title)
    missing = [key for key in profile.states if key not in pairs]
    unknown = [key for key in subjects if key not in wanted and not _goes_with_plugin(key, wanted)]
    notes = [*_missing_notes(inventory, missing), *_unknown_notes(subjects, wanted, unknown)]
    return replace(plan, notes=(*notes, *plan.notes))


def _subjects(inventory: Inventory) -> Mapping[Key, Skill | Plugin]:
    found: dict[Key, Skill | Plugin] = {
        Key(plugin.agent, plugin.key): plugin for agent in inventory.present for plugin in plugins(inventory, agent.id)
    }
    # Of several copies from one place, the one that is there counts, or else the one parked last.
    for skill in sorted(
        inventory.skills,
        key=lambda s: (parking.unparked(inventory.disk, s.placements) != s.file, -parking.copy_number(s.file)),
    ):
        keys = (_key(inventory.workspace, p) for p in skill.placements if _has_switch(p))
        for key in {key.agent: key for key in sorted(keys)}.values():  # one for each agent, whatever its links
            found.setdefault(key, skill)
    return found


def _has_switch(placement: Placement) -> bool:
    return is_switchable(placement) and placement.state is not State.REJECTED


def _key(workspace: Workspace, placement: Placement) -> Key:
    source, root = placement.source, placement.source.root
    if source.plugin or not placement.path or not root:
        folder = ""  # a plugin's folder changes with its version
    elif source.kind in IN_PROJECT and is_within(root, workspace.project):
        folder = root[len(workspace.project) :]
    elif is_within(root, workspace.home):
        folder = root[len(workspace.home) :]
    else:
        folder = os.sep.join(root.split(os.sep)[-3:])
    place = f"{folder}/{parking.original(placement.entry)}".replace(os.sep, "/").strip("/")
    return Key(placement.agent, placement.name, PLUGIN + source.plugin if source.plugin else source.kind.value, place)


def _state(inventory: Inventory, key: Key, subject: Skill | Plugin) -> Target:
    if isinstance(subject, Plugin):
        return Target.ON if subject.on else Target.OFF
    return current_target(inventory, subject, key.agent)


def _pairs(first: Collection[Key], second: Collection[Key]) -> Mapping[Key, Key]:
    """A skill that is kept in another folder is still the same one, unless namesakes leave a doubt."""
    pairs = {key: key for key in first if key in second}
    left, right = (_by_name(key for key in side if key not in pairs) for side in (first, second))
    return pairs | {keys[0]: right[name][0] for name, keys in left.items() if len(keys) == len(right[name]) == 1}


def _by_name(keys: Iterable[Key]) -> Mapping[Key, list[Key]]:
    found = defaultdict(list)
    for key in keys:
        found[key._replace(place="")].append(key)
    return found


def _goes_with_plugin(key: Key, wanted: Mapping[Key, Target]) -> bool:
    return (plugin := key.plugin) is not None and wanted.get(plugin) is Target.OFF


def _wishes(
    inventory: Inventory, subjects: Mapping[Key, Skill | Plugin], wanted: Mapping[Key, Target], here: bool
) -> Iterator[Wish]:
    """Only for what differs. A plan keeps the rest as it is, even where a skill or plugin that returns would not."""
    differing: dict[Skill | Plugin, list[Key]] = defaultdict(list)
    staying_on = {subject for key, subject in subjects.items() if wanted.get(key) is not Target.OFF}
    for key, state in wanted.items():
        if state is not _state(inventory, key, subjects[key]) and not _goes_with_plugin(key, wanted):
            differing[subjects[key]].append(key)
    # A plugin that comes on for its skills' sake brings only those skills, where its own switch would bring all.
    brought = {k.plugin for keys in differing.values() for k in keys if wanted[k] is not Target.OFF}
    for subject, keys in differing.items():
        if isinstance(subject, Skill) and subject not in staying_on and not here:
            yield Wish(subject, Target.OFF)
        else:
            yield from (Wish(subject, wanted[key], key.agent, here) for key in keys if key not in brought)


def _missing_notes(inventory: Inventory, missing: Sequence[Key]) -> Iterator[str]:
    present = {agent.id for agent in inventory.present}
    if names := list(dict.fromkeys(key.label for key in missing if key.agent in present)):
        yield f"In the profile, but missing or not loaded here: {_some(names)}."
    if agents := sorted({key.agent for key in missing} - present):
        titles = [inventory.agents[agent].title if agent in inventory.agents else agent for agent in agents]
        yield f"The profile also has states for agents that are not on this machine: {_some(titles)}."


def _some(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(name[:100] for name in names[:_NAMED]) + rest


def _unknown_notes(
    subjects: Mapping[Key, Skill | Plugin], known: Iterable[Key], unknown: Iterable[Key]
) -> Iterator[str]:
    left = {subjects[key] for key in unknown}
    partly = left & {subjects[key] for key in known}
    whole = sum(isinstance(subject, Plugin) for subject in left)
    counts = [count(n, noun) for n, noun in ((len(left - partly) - whole, "skill"), (whole, "plugin")) if n]
    if counts:
        yield f"Not in the profile, and so left alone: {' and '.join(counts)}."
    if partly:
        yield f"Left alone in the agents for which the profile has no state: {count(len(partly), 'skill')}."
