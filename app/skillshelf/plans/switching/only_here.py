"""Plans "only in this project": off for every project, with an exception for this one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import EVERYWHERE, Scope, SkillKey
from skillshelf.model.placement import IN_PROJECT, Placement, is_switchable
from skillshelf.model.plan import Decision, Plan, Skipped, Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.switching.draft import Replaced
from skillshelf.plans.switching.requests import SwitchRequest
from skillshelf.plans.switching.rounds import with_round
from skillshelf.plans.switching.wording import subjects_in_words

Subject = Skill | Plugin
_NO_STEPS = Plan(title="Only in this project")


def plan_only_here(
    inventory: Inventory, subjects: Sequence[Subject], agent: str | None, replaced: Replaced | None = None
) -> Plan:
    """Returns one plan that leaves the subjects on in this project and off in the others. It may be empty.

    What an agent cannot have that narrowly stays as it is there, and is skipped with what the agent can do instead.
    Another project's own setting still holds, and a caution names it.
    """
    agents = [agent] if agent else [present.id for present in inventory.present]
    plan = _NO_STEPS
    for one_agent in agents:
        after = inventory.after(plan)
        found = _found_by(after, [subject.key for subject in subjects], one_agent)
        plan = plan.then(_plan_for_agent(after, found, one_agent, replaced))

    unread = [subject for subject in subjects if not _is_found_by_any(subject, agents)]
    reason = f"{inventory.agents[agent].title} does not load it." if agent else "No agent loads it."
    skipped = [Skipped(_name(subject), reason) for subject in unread]
    reaches_others = not plan.is_empty and plan.scope == EVERYWHERE
    return replace(
        plan,
        only_in=inventory.workspace.project if reaches_others else "",
        title=_title(inventory, subjects, agent),
        skipped=(*plan.skipped, *skipped),
        decisions=_net_decisions(plan.decisions),
    )


def _is_found_by_any(subject: Subject, agents: Sequence[str]) -> bool:
    return any(_is_found_by(subject, agent) for agent in agents)


def _net_decisions(decisions: Sequence[Decision]) -> tuple[Decision, ...]:
    """Returns one decision for each switch, from its first state to its last, so that undo sees none in between."""
    net: dict[tuple[str, SkillKey, Scope], Decision] = {}
    for decision in decisions:
        switch = (decision.agent, decision.key, decision.scope)
        first = net.get(switch, decision)
        net[switch] = decision._replace(before=first.before)
    return tuple(net.values())


def _title(inventory: Inventory, subjects: Sequence[Subject], agent: str | None) -> str:
    what = subjects_in_words([SwitchRequest(subject, Target.ON) for subject in subjects])
    in_agent = f" in {inventory.agents[agent].title}" if agent else ""
    return f"Switch on {what}{in_agent} for {inventory.workspace.shorten(inventory.workspace.project)} alone"


def _name(subject: Subject) -> str:
    return SwitchRequest(subject, Target.ON).name


def _found_by(inventory: Inventory, keys: Sequence[SkillKey], agent: str) -> list[Subject]:
    """Returns those of the skills and plugins with these keys that the agent has in this inventory."""
    subjects = dict.fromkeys(inventory.subject(key) for key in keys)
    return [subject for subject in subjects if subject and _is_found_by(subject, agent)]


def _is_found_by(subject: Subject, agent: str) -> bool:
    if isinstance(subject, Plugin):
        return subject.agent == agent
    return bool(_placements(subject, agent))


def _placements(skill: Skill, agent: str) -> list[Placement]:
    return [placement for placement in skill.placements if placement.agent == agent and is_switchable(placement)]


def _plan_for_agent(inventory: Inventory, subjects: Sequence[Subject], agent: str, replaced: Replaced | None) -> Plan:
    """Plans again without whatever a round skips, so that nothing goes off everywhere and stays off here."""
    skipped = []
    remaining = []
    for subject in _with_whole_plugins(inventory, subjects, agent):
        if reason := _why_not_possible(inventory, subject, agent):
            skipped.append(Skipped(_name(subject), reason))
        else:
            remaining.append(subject)

    while True:
        plan = _plan_rounds(inventory, [subject.key for subject in remaining], agent, replaced)
        failed = {one.name for one in plan.skipped}
        if not failed:
            return replace(plan, skipped=tuple(skipped))
        skipped += [_with_way_out(one, inventory.agents[agent].title) for one in plan.skipped]
        rest = [subject for subject in remaining if _name(subject) not in failed]
        if rest == remaining:  # a round knew it by another name, so there is no telling which one to leave out
            return replace(_NO_STEPS, skipped=tuple(skipped))
        remaining = rest


def _with_way_out(skipped: Skipped, agent_title: str) -> Skipped:
    reason = (
        f"{agent_title} cannot have it off for every project and on here. "
        f"You can switch it off in each project that does not need it. A simulation showed: {skipped.reason}"
    )
    return skipped._replace(reason=reason)


def _with_whole_plugins(inventory: Inventory, subjects: Sequence[Subject], agent: str) -> list[Subject]:
    """Puts a plugin in the place of its skills if it is chosen too, or if it has nothing but those that are."""
    switches = inventory.switches(agent)
    files = {subject.file for subject in subjects if isinstance(subject, Skill)}
    with_other_skills = set()
    for placement in switches.setup.placements:
        if placement.file not in files and not placement.parked:
            with_other_skills.add(placement.source.plugin)

    widened: list[Subject] = []
    for subject in subjects:
        plugin = _plugin_of(inventory, subject, agent)
        if plugin is None:
            widened.append(subject)
            continue
        has_more = plugin.name in with_other_skills or bool(switches.plugin_extras(plugin))
        widened.append(plugin if plugin in subjects or not has_more else subject)
    return list(dict.fromkeys(widened))


def _plugin_of(inventory: Inventory, subject: Subject, agent: str) -> Plugin | None:
    if isinstance(subject, Plugin):
        return subject
    return inventory.switches(agent).plugins.get(_placements(subject, agent)[0].source.plugin)


def _why_not_possible(inventory: Inventory, subject: Subject, agent: str) -> str:
    """Returns sentences on why the agent cannot be that narrow and on what it can do, or "" if it can."""
    switches = inventory.switches(agent)
    title = inventory.agents[agent].title
    if isinstance(subject, Plugin):
        if _has_project_switch(inventory, subject):
            return ""
        return f"{title} has no such switch for one project. It can have the plugin on or off in every project."

    shared = [placement for placement in _placements(subject, agent) if placement.source.kind not in IN_PROJECT]
    if all(Target.ON in switches.targets(placement, True) for placement in shared):
        return ""
    plugin = _plugin_of(inventory, subject, agent)
    if plugin and _has_project_switch(inventory, plugin):
        return f"{title} cannot do that for one skill of a plugin. It can for the whole plugin {plugin.name}."
    return f"{title} has no such switch for one project. It can have the skill on or off in every project."


def _has_project_switch(inventory: Inventory, plugin: Plugin) -> bool:
    try:
        inventory.switches(plugin.agent).plugin_edits(plugin, on=True, here=True)
    except RefusalError:
        return False
    return True


def _plan_rounds(inventory: Inventory, keys: Sequence[SkillKey], agent: str, replaced: Replaced | None) -> Plan:
    """Brings back what is parked, switches off by a setting for every project, and outvotes that in this one."""
    project = inventory.workspace.project
    unparked = with_round(_NO_STEPS, inventory, partial(_out_of_parking, keys, agent), replaced)
    off = with_round(unparked, inventory.everywhere, partial(_off_everywhere, keys, agent), next_in=project)
    off = _saying_where(off, earlier=unparked, where="in your other projects")
    on_here = with_round(off, inventory, partial(_on_here, keys, agent), replaced)
    return _saying_where(on_here, earlier=off, where="in this project")


def _saying_where(plan: Plan, earlier: Plan, where: str) -> Plan:
    """Returns the plan with the last round's sentences placed, as "goes off" and "comes on" would seem to clash."""

    def placed(sentence: str) -> str:
        if where in sentence or sentence in earlier.notes or sentence in earlier.cautions:
            return sentence
        return f"{where.capitalize()}: {sentence}"

    return replace(plan, notes=tuple(map(placed, plan.notes)), cautions=tuple(map(placed, plan.cautions)))


def _out_of_parking(keys: Sequence[SkillKey], agent: str, inventory: Inventory) -> list[SwitchRequest]:
    requests = []
    for subject in _found_by(inventory, keys, agent):
        if isinstance(subject, Skill) and all(placement.parked for placement in _placements(subject, agent)):
            requests.append(SwitchRequest(subject, Target.BACK_ON, agent))
    return requests


def _off_everywhere(keys: Sequence[SkillKey], agent: str, everywhere: Inventory) -> list[SwitchRequest]:
    """Asks for nothing about the project's own skills and plugins, which other projects do not find."""
    return [SwitchRequest(subject, Target.OFF, agent, in_place=True) for subject in _found_by(everywhere, keys, agent)]


def _on_here(keys: Sequence[SkillKey], agent: str, inventory: Inventory) -> list[SwitchRequest]:
    return [SwitchRequest(subject, Target.BACK_ON, agent, here=True) for subject in _found_by(inventory, keys, agent)]
