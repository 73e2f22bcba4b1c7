"""Which copy to keep, and which of the others can go without any agent losing the skill."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.duplicates.bodies import Text
from skillshelf.analysis.duplicates.differences import has_folder
from skillshelf.analysis.duplicates.grouping import bare_name
from skillshelf.skills.disk import ancestors
from skillshelf.skills.inventory import Skill
from skillshelf.skills.placement import ENABLED, IN_PROJECT, RANK, Placement, SourceKind, State

_IN_FULL = (State.DESCRIBED, State.LOADED)
_MOVABLE = (SourceKind.PERSONAL, SourceKind.PLUGIN)
_IMPOSED = (SourceKind.MANAGED, SourceKind.SYNCED, SourceKind.BUILT_IN)


class Merit(NamedTuple):
    reason: str
    score: Callable[[Skill], float]


class Verdicts(NamedTuple):
    """For the copies that are on, other than the kept one."""

    spare: Mapping[Skill, Skill]  # each with the copy that stands in for it
    needed: Mapping[Skill, str]  # each with the reason


def _live(skill: Skill) -> list[Placement]:
    return [placement for placement in skill.placements if placement.state in ENABLED]


def _is_from(skill: Skill, *kinds: SourceKind) -> bool:
    return any(placement.source.kind in kinds for placement in _live(skill))


def _merits(texts: Mapping[Skill, Text]) -> Sequence[Merit]:
    """The first one that tells two copies apart decides."""
    return (
        Merit("It is the only copy that is on.", lambda skill: skill.enabled),
        Merit("It is provided for you, and stays in any case.", lambda skill: _is_from(skill, *_IMPOSED)),
        Merit("It works in every project.", lambda skill: any(p.source.kind not in IN_PROJECT for p in _live(skill))),
        Merit("It reaches the most agents.", lambda skill: len({p.agent for p in _live(skill)})),
        Merit("It is the most visible to the model.", lambda skill: -RANK[skill.placements[0].state]),
        Merit("It has been used the most.", lambda skill: max(p.uses for p in skill.placements)),
        Merit("Its body is the longest.", lambda skill: texts[skill].sketch.size),
        Merit("Its plugin keeps it up to date.", lambda skill: _is_from(skill, SourceKind.PLUGIN)),
        Merit("It is your own copy.", lambda skill: _is_from(skill, SourceKind.PERSONAL)),
        Merit("Its catalog entry is the shortest.", lambda skill: -len(skill.name + skill.placements[0].description)),
    )


def ranked(skills: Sequence[Skill], texts: Mapping[Skill, Text]) -> list[Skill]:
    """The best one to keep first."""
    merits = _merits(texts)
    return sorted(skills, key=lambda skill: ([-merit.score(skill) for merit in merits], skill.id))


def why_best(best: Skill, runner_up: Skill, texts: Mapping[Skill, Text]) -> str:
    deciding = (merit.reason for merit in _merits(texts) if merit.score(best) != merit.score(runner_up))
    return next(deciding, "Nothing speaks for one copy over the next.")


def judge(skills: Sequence[Skill], by_name: Mapping[str, Sequence[Skill]], titles: Mapping[str, str]) -> Verdicts:
    """The first skill is kept. Each later one is spare if those that stay give every agent what it gave."""
    staying = _Staying(skills, by_name, titles)
    staying.add(skills[0])
    spare, needed = {}, {}
    for skill in skills[1:]:
        if not skill.enabled:
            continue
        if reason := staying.why_needed(skill):
            needed[skill] = reason
            staying.add(skill)
        else:
            spare[skill] = staying.provider(skill.placements[0]) or skills[0]
    return Verdicts(spare, needed)


class _Offer(NamedTuple):
    state: State
    everywhere: bool


class _Staying:
    """What the copies that stay give to each agent."""

    def __init__(
        self, skills: Sequence[Skill], by_name: Mapping[str, Sequence[Skill]], titles: Mapping[str, str]
    ) -> None:
        self._cluster = set(skills)
        self._by_name = by_name
        self._titles = titles
        self._offers: dict[str, dict[_Offer, Skill]] = defaultdict(dict)
        self._names: set[tuple[str, str]] = set()
        self._folders: set[str] = set()

    def add(self, skill: Skill) -> None:
        if has_folder(skill):
            self._folders.update(ancestors(os.path.dirname(skill.file)))
        for placement in _live(skill):
            self._names.add((placement.agent, placement.name))
            state = placement.state
            if state is State.SHADOWED and not self._has_outside_rival(placement):
                state = State.DESCRIBED  # once the copies ahead of it are off
            offer = _Offer(state, placement.source.kind not in IN_PROJECT)
            self._offers[placement.agent].setdefault(offer, skill)

    def why_needed(self, skill: Skill) -> str:
        if _is_from(skill, *_IMPOSED):
            return "It is provided for you, and cannot be moved."
        if has_folder(skill) and os.path.dirname(skill.file) in self._folders:
            return "Its folder holds a copy that stays."
        for placement in _live(skill):
            title = self._titles[placement.agent]
            if not self.provider(placement):
                offers = list(self._offers[placement.agent])
                if not offers:
                    return f"{title} would be left without the skill."
                if any(_serves(offer.state, placement.state) for offer in offers):
                    return f"{title} would be left without the skill in your other projects."
                return f"In {title}, the other copy is {offers[0].state}."
            # Such a copy goes off by a setting that names it, which would hit its namesake too.
            if placement.source.kind not in _MOVABLE and (placement.agent, placement.name) in self._names:
                return f"It is not yours to move, and {title} cannot tell it by name from the copy that stays."
        return ""

    def provider(self, placement: Placement) -> Skill | None:
        local = placement.source.kind in IN_PROJECT
        offers = self._offers[placement.agent].items()
        return next((s for o, s in offers if _serves(o.state, placement.state) and (o.everywhere or local)), None)

    def _has_outside_rival(self, placement: Placement) -> bool:
        return any(
            (rival.agent, rival.name) == (placement.agent, placement.name)
            for skill in self._by_name.get(bare_name(placement), ())
            if skill not in self._cluster
            for rival in _live(skill)
        )


def _serves(offered: State, wanted: State) -> bool:
    """A shadowed copy gives nothing here, but may in a project that lacks its rival, so it needs a stand-in too."""
    return offered in _IN_FULL or wanted in (offered, State.SHADOWED)
