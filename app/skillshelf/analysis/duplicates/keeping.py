"""Which copy to keep, and which of the others can go without any agent losing the skill."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from skillshelf.analysis.duplicates.bodies import SHORTEST
from skillshelf.analysis.duplicates.copies import Copy, live
from skillshelf.analysis.duplicates.differences import has_folder
from skillshelf.analysis.duplicates.grouping import Grouping, bare_name
from skillshelf.model.catalog import Catalog
from skillshelf.model.disk import Disk, ancestors
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import RANK, Placement, SourceKind, State
from skillshelf.model.wording import some

_IN_FULL = (State.DESCRIBED, State.LOADED)
_IMPOSED = (SourceKind.MANAGED, SourceKind.SYNCED, SourceKind.BUILT_IN)


class Merit(NamedTuple):
    reason: str
    score: Callable[[Skill], Any]


class Verdicts(NamedTuple):
    """For the copies that are on, other than the kept one."""

    spare: Mapping[Skill, Skill]  # each with the copy that stands in for it
    needed: Mapping[Skill, str]  # each with the reason


def _is_from(skill: Skill, *kinds: SourceKind) -> bool:
    return any(placement.source.kind in kinds for placement in live(skill))


def _merits(copies: Mapping[Skill, Copy]) -> Sequence[Merit]:
    """The first one that tells two copies apart decides."""
    return (
        Merit("It is the only copy that is on.", lambda skill: skill.enabled),
        Merit("It is provided for you, and stays in any case.", lambda skill: _is_from(skill, *_IMPOSED)),
        Merit("Every agent reads it as it was meant.", lambda skill: not copies[skill].misread),
        Merit(
            "It works in every project.", lambda skill: any("" in found for found in copies[skill].projects.values())
        ),
        Merit(
            "It works in the most projects.", lambda skill: max(map(len, copies[skill].projects.values()), default=0)
        ),
        Merit("The other copy is only a stub.", lambda skill: copies[skill].size >= SHORTEST),
        Merit("It is the latest version.", lambda skill: copies[skill].version),
        Merit("It has the most files.", lambda skill: len(copies[skill].files)),
        Merit("Its text is the newest.", lambda skill: -copies[skill].age),
        Merit("It reaches the most agents.", lambda skill: len(copies[skill].projects)),
        Merit("It is the most visible to the model.", lambda skill: -RANK[skill.placements[0].state]),
        Merit("It has been used the most.", lambda skill: copies[skill].uses),
        Merit("Its plugin keeps it up to date.", lambda skill: _is_from(skill, SourceKind.PLUGIN)),
        Merit("Its body is the longest.", lambda skill: copies[skill].size),
        Merit("It is your own copy.", lambda skill: _is_from(skill, SourceKind.PERSONAL)),
        Merit("Its catalog entry is the shortest.", lambda skill: -len(skill.name + skill.placements[0].description)),
    )


def ranked(skills: Sequence[Skill], copies: Mapping[Skill, Copy]) -> list[Skill]:
    """The best one to keep first."""
    merits = _merits(copies)
    by_id = sorted(skills, key=lambda skill: skill.id)
    return sorted(by_id, key=lambda skill: [merit.score(skill) for merit in merits], reverse=True)


def why_best(best: Skill, runner_up: Skill, copies: Mapping[Skill, Copy]) -> str:
    deciding = (merit.reason for merit in _merits(copies) if merit.score(best) != merit.score(runner_up))
    return next(deciding, "Nothing speaks for one copy over the next.")


class Setting(NamedTuple):
    """What a view's clusters share."""

    disk: Disk
    grouping: Grouping
    copies: Mapping[Skill, Copy]
    catalog: Catalog
    titles: Mapping[str, str]  # of the agents, by id
    shorten: Callable[[str], str]


def judge(skills: Sequence[Skill], setting: Setting, chosen: bool) -> Verdicts:
    """The first skill is kept. Each later one is spare if those that stay give every agent what it gave.

    Unless the user has chosen the first, a copy that is in some way better than its stand-in stays too.
    """
    staying = _Staying(skills, setting)
    staying.add(skills[0])
    spare, needed = {}, {}
    for skill in skills[1:]:
        if not skill.enabled:
            continue
        stand_in = staying.provider(skill, skill.placements[0]) or skills[0]
        if reason := staying.why_needed(skill) or ("" if chosen else _why_better(skill, stand_in, setting)):
            needed[skill] = reason
            staying.add(skill)
        else:
            spare[skill] = stand_in
    return Verdicts(spare, needed)


def _why_better(skill: Skill, stand_in: Skill, setting: Setting) -> str:
    copy, other = setting.copies[skill], setting.copies[stand_in]
    if other.misread and not copy.misread:
        return "An agent misreads the copy that stays."
    if copy.misread or copy.size < SHORTEST <= other.size:
        return ""
    if copy.is_newer(other):
        return "It is newer than the copy that stays."
    if missing := sorted(copy.files - other.files):
        return f"The copy that stays lacks {some(missing, 3)}."
    if copy.uses > other.uses and copy.callers.keys() - other.callers.keys():
        return "It is used more than the copy that stays, which would not inherit its name or its rank."
    return ""


class _Offer(NamedTuple):
    state: State
    projects: frozenset[str]


class _Staying:
    """What the copies that stay give to each agent."""

    def __init__(self, skills: Sequence[Skill], setting: Setting) -> None:
        self._cluster = set(skills)
        self._setting = setting
        self._by_name = setting.grouping.by_name
        self._offers: dict[str, dict[_Offer, Skill]] = defaultdict(dict)
        self._names: set[tuple[str, str]] = set()
        self._folders: set[str] = set()

    def add(self, skill: Skill) -> None:
        if has_folder(skill):
            self._folders.update(ancestors(os.path.dirname(skill.file)))
        for placement in live(skill):
            self._names.add((placement.agent, placement.name))
            state = placement.state
            if state is State.SHADOWED and not self._has_outside_rival(placement):
                state = State.DESCRIBED  # once the copies ahead of it are off
            offer = _Offer(state, self._setting.copies[skill].projects[placement.agent])
            self._offers[placement.agent].setdefault(offer, skill)

    def why_needed(self, skill: Skill) -> str:
        copy = self._setting.copies[skill]
        if _is_from(skill, *_IMPOSED):
            return "It is provided for you, and cannot be moved."
        if has_folder(skill) and os.path.dirname(skill.file) in self._folders:
            return "Its folder holds a copy that stays."
        for placement in live(skill):
            title, has_name = self._setting.titles[placement.agent], (placement.agent, placement.name) in self._names
            if not self.provider(skill, placement):
                return self._lack(title, placement, copy)
            if has_name and placement.agent in copy.by_name:
                return f"It is not yours to move, and {title} cannot tell it by name from the copy that stays."
            callers = [caller.name for caller in copy.callers[placement.name] if caller not in self._cluster]
            callers += copy.named_in[placement.name]
            if callers and not has_name:
                return f"It is called by this name in {some(callers, 3)}."
        return "It can go off only with its whole plugin." if copy.stays else ""

    def _lack(self, title: str, placement: Placement, copy: Copy) -> str:
        offers = list(self._offers[placement.agent])
        if not offers:
            return f"{title} would be left without the skill."
        if serving := [offer for offer in offers if _serves(offer.state, placement.state)]:
            project = self._setting.shorten(min(copy.projects[placement.agent] - serving[0].projects))
            return f"{title} would be left without the skill in {project or 'your other projects'}."
        return f"In {title}, the other copy is {offers[0].state}."

    def provider(self, skill: Skill, placement: Placement) -> Skill | None:
        projects, offers = self._setting.copies[skill].projects[placement.agent], self._offers[placement.agent].items()
        return next((s for o, s in offers if _serves(o.state, placement.state) and projects <= o.projects), None)

    def _has_outside_rival(self, placement: Placement) -> bool:
        return any(
            (rival.agent, rival.name) == (placement.agent, placement.name)
            for skill in self._by_name.get(bare_name(placement), ())
            if skill not in self._cluster
            for rival in live(skill)
        )


def _serves(offered: State, wanted: State) -> bool:
    """A shadowed copy gives nothing here, but may in a project that lacks its rival, so it needs a stand-in too."""
    return offered in _IN_FULL or wanted in (offered, State.SHADOWED)
