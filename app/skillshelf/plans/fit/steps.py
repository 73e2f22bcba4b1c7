"""The planner's switches as the user reads them: what each frees, and what is given up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skillshelf.analysis.advice import pack_name
from skillshelf.model.inventory import Skill
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import count, some
from skillshelf.plans.fit.candidates import ORDER, Candidate, Candidates, Tier
from skillshelf.plans.switching.requests import SwitchRequest

_GROUPS_SHOWN = 5
_LOSSES = {
    Target.NAME_ONLY: "The model sees its name and no description, in every window.",
    Target.MANUAL_ONLY: "The model no longer sees it. You can still type its name.",
    Target.OFF: "It cannot be chosen or typed.",
}


class FitStep(NamedTuple):
    """One switch or setting that the planner has chosen."""

    id: str  # of its skill or plugin
    tier: Tier
    name: str
    target: Target
    gives_up: str
    frees: int = 0  # of the room that the goal competes for, in the window's unit
    requests: tuple[SwitchRequest, ...] = ()
    skill: Skill | None = None
    uses: int = 0
    pack: str = ""
    skill_count: int = 1  # more for a whole plugin


class StepGroup(NamedTuple):
    """All that a plan does to one pack, or to the small ones together."""

    packs: Sequence[str]  # none for what the goal needs first
    steps: Sequence[FitStep]

    @property
    def title(self) -> str:
        if not self.packs:
            return Tier.NEEDED.value
        if len(self.packs) == 1:
            return self.packs[0]
        return count(len(self.packs), "smaller pack")

    @property
    def summary(self) -> str:
        """Returns counts such as "40 skills with no use seen set to name only"."""
        if not self.packs:
            return some([step.name for step in self.steps], 3)
        kinds = Counter((_nouns(step), step.target) for step in self.steps)
        parts = [f"{count(number, *nouns)} set to {target}" for (nouns, target), number in kinds.most_common()]
        return ", ".join(parts)

    @property
    def frees(self) -> int:
        return sum(step.frees for step in self.steps)


def _nouns(step: FitStep) -> tuple[str, str]:
    """Returns what the step is about, for one and for several."""
    if step.tier is Tier.COPY:
        return "spare copy", "spare copies"
    if step.tier is Tier.NEAR_COPY:
        return "near copy", "near copies"
    if step.skill is None:
        noun = "whole plugin"
    elif step.skill.built_in:
        noun = "built-in"
    else:
        noun = "skill"
    use = "in use" if step.uses else "with no use seen"
    return f"{noun} {use}", f"{noun}s {use}"


def step_groups(steps: Iterable[FitStep]) -> list[StepGroup]:
    """Returns the steps by pack: first what the goal needs, then the packs that free the most, then all the rest."""
    by_pack = defaultdict(list)
    for step in steps:
        by_pack[step.pack].append(step)
    groups = [StepGroup([pack] if pack else [], members) for pack, members in by_pack.items()]
    groups.sort(key=lambda group: (bool(group.packs), -group.frees, group.packs))
    if len(groups) <= _GROUPS_SHOWN:
        return groups

    big = groups[: _GROUPS_SHOWN - 1]
    small = groups[_GROUPS_SHOWN - 1 :]
    rest = StepGroup([group.title for group in small], [step for group in small for step in group.steps])
    return [*big, rest]


def steps_for(candidates: Candidates, chosen: Sequence[Candidate]) -> list[FitStep]:
    """Returns a step for each chosen candidate, the mildest first."""
    chosen = _with_plugins_whole(candidates, _without_orphaned_copies(candidates, chosen))
    steps = []
    for candidate in chosen:
        if not candidate.files:
            continue
        if isinstance(candidate.subject, Plugin):
            steps.append(_plugin_step(candidates, candidate, candidate.subject))
        else:
            steps.append(_skill_step(candidates, candidate, candidate.subject))
    return sorted(steps, key=lambda step: (ORDER[step.tier], -step.uses, -step.frees, step.name))


def _without_orphaned_copies(candidates: Candidates, chosen: Sequence[Candidate]) -> list[Candidate]:
    """Lets a copy whose stand-in leaves the catalog too go as any other skill would, and not as a spare one."""
    leaving: set[str] = set()
    for candidate in chosen:
        if candidate.target is not Target.NAME_ONLY:
            leaving.update(candidate.files)

    mended = []
    for candidate in chosen:
        is_orphaned = candidate.kept is not None and candidate.kept.file in leaving
        if is_orphaned and isinstance(candidate.subject, Skill):
            *_, way_out = candidates.for_skill(candidate.subject)
            mended.append(way_out)
        else:
            mended.append(candidate)
    return mended


def _with_plugins_whole(candidates: Candidates, chosen: Sequence[Candidate]) -> list[Candidate]:
    """Merges the steps that switch off all the skills of a plugin, which then goes off with them."""
    going: set[Skill] = set()
    for candidate in chosen:
        if candidate.target is Target.OFF and isinstance(candidate.subject, Skill):
            going.update([candidate.subject, *candidates.shadowed_by(candidate.subject)])

    emptied = [plugin for plugin, members in candidates.members.items() if going.issuperset(members)]
    merged = {skill for plugin in emptied for skill in candidates.members[plugin]}
    others = [candidate for candidate in chosen if candidate.subject not in merged]
    return others + [candidates.whole_plugin(plugin) for plugin in emptied]


def _plugin_step(candidates: Candidates, candidate: Candidate, plugin: Plugin) -> FitStep:
    view = candidates.view
    skills = candidates.members[plugin]
    extras = view.inventory.switches(view.agent.id).plugin_extras(plugin)
    return FitStep(
        id=plugin.id,
        tier=candidate.tier,
        name=plugin.name,
        target=Target.OFF,
        gives_up=", ".join([f"Its {count(len(skills), 'skill')}", *extras]) + ".",
        frees=candidates.frees(candidate),
        requests=(SwitchRequest(plugin, Target.OFF, view.agent.id, candidates.here),),
        uses=candidates.uses(plugin),
        pack=plugin.name,
        skill_count=len(skills),
    )


def _skill_step(candidates: Candidates, candidate: Candidate, skill: Skill) -> FitStep:
    view = candidates.view
    namesakes = candidates.shadowed_by(skill) if candidate.target is Target.OFF else ()
    gives_up = _loss_of(candidates, candidate)
    if namesakes:
        gives_up += f" With it go {count(len(namesakes), 'shadowed namesake')}, which would take its line."
    requests = [SwitchRequest(one, candidate.target, view.agent.id, candidates.here) for one in (skill, *namesakes)]
    return FitStep(
        id=skill.id,
        tier=candidate.tier,
        name=view.catalog.by_file[skill.file].placement.name,
        target=candidate.target,
        gives_up=gives_up,
        frees=candidates.frees(candidate),
        requests=tuple(requests),
        skill=skill,
        uses=candidates.uses(skill),
        pack=pack_name(view, skill),
    )


def _loss_of(candidates: Candidates, candidate: Candidate) -> str:
    if candidate.kept is None:
        return _LOSSES[candidate.target]
    kept = candidates.view.catalog.by_file[candidate.kept.file].placement
    stays = f"{kept.name} ({kept.source.label})"
    if candidate.tier is Tier.COPY:
        return f"Only this name: {stays} is the same, and stays."
    return f"Its text or files differ from those of {stays}, which stays. You give up the difference."
