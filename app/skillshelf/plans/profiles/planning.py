"""The plan that gives every skill and plugin the state that a profile has for it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import replace
from enum import Enum, auto

from skillshelf.model.choices import Profile, ProfileKey
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import IN_PROJECT
from skillshelf.model.plan import Plan, Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import count, some
from skillshelf.plans.profiles.states import (
    States,
    Subjects,
    contested_built_ins,
    general_states,
    is_in_plugin_that_is_off,
    pair_keys,
    portable_path,
    state_of,
    subjects_of,
)
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import SwitchRequest
from skillshelf.plans.switching.rounds import with_round

_NO_PROJECT_CAUTION = (
    "The profile does not say which of its states were for one project, so each is set for every project. "
    "Apply it to this project only, if that was meant."
)


class _Reach(Enum):
    """How far one round of planning switches a skill or plugin."""

    NOT_AT_ALL = auto()
    THIS_PROJECT = auto()
    EVERYWHERE = auto()


def plan_profile(inventory: Inventory, profile: Profile, here: bool = False) -> Plan:
    """Returns the plan, which may be empty. Its notes tell of missing skills, and of those that are left alone.

    With `here`, the states that the profile has in its project are set for this project only.
    """
    workspace = inventory.workspace
    subjects = subjects_of(inventory)
    pairs = pair_keys(general_states(profile), subjects)
    wanted = {own_key: profile.states[key] for key, own_key in pairs.items()}
    notes = [*_missing_notes(inventory, profile, pairs), *_left_alone_notes(subjects, wanted)]
    title = f"Switch to the profile “{profile.name}”"
    if here:
        title += f" for {workspace.shorten(workspace.project)}"
        requests = _requests(inventory, profile, lambda _: _Reach.THIS_PROJECT, project_states=True)
        plan = plan_switches(inventory, requests, title=title)
        return replace(plan, notes=(*notes, *plan.notes))

    project = _project_of(inventory, profile)
    if not project and any(key.here for key in profile.states):
        notes.append(f"Left out: its states for the project {profile.project[:200]}, which is not known here.")
    already_met = set()
    if not profile.project:
        # A state that holds here may well have been saved for this project alone, so it is not spread to the others.
        already_met = {key for key, state in wanted.items() if state is state_of(inventory, key, subjects[key])}
    plan = _plan_in_rounds(inventory, profile, project, already_met, title)
    if not profile.project and not plan.is_empty:
        plan = replace(plan, cautions=(_NO_PROJECT_CAUTION, *plan.cautions))
    return replace(plan, notes=(*notes, *plan.notes))


def _plan_in_rounds(
    inventory: Inventory, profile: Profile, project: str, already_met: Set[ProfileKey], title: str
) -> Plan:
    """Plans the states for all projects, then the exceptions of the profile's project, then this project's own skills.

    Each round is planned on the result of the last.
    """

    def general_reach(key: ProfileKey) -> _Reach:
        return _Reach.NOT_AT_ALL if _lies_in_project(key) or key in already_met else _Reach.EVERYWHERE

    requests = _requests(inventory.everywhere, profile, general_reach, project_states=False)
    plan = plan_switches(inventory.everywhere, requests, title=title, next_in=project)
    if project:
        plan = _with_round(plan, inventory.at(project), profile, _plugins_reach)
        plan = _with_round(plan, inventory.at(project), profile, _shared_skills_reach)
    return _with_round(plan, inventory, profile, _project_skills_reach)


def _project_of(inventory: Inventory, profile: Profile) -> str:
    """Returns the folder of the profile's project: this one if it names none, and an empty text if it is unknown."""
    workspace = inventory.workspace
    if not profile.project:
        return workspace.project
    for folder in (workspace.project, *inventory.projects().folders):
        if portable_path(workspace, folder) == profile.project:
            return folder
    return ""


def _lies_in_project(key: ProfileKey) -> bool:
    return key.source in IN_PROJECT


def _plugins_reach(key: ProfileKey) -> _Reach:
    return _Reach.THIS_PROJECT if key.is_plugin else _Reach.NOT_AT_ALL


def _shared_skills_reach(key: ProfileKey) -> _Reach:
    if key.is_plugin or _lies_in_project(key):
        return _Reach.NOT_AT_ALL
    # A plugin's skill has no switch for one project. It differs here only if its plugin is on nowhere else.
    return _Reach.EVERYWHERE if key.plugin else _Reach.THIS_PROJECT


def _project_skills_reach(key: ProfileKey) -> _Reach:
    return _Reach.EVERYWHERE if _lies_in_project(key) else _Reach.NOT_AT_ALL


def _with_round(plan: Plan, inventory: Inventory, profile: Profile, reach: Callable[[ProfileKey], _Reach]) -> Plan:
    """Returns the plan, followed by steps to the states of the profile's project. What it has skipped stays so."""
    return with_round(plan, inventory, lambda after: _requests(after, profile, reach, project_states=True))


def _requests(
    inventory: Inventory, profile: Profile, reach: Callable[[ProfileKey], _Reach], project_states: bool
) -> list[SwitchRequest]:
    """Returns requests for what differs from the profile's general states, or from those in its project.

    The rest needs none: a plan keeps it as it is, even where a skill or plugin that returns would not.
    """
    subjects = subjects_of(inventory)
    pairs = pair_keys(general_states(profile), subjects)
    wanted = _wanted_states(profile, pairs, project_states)
    # These are switched by a setting, which the profile's project can outvote.
    with_exception = {subjects[own_key] for key, own_key in pairs.items() if key._replace(here=True) in profile.states}

    in_reach = [key for key in wanted if reach(key) is not _Reach.NOT_AT_ALL]
    differing = _differing(inventory, subjects, wanted, in_reach)
    on_in_some_agent = {subject for key, subject in subjects.items() if wanted.get(key) is not Target.OFF}
    brought_by_skills = _plugins_brought_by_skills(differing, wanted)

    requests = []
    for subject, keys in differing.items():
        here = reach(keys[0]) is _Reach.THIS_PROJECT
        in_place = subject in with_exception
        goes_off_in_every_agent = isinstance(subject, Skill) and subject not in on_in_some_agent
        if goes_off_in_every_agent and not here:
            requests.append(SwitchRequest(subject, Target.OFF, in_place=in_place))
            continue
        for key in keys:
            if key not in brought_by_skills:
                requests.append(SwitchRequest(subject, wanted[key], agent=key.agent, here=here, in_place=in_place))
    return requests


def _wanted_states(profile: Profile, pairs: Mapping[ProfileKey, ProfileKey], project_states: bool) -> States:
    """Returns the profile's states, under this machine's keys."""
    wanted = {}
    for key, own_key in pairs.items():
        wanted[own_key] = profile.state(key._replace(here=project_states)) or Target.ON
    return wanted


def _plugins_brought_by_skills(
    differing: Mapping[Skill | Plugin, list[ProfileKey]], wanted: States
) -> set[ProfileKey | None]:
    """Returns the plugins that come on for their skills' sake. Their own switch would bring all of their skills."""
    plugins: set[ProfileKey | None] = set()
    for keys in differing.values():
        plugins.update(key.plugin for key in keys if wanted[key] is not Target.OFF)
    return plugins


def _differing(
    inventory: Inventory, subjects: Subjects, wanted: States, keys: list[ProfileKey]
) -> Mapping[Skill | Plugin, list[ProfileKey]]:
    """Returns those of the keys whose state is not the wanted one, grouped by their skill or plugin."""
    differing = defaultdict(list)
    for key in keys:
        if is_in_plugin_that_is_off(key, wanted):
            continue
        if wanted[key] is not state_of(inventory, key, subjects[key]):
            differing[subjects[key]].append(key)
    return differing


def _missing_notes(inventory: Inventory, profile: Profile, pairs: Mapping[ProfileKey, ProfileKey]) -> Iterator[str]:
    """Yields sentences on what the profile has and this machine lacks."""
    contested = contested_built_ins(inventory)
    unpaired = [key for key in general_states(profile) if key not in pairs]
    missing = [key for key in unpaired if (key.agent, key.name) not in contested]
    present = {agent.id for agent in inventory.present}
    labels = [key.label for key in missing if key.agent in present]
    if labels:
        yield f"In the profile, but missing or not loaded here: {some(labels)}."
    absent = sorted({key.agent for key in missing} - present)
    if absent:
        known_titles = {agent.id: agent.title for agent in inventory.agents.values()}
        titles = [known_titles.get(agent, agent) for agent in absent]
        yield f"The profile also has states for agents that are not on this machine: {some(titles)}."


def _left_alone_notes(subjects: Subjects, wanted: States) -> Iterator[str]:
    """Yields sentences on what this machine has and the profile lacks."""
    left_alone = set()
    for key, subject in subjects.items():
        if key not in wanted and not is_in_plugin_that_is_off(key, wanted):
            left_alone.add(subject)
    in_some_agents = left_alone & {subjects[key] for key in wanted}
    plugin_count = sum(isinstance(subject, Plugin) for subject in left_alone)
    skill_count = len(left_alone - in_some_agents) - plugin_count
    counts = []
    if skill_count:
        counts.append(count(skill_count, "skill"))
    if plugin_count:
        counts.append(count(plugin_count, "plugin"))
    if counts:
        yield f"Not in the profile, and so left alone: {' and '.join(counts)}."
    if in_some_agents:
        yield f"Left alone in the agents for which the profile has no state: {count(len(in_some_agents), 'skill')}."
