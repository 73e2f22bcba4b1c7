"""Takes a profile from an inventory, compares two, and plans the way to one."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from skillshelf.model import parking
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.choices import PLUGIN_SOURCE, Profile, ProfileKey
from skillshelf.model.disk import is_within
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import IN_PROJECT, Placement, SourceKind, State, is_switchable
from skillshelf.model.plan import Plan, Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import count, some
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import SwitchRequest, current_target

NOW = "Now"


class Difference(NamedTuple):
    """A state is None on the side that does not have the skill."""

    key: ProfileKey
    first: Target | None
    second: Target | None


def capture(inventory: Inventory, name: str = NOW) -> Profile:
    """The states in every project, and those in which this one differs."""
    here = _states(inventory)
    general = _states(inventory.everywhere)
    states = {key: general.get(key, state) for key, state in here.items()}
    for key, state in here.items():
        if _goes_with_plugin(key, general):  # only this project shows how the plugin's skills stand
            states[key] = state
        elif state is not states[key] and not _goes_with_plugin(key, here):
            states[key._replace(here=True)] = state
    return Profile(name, states, _portable(inventory.workspace, inventory.workspace.project))


def compare(first: Profile, second: Profile) -> Sequence[Difference]:
    """What both sides have comes first. A profile with no project is held against the other's states in its own."""
    if not first.project or not second.project:
        first, second = _in_its_project(first), _in_its_project(second)
    pairs = _pairs(_general(first), _general(second))
    paired = set(pairs.values())
    found = [Difference(key, None, state) for key, state in _general(second).items() if key not in paired]
    for key, state in _general(first).items():
        found.append(Difference(key, state, second.states[pairs[key]] if key in pairs else None))
        one, other = key._replace(here=True), pairs.get(key, key)._replace(here=True)
        if key in pairs and (one in first.states or other in second.states):
            found.append(Difference(one, first.state(one), second.state(other)))
    # A built-in that has a namesake is left out of a new profile, but may be in one that is older than the namesake.
    taken = {(key.agent, key.name) for key in (*first.states, *second.states) if key.source != SourceKind.BUILT_IN}
    hidden = {key for key in (*first.states, *second.states) if key.source == SourceKind.BUILT_IN}
    hidden = {key for key in hidden if (key.agent, key.name) in taken and key not in pairs and key not in paired}
    return sorted(
        (d for d in found if d.first is not d.second and d.key not in hidden),
        key=lambda d: (d.first is None, d.second is None, not d.key.is_plugin, d.key.name.casefold(), d.key),
    )


def plan_profile(inventory: Inventory, profile: Profile, here: bool = False) -> Plan:
    """The plan may be empty. Its notes tell of missing skills, and of those that are left alone."""
    workspace, subjects = inventory.workspace, _subjects(inventory)
    title = f"Switch to the profile “{profile.name}”" + f" for {workspace.shorten(workspace.project)}" * here
    pairs = _pairs(_general(profile), subjects)
    wanted = {found: profile.states[key] for key, found in pairs.items()}
    contested = _contested(inventory)
    missing = [key for key in _general(profile) if key not in pairs and (key.agent, key.name) not in contested]
    unknown = [key for key in subjects if key not in wanted and not _goes_with_plugin(key, wanted)]
    notes = [*_missing_notes(inventory, missing), *_unknown_notes(subjects, wanted, unknown)]
    if here:
        plan = plan_switches(inventory, _requests(inventory, profile, local=True, here=lambda _: True), title=title)
        return replace(plan, notes=(*notes, *plan.notes))

    folders = (workspace.project, *inventory.projects().folders)
    project = next((folder for folder in folders if profile.project in ("", _portable(workspace, folder))), "")
    if not project and any(key.here for key in profile.states):
        notes.append(f"Left out: its states for the project {profile.project[:200]}, which is not known here.")
    # With no project, a state that holds here may well have been saved for this project alone.
    met = {k for k, state in wanted.items() if not profile.project and state is _state(inventory, k, subjects[k])}

    def of_all(key: ProfileKey) -> bool | None:
        return None if _is_local(key) or key in met else False

    general = _requests(inventory.everywhere, profile, local=False, here=of_all)
    plan = plan_switches(inventory.everywhere, general, title=title, next_in=project)

    def of_plugin(key: ProfileKey) -> bool | None:
        return True if key.is_plugin else None

    def of_skill(key: ProfileKey) -> bool | None:
        # A plugin's skill has no switch for one project. It differs here only if its plugin is on nowhere else.
        return None if key.is_plugin or _is_local(key) else not key.plugin

    def of_project(key: ProfileKey) -> bool | None:
        return False if _is_local(key) else None

    for folder, reach in ((project, of_plugin), (project, of_skill), (workspace.project, of_project)):
        there = inventory.at(folder or workspace.project).after(plan)
        skipped = {name for name, _ in plan.skipped}
        if folder and (requests := [w for w in _requests(there, profile, True, reach) if w.name not in skipped]):
            plan = plan.then(plan_switches(there, requests))
    if not profile.project and not plan.is_empty:
        caution = "The profile does not say which of its states were for one project, so each is set for every project."
        plan = replace(plan, cautions=(f"{caution} Apply it to this project only, if that was meant.", *plan.cautions))
    return replace(plan, notes=(*notes, *plan.notes))


def _general(profile: Profile) -> Mapping[ProfileKey, Target]:
    return {key: state for key, state in profile.states.items() if not key.here}


def _in_its_project(profile: Profile) -> Profile:
    states = _general(profile).items()
    return profile._replace(states={key: profile.states.get(key._replace(here=True), state) for key, state in states})


def _is_local(key: ProfileKey) -> bool:
    return key.source in IN_PROJECT


def _states(inventory: Inventory) -> Mapping[ProfileKey, Target]:
    return {key: _state(inventory, key, subject) for key, subject in _subjects(inventory).items()}


def _contested(inventory: Inventory) -> set[tuple[str, str]]:
    """The built-ins that have a namesake. Their state follows from that one's, and is nobody's choice."""
    placements = [p for agent in inventory.present for p in inventory.setup(agent.id).placements]
    names = {(p.agent, p.name) for p in placements if p.source.kind is not SourceKind.BUILT_IN and not p.parked}
    hidden = (p for p in placements if p.source.kind is SourceKind.BUILT_IN and p.state in (State.SHADOWED, State.OFF))
    return names.intersection((p.agent, p.name) for p in hidden)


def _subjects(inventory: Inventory) -> Mapping[ProfileKey, Skill | Plugin]:
    found: dict[ProfileKey, Skill | Plugin] = {
        ProfileKey(plugin.agent, plugin.name): plugin for plugin in inventory.plugins.values()
    }
    contested = _contested(inventory)
    # Of several copies from one place, the one that is there counts, or else the one parked last.
    for skill in sorted(
        inventory.skills,
        key=lambda s: (parking.unparked(inventory.disk, s.placements) != s.file, -parking.copy_number(s.file)),
    ):
        keys = (_key(inventory.workspace, p) for p in skill.placements if _has_switch(p))
        for key in {key.agent: key for key in sorted(keys)}.values():  # one for each agent, whatever its links
            if not skill.built_in or (key.agent, key.name) not in contested:
                found.setdefault(key, skill)
    return found


def _has_switch(placement: Placement) -> bool:
    return is_switchable(placement) and placement.state is not State.REJECTED


def _key(workspace: Workspace, placement: Placement) -> ProfileKey:
    source, root = placement.source, placement.source.root
    if source.plugin or not placement.path or not root:
        folder = ""  # a plugin's folder changes with its version
    elif source.kind in IN_PROJECT and is_within(root, workspace.project):
        folder = root[len(workspace.project) :]
    else:
        folder = _portable(workspace, root)
    place = f"{folder}/{parking.original(placement.entry)}".replace(os.sep, "/").strip("/")
    return ProfileKey(
        placement.agent, placement.name, PLUGIN_SOURCE + source.plugin if source.plugin else source.kind.value, place
    )


def _portable(workspace: Workspace, folder: str) -> str:
    parts = (
        folder[len(workspace.home) :].split(os.sep) if is_within(folder, workspace.home) else folder.split(os.sep)[-3:]
    )
    return "/".join(filter(None, parts)) or "."


def _state(inventory: Inventory, key: ProfileKey, subject: Skill | Plugin) -> Target:
    if isinstance(subject, Plugin):
        return Target.ON if subject.on else Target.OFF
    return current_target(inventory, subject, key.agent)


def _pairs(first: Collection[ProfileKey], second: Collection[ProfileKey]) -> Mapping[ProfileKey, ProfileKey]:
    """A skill that is kept in another folder is still the same one, unless namesakes leave a doubt."""
    pairs = {key: key for key in first if key in second}
    left, right = (_by_name(key for key in side if key not in pairs) for side in (first, second))
    return pairs | {keys[0]: right[name][0] for name, keys in left.items() if len(keys) == len(right[name]) == 1}


def _by_name(keys: Iterable[ProfileKey]) -> Mapping[ProfileKey, list[ProfileKey]]:
    found = defaultdict(list)
    for key in keys:
        found[key._replace(place="")].append(key)
    return found


def _goes_with_plugin(key: ProfileKey, wanted: Mapping[ProfileKey, Target]) -> bool:
    return (plugin := key.plugin) is not None and wanted.get(plugin) is Target.OFF


def _requests(
    inventory: Inventory, profile: Profile, local: bool, here: Callable[[ProfileKey], bool | None]
) -> list[SwitchRequest]:
    """Only for what differs. A plan keeps the rest as it is, even where a skill or plugin that returns would not.

    `local` takes the profile's states for its project. `here` says how far a request reaches, and None leaves it out.
    """
    subjects = _subjects(inventory)
    pairs = _pairs(_general(profile), subjects)
    wanted = {found: profile.state(key._replace(here=local)) or Target.ON for key, found in pairs.items()}
    outvoted = {subjects[found] for key, found in pairs.items() if key._replace(here=True) in profile.states}
    differing: dict[Skill | Plugin, list[ProfileKey]] = defaultdict(list)
    staying_on = {subject for key, subject in subjects.items() if wanted.get(key) is not Target.OFF}
    for key, state in wanted.items():
        if (
            here(key) is not None
            and state is not _state(inventory, key, subjects[key])
            and not _goes_with_plugin(key, wanted)
        ):
            differing[subjects[key]].append(key)
    # A plugin that comes on for its skills' sake brings only those skills, where its own switch would bring all.
    brought = {k.plugin for keys in differing.values() for k in keys if wanted[k] is not Target.OFF}
    requests = []
    for subject, keys in differing.items():
        narrow, in_place = bool(here(keys[0])), subject in outvoted
        if isinstance(subject, Skill) and subject not in staying_on and not narrow:
            requests.append(SwitchRequest(subject, Target.OFF, in_place=in_place))
        else:
            requests += (
                SwitchRequest(subject, wanted[key], key.agent, narrow, in_place) for key in keys if key not in brought
            )
    return requests


def _missing_notes(inventory: Inventory, missing: Sequence[ProfileKey]) -> Iterator[str]:
    present = {agent.id for agent in inventory.present}
    if names := list(dict.fromkeys(key.label for key in missing if key.agent in present)):
        yield f"In the profile, but missing or not loaded here: {some(names)}."
    if agents := sorted({key.agent for key in missing} - present):
        titles = [inventory.agents[agent].title if agent in inventory.agents else agent for agent in agents]
        yield f"The profile also has states for agents that are not on this machine: {some(titles)}."


def _unknown_notes(
    subjects: Mapping[ProfileKey, Skill | Plugin], known: Iterable[ProfileKey], unknown: Iterable[ProfileKey]
) -> Iterator[str]:
    left = {subjects[key] for key in unknown}
    partly = left & {subjects[key] for key in known}
    whole = sum(isinstance(subject, Plugin) for subject in left)
    counts = [count(n, noun) for n, noun in ((len(left - partly) - whole, "skill"), (whole, "plugin")) if n]
    if counts:
        yield f"Not in the profile, and so left alone: {' and '.join(counts)}."
    if partly:
        yield f"Left alone in the agents for which the profile has no state: {count(len(partly), 'skill')}."
