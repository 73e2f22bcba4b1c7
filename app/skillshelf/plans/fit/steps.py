"""The chosen switches as the user reads them: what each frees, and what is given up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skillshelf.model.inventory import Skill
from skillshelf.model.keys import short_id
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import count, some
from skillshelf.plans.fit.candidates import ORDER, Candidate, Candidates, Tier
from skillshelf.plans.switching.requests import SwitchRequest

_DECISIONS = 5
_LOSSES = {
    Target.NAME_ONLY: "The model sees its name and no description, in every window.",
    Target.MANUAL_ONLY: "The model no longer sees it. You can still type its name.",
    Target.OFF: "It cannot be chosen or typed.",
}


class Step(NamedTuple):
    id: str
    tier: Tier
    name: str
    target: Target
    frees: int  # of the room that the pins compete for, in the window's unit
    gives_up: str
    requests: tuple[SwitchRequest, ...] = ()
    skill: Skill | None = None
    uses: int = 0
    pack: str = ""


class StepGroup(NamedTuple):
    """One decision: all that the plan does to one pack, or to the small ones together."""

    packs: Sequence[str]  # none for what the pins need first
    steps: Sequence[Step]

    @property
    def ids(self) -> list[str]:
        return [short_id(pack) for pack in self.packs or [""]]

    @property
    def title(self) -> str:
        return count(len(self.packs), "smaller pack") if self.packs[1:] else "".join(self.packs) or Tier.NEEDED.value

    @property
    def summary(self) -> str:
        if not self.packs:
            return some((step.name for step in self.steps), 3)
        kinds = Counter((*_kind(step), step.target) for step in self.steps)
        return ", ".join(
            f"{count(number, one, many)} set to {target}" for (one, many, target), number in kinds.most_common()
        )

    @property
    def frees(self) -> int:
        return sum(step.frees for step in self.steps)

    @property
    def gives_up(self) -> str:
        """Empty unless it is the same for every step."""
        losses = {step.gives_up for step in self.steps}
        return losses.pop() if len(losses) == 1 else ""


def _kind(step: Step) -> tuple[str, str]:
    """What the step is about, for one and for several."""
    if step.tier in (Tier.COPY, Tier.NEAR_COPY):
        word = "spare" if step.tier is Tier.COPY else "near"
        return f"{word} copy", f"{word} copies"
    noun = "whole plugin" if step.skill is None else "built-in" if step.skill.built_in else "skill"
    use = "in use" if step.uses else "with no use seen"
    return f"{noun} {use}", f"{noun}s {use}"


def step_groups(steps: Iterable[Step]) -> list[StepGroup]:
    by_pack = defaultdict(list)
    for step in steps:
        by_pack[step.pack].append(step)
    groups = [StepGroup([pack] if pack else [], steps) for pack, steps in by_pack.items()]
    groups.sort(key=lambda group: (bool(group.packs), -group.frees, group.packs))
    if len(groups) > _DECISIONS:
        small = groups[_DECISIONS - 1 :]
        groups[_DECISIONS - 1 :] = [StepGroup([g.title for g in small], [step for g in small for step in g.steps])]
    return groups


def steps_for(candidates: Candidates, chosen: Sequence[Candidate]) -> list[Step]:
    leaving = {file for option in chosen if option.target is not Target.NAME_ONLY for file in option.files}
    options = [
        _no_copy(candidates, option) if option.kept and option.kept.file in leaving else option for option in chosen
    ]
    off = {option.subject for option in options if option.target is Target.OFF}
    off |= {replacement for skill in off if isinstance(skill, Skill) for replacement in candidates.replacements(skill)}
    # A plugin goes off with its last skill, so that is one step.
    emptied = [plugin for plugin, members in candidates.members.items() if off.issuperset(members)]
    merged = {skill for plugin in emptied for skill in candidates.members[plugin]}
    options = [option for option in options if option.subject not in merged] + [
        candidates.whole_plugin(p) for p in emptied
    ]
    steps = (
        _step(candidates, option)._replace(pack=candidates.pack(option.subject)) for option in options if option.files
    )
    return sorted(steps, key=lambda step: (ORDER[step.tier], -step.uses, -step.frees, step.name))


def _no_copy(candidates: Candidates, option: Candidate) -> Candidate:
    """Its stand-in leaves the catalog too, so it goes as any other skill would."""
    assert isinstance(option.subject, Skill)
    return list(candidates.for_skill(option.subject))[-1]


def _step(candidates: Candidates, option: Candidate) -> Step:
    subject, view, frees = option.subject, candidates.view, candidates.frees(option)
    request = SwitchRequest(subject, option.target, view.agent.id)
    if isinstance(subject, Plugin):
        extras = view.inventory.switches(view.agent.id).plugin_extras(subject)
        loss = ", ".join([f"Its {count(len(set(candidates.members[subject])), 'skill')}", *extras]) + "."
        return Step(
            subject.id,
            option.tier,
            subject.name,
            option.target,
            frees,
            loss,
            (request,),
            uses=candidates.plugin_uses(subject),
        )
    replacements = candidates.replacements(subject) if option.target is Target.OFF else ()
    loss = _LOSSES[option.target]
    if option.kept:
        kept = view.catalog.by_file[option.kept.file].placement
        stays = f"{kept.name} ({kept.source.label})"
        differs = f"Its text or files differ from those of {stays}, which stays. You give up the difference."
        loss = f"Only this name: {stays} is the same, and stays." if option.tier is Tier.COPY else differs
    if replacements:
        loss += f" With it go {count(len(replacements), 'shadowed namesake')}, which would take its line."
    requests = (request, *(request._replace(subject=replacement) for replacement in replacements))
    name = view.catalog.by_file[subject.file].placement.name
    return Step(subject.id, option.tier, name, option.target, frees, loss, requests, subject, candidates.uses[subject])
