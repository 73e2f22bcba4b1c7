"""The chosen switches as the user reads them: what each frees, and what is given up."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skillshelf.model.inventory import Skill
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import count
from skillshelf.plans.fit.candidates import ORDER, Ladder, Rung, Tier
from skillshelf.plans.switching.requests import Wish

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
    wishes: tuple[Wish, ...] = ()
    skill: Skill | None = None
    uses: int = 0


class Group(NamedTuple):
    tier: Tier
    steps: Sequence[Step]

    @property
    def frees(self) -> int:
        return sum(step.frees for step in self.steps)

    @property
    def gives_up(self) -> str:
        """Empty unless it is the same for every step."""
        losses = {step.gives_up for step in self.steps}
        return losses.pop() if len(losses) == 1 else ""


def grouped(steps: Iterable[Step]) -> list[Group]:
    by_tier = defaultdict(list)
    for step in steps:
        by_tier[step.tier].append(step)
    return [Group(tier, by_tier[tier]) for tier in Tier if tier in by_tier]


def steps_for(ladder: Ladder, chosen: Sequence[Rung]) -> list[Step]:
    leaving = {file for rung in chosen if rung.target is not Target.NAME_ONLY for file in rung.files}
    rungs = [_no_copy(ladder, rung) if rung.kept and rung.kept.file in leaving else rung for rung in chosen]
    off = {rung.subject for rung in rungs if rung.target is Target.OFF}
    off |= {heir for skill in off if isinstance(skill, Skill) for heir in ladder.heirs(skill)}
    # A plugin goes off with its last skill, so that is one step.
    emptied = [plugin for plugin, members in ladder.members.items() if off.issuperset(members)]
    merged = {skill for plugin in emptied for skill in ladder.members[plugin]}
    rungs = [rung for rung in rungs if rung.subject not in merged] + [ladder.whole_plugin(p) for p in emptied]
    steps = (_step(ladder, rung) for rung in rungs if rung.files)
    return sorted(steps, key=lambda step: (ORDER[step.tier], -step.uses, -step.frees, step.name))


def _no_copy(ladder: Ladder, rung: Rung) -> Rung:
    """Its stand-in leaves the catalog too, so it goes as any other skill would."""
    assert isinstance(rung.subject, Skill)
    return list(ladder.own_rungs(rung.subject))[-1]


def _step(ladder: Ladder, rung: Rung) -> Step:
    subject, view, frees = rung.subject, ladder.view, ladder.frees(rung)
    wish = Wish(subject, rung.target, view.agent.id)
    if isinstance(subject, Plugin):
        extras = view.inventory.switches(view.agent.id).plugin_extras(subject)
        loss = ", ".join([f"Its {count(len(set(ladder.members[subject])), 'skill')}", *extras]) + "."
        return Step(
            subject.id, rung.tier, subject.name, rung.target, frees, loss, (wish,), uses=ladder.plugin_uses(subject)
        )
    heirs = ladder.heirs(subject) if rung.target is Target.OFF else ()
    loss = _LOSSES[rung.target]
    if rung.kept:
        kept = view.catalog.by_file[rung.kept.file].placement
        stays = f"{kept.name} ({kept.source.label})"
        differs = f"Its text or files differ from those of {stays}, which stays. You give up the difference."
        loss = f"Only this name: {stays} is the same, and stays." if rung.tier is Tier.COPY else differs
    if heirs:
        loss += f" With it go {count(len(heirs), 'shadowed namesake')}, which would take its line."
    wishes = (wish, *(wish._replace(subject=heir) for heir in heirs))
    name = view.catalog.by_file[subject.file].placement.name
    return Step(subject.id, rung.tier, name, rung.target, frees, loss, wishes, subject, ladder.uses[subject])
