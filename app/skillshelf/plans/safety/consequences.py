"""The one check of every plan, whether it moves, sets, edits, renames or links.

It finds what the plan breaks, what it brings alive and what else it writes. `change` applies no plan without it. The
planners end with it too, so that a page which offers a plan ahead of time shows the same warnings.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from skillshelf.analysis.calls import callers_of_name
from skillshelf.analysis.projects import in_project
from skillshelf.model.agent import Agent
from skillshelf.model.disk import Disk, is_within
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ACTIVE, ENABLED, Placement, State, best_placement
from skillshelf.model.plan import Move, Plan, Skipped
from skillshelf.model.wording import count, some
from skillshelf.plans.difference import difference
from skillshelf.plans.safety.needs import Needs

_CALLERS_SPELLED_OUT = 3
_CALLABLE = ACTIVE - {State.MANUAL_ONLY}  # the model can load it by name


def checked(inventory: Inventory, plan: Plan) -> Plan:
    """Returns the plan without the steps that need not break anything, and with a caution for each other consequence.

    A plan that was checked already comes back as it is.
    """
    if not (plan.moves or plan.edits or plan.splices or plan.links):
        return plan
    if plan.projects:
        inventory = inventory.at(plan.projects[0])  # where it was planned
    plan = _without_harmful_steps(inventory, plan)
    comparison = _Comparison(inventory, plan)
    cautions = [
        *plan.cautions,
        *_what_it_breaks(comparison),
        *_what_it_brings_alive(comparison),
        *_what_else_it_writes(inventory, plan),
    ]
    return replace(plan, cautions=tuple(dict.fromkeys(cautions)))


def why_not_renamed(inventory: Inventory, rename: Move) -> str:
    """Returns a sentence on what needs a file under its present name; empty if it may be renamed."""
    same_file = inventory.workspace.ignores_case and rename.source.lower() == rename.destination.lower()
    if same_file:
        return ""
    need = _any_need(inventory, rename.source)
    if not need:
        return ""
    return f"{os.path.basename(rename.source)} is not renamed, as {need} needs it under that name."


def _any_need(inventory: Inventory, place: str) -> str:
    """Counts a mention in a skill's text too, which is no reason to refuse a switch."""
    needs = Needs.latest(inventory)
    if need := needs.of(place):
        return need
    referrers = needs.referrers(place)
    return f"the skill {referrers[0].name}" if referrers else ""


def _without_harmful_steps(inventory: Inventory, plan: Plan) -> Plan:
    """Skips each rename, and each removal of a link, that would take away a path that is needed."""
    shorten = inventory.workspace.shorten
    skipped = list(plan.skipped)

    moves = []
    for move in plan.moves:
        if _is_rename(move) and (reason := why_not_renamed(inventory, move)):
            skipped.append(Skipped(shorten(move.source), reason))
        else:
            moves.append(move)

    links = []
    staying = set()
    for link in plan.links:
        if link.path in staying:
            continue  # it was to take the place of one that stays
        if link.removed and (need := _any_need(inventory, link.path)):
            staying.add(link.path)
            skipped.append(Skipped(shorten(link.path), f"The link stays, as {need} needs it."))
        else:
            links.append(link)

    return replace(plan, moves=tuple(moves), links=tuple(links), skipped=tuple(skipped))


def _is_rename(move: Move) -> bool:
    return os.path.dirname(move.source) == os.path.dirname(move.destination)


class _Comparison:
    """Holds each agent's best way to each skill, before and after a plan. Files are named by their paths before it."""

    def __init__(self, before: Inventory, plan: Plan) -> None:
        self.plan = plan
        self.before = before
        self.after = before.after(plan)
        # A link can be for an agent that is not on this machine yet.
        self.agents = list(before.agents.values()) if plan.links else before.present
        self.edited_files = {splice.file for splice in plan.splices}
        self.edited_files |= {move.source for move in plan.moves if _is_rename(move)}
        self._differences = {agent: difference(before, plan, agent.id) for agent in self.agents}

    def old(self, agent: Agent, file: str) -> Placement | None:
        return best_placement(self._differences[agent].old.get(file, ()))

    def new(self, agent: Agent, file: str) -> Placement | None:
        return best_placement(self._differences[agent].new.get(file, ()))

    def changed_files(self, agent: Agent) -> Iterable[str]:
        """Returns the files that the agent makes something else of afterwards, and those that are edited."""
        return dict.fromkeys([*self._differences[agent].changed_files, *sorted(self.edited_files)])

    def goes_off(self, skill: Skill) -> bool:
        """Returns whether some agent that has the skill loses it."""
        for agent in self.agents:
            if _is_enabled(self.old(agent, skill.file)) and not _is_enabled(self.new(agent, skill.file)):
                return True
        return False

    def lost_names(self, agent: Agent) -> set[str]:
        """Returns the names by which the model can load a skill before the plan, and none after it."""
        old, new, changed_files = self._differences[agent]
        lost: set[str] = set()
        for file in changed_files:
            lost |= _callable_names(old.get(file, ())) - _callable_names(new.get(file, ()))
        if not lost:
            return lost
        return lost - _callable_names(self.after.setup(agent.id).placements)  # a namesake may take its place


def _callable_names(placements: Iterable[Placement]) -> set[str]:
    return {placement.name for placement in placements if placement.state in _CALLABLE}


def _is_enabled(placement: Placement | None) -> bool:
    return placement is not None and placement.state in ENABLED


def _what_it_breaks(comparison: _Comparison) -> Iterator[str]:
    yield from _lost_paths(comparison)
    for agent in comparison.agents:
        yield from _changed_by_edits(comparison, agent)
        yield from _displaced(comparison, agent)
        yield from _broken_calls(comparison, agent)


def _lost_paths(comparison: _Comparison) -> Iterator[str]:
    """Names what needs a folder that has to move for the plan to do what was asked."""
    inventory = comparison.before
    for move in comparison.plan.moves:
        if _is_rename(move):
            continue
        needs = Needs.latest(inventory)
        referrers = needs.referrers(move.source)
        # The referrers are named together, whether they run a script or not.
        missing_it = [skill.name for skill in referrers if not comparison.goes_off(skill)]
        if need := needs.of(move.source, going_off=referrers):
            missing_it.insert(0, need)
        if missing_it:
            name = _name_at(inventory, move.source)
            yield f"The folder of {name} moves, and {some(missing_it)} will miss files in it."


def _name_at(inventory: Inventory, place: str) -> str:
    real = inventory.disk.resolve(place)
    names = (skill.name for skill in inventory.skills if is_within(skill.file, real))
    return next(names, os.path.basename(place))


def _changed_by_edits(comparison: _Comparison, agent: Agent) -> Iterator[str]:
    """Names the edited skills that the agent then knows by another name, or in another state."""
    for file in sorted(comparison.edited_files):
        old = comparison.old(agent, file)
        new = comparison.new(agent, file)
        if old is None or new is None or old.state not in ENABLED or new.state not in ENABLED:
            continue
        if (old.name, old.state) != (new.name, new.state):
            yield f"{agent.title} then has {old.name} as {new.name}, {new.state}."


def _displaced(comparison: _Comparison, agent: Agent) -> Iterator[str]:
    """Names the skills that lose their name to one that the plan makes the agent load."""
    displaced = []
    for file in comparison.changed_files(agent):
        new = comparison.new(agent, file)
        if new is None or new.state is not State.SHADOWED or file in comparison.edited_files:
            continue
        old = comparison.old(agent, file)
        if old and old.state in ACTIVE:
            displaced.append(comparison.before.workspace.shorten(old.path) or f"the built-in {old.name}")
    if displaced:
        yield f"In {agent.title} a skill of the same name then takes the place of {some(displaced)}."


def _broken_calls(comparison: _Comparison, agent: Agent) -> Iterator[str]:
    """Names the skills that stay on, and tell the model to load one that it then cannot."""
    before = comparison.before
    names_by_caller = defaultdict(list)
    for name in sorted(comparison.lost_names(agent)):
        for caller in callers_of_name(before, name, agent.id):
            afterwards = comparison.new(agent, caller.file)
            if afterwards and afterwards.state in ACTIVE:
                names_by_caller[afterwards.name].append(name)

    # Part of a plan may be for the projects with no settings of their own, and then says nothing of this one.
    where = f" {in_project(before, before)}" if before is before.everywhere else ""
    staying = sorted(names_by_caller)
    for name in staying[:_CALLERS_SPELLED_OUT]:
        called = some(names_by_caller[name])
        yield f"{name} stays on and calls {called}, which {agent.title}'s model then cannot load{where}."
    if rest := staying[_CALLERS_SPELLED_OUT:]:
        yield f"More that stay on and call what {agent.title}'s model then cannot load{where}: {some(rest)}."


def _what_it_brings_alive(here: _Comparison) -> Iterator[str]:
    """Names the skills that run more afterwards, in this project and then in each other that the plan reaches."""
    other_projects = here.plan.projects[1:]
    comparisons = [here, *(_Comparison(here.before.at(project), here.plan) for project in other_projects)]
    named: set[tuple[Agent, str]] = set()
    for comparison in comparisons:
        where = "" if comparison is here else f" {in_project(here.before, comparison.before)}"
        for agent in comparison.agents:
            names = []
            for file, name in _skills_that_run_more(comparison, agent):
                if (agent, file) not in named:
                    named.add((agent, file))
                    names.append(name)
            if names:
                verb = "sets" if len(names) == 1 else "set"
                listed = some(names, len(names))
                yield f"The hooks, commands or tools that {listed} {verb} then work in {agent.title}{where}."


def _skills_that_run_more(comparison: _Comparison, agent: Agent) -> Iterator[tuple[str, str]]:
    """Yields the file and name of each skill whose hooks, substitutions or pre-approved tools were not all in force."""
    if not agent.what_it_runs:
        return
    for file in comparison.changed_files(agent):
        new = comparison.new(agent, file)
        if new is None or new.state not in ACTIVE or not new.path:
            continue
        old = comparison.old(agent, file)
        was_active = old is not None and old.state in ACTIVE
        if was_active and file not in comparison.edited_files:
            continue
        ran = _what_runs(agent, comparison.before.disk, file) if was_active else set()
        if _what_runs(agent, comparison.after.disk, new.file) - ran:
            yield file, new.name


def _what_runs(agent: Agent, disk: Disk, file: str) -> set[str]:
    if not agent.what_it_runs:
        return set()
    try:
        runs = agent.what_it_runs(disk, file)
    except UnreadableError:
        return set()
    return {*runs.substitutions, *runs.hooks, *runs.tools, *runs.servers}


def _what_else_it_writes(inventory: Inventory, plan: Plan) -> Iterator[str]:
    """Names the files with hard links. They are written in place, so each link shows the change."""
    files = [splice.file for splice in plan.splices] + [edit.file for edit in plan.edits]
    for file in dict.fromkeys(files):
        if others := inventory.disk.other_hard_links(file):
            copies = count(others, "other copy", "other copies")
            yield f"{inventory.workspace.shorten(file)} is a hard link, so this also changes {copies} of it."
