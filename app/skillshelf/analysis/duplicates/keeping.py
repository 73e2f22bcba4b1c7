"""Decides which copy to keep, and which of the others can go without any agent losing the skill."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from skillshelf.analysis.duplicates.bodies import SHORTEST
from skillshelf.analysis.duplicates.copies import OTHER_PROJECTS, Copy, enabled_placements
from skillshelf.analysis.duplicates.grouping import Grouping, bare_name
from skillshelf.disk.walk import is_skill_file
from skillshelf.model.catalog import Catalog
from skillshelf.model.disk import Disk, ancestors
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import Placement, SourceKind, State, rank_of
from skillshelf.model.wording import some

_FULLY_AVAILABLE = (State.DESCRIBED, State.LOADED)
_PROVIDED = (SourceKind.MANAGED, SourceKind.SYNCED, SourceKind.BUILT_IN)  # not the user's to move


class ClusterContext(NamedTuple):
    """Holds what all of a view's clusters share."""

    disk: Disk
    grouping: Grouping
    copies: Mapping[Skill, Copy]
    catalog: Catalog
    titles: Mapping[str, str]  # of the agents, by id
    shorten: Callable[[str], str]

    def digest(self, skill: Skill) -> str:
        """Returns the digest of a copy's whole text."""
        return self.grouping.texts[skill].sketch.digest


class Verdicts(NamedTuple):
    """Sorts the copies that are on, other than the kept one, into those that can go and those that cannot."""

    replaceable: Mapping[Skill, Skill]  # each with the copy that stands in for it
    needed: Mapping[Skill, str]  # each with the reason


def _merits(skill: Skill, copy: Copy) -> dict[str, Any]:
    """Returns a copy's scores, each under the reason that it gives for keeping the copy.

    A higher score is better, and the first one that tells two copies apart decides.
    """
    placement = skill.placements[0]
    projects_by_agent = copy.projects.values()
    return {
        "It is the only copy that is on.": skill.enabled,
        "It is pinned.": copy.pinned,
        "It is provided for you, and stays in any case.": _is_from(skill, *_PROVIDED),
        "Every agent reads it as it was meant.": not copy.misread,
        "It works in every project.": any(OTHER_PROJECTS in projects for projects in projects_by_agent),
        "It works in the most projects.": max(map(len, projects_by_agent), default=0),
        "The other copy is only a stub.": not _is_stub(copy),
        "It is the latest version.": copy.version,
        "It has the most files.": len(copy.files),
        "Its text is the newest.": -copy.age,
        "It reaches the most agents.": len(projects_by_agent),
        "It is the most visible to the model.": -rank_of(placement),
        "It has been used the most.": copy.uses,
        "Its plugin keeps it up to date.": _is_from(skill, SourceKind.PLUGIN),
        "Its body is the longest.": copy.size,
        "It is your own copy.": _is_from(skill, SourceKind.PERSONAL),
        "Its catalog entry is the shortest.": -len(skill.name + placement.description),
    }


def _is_from(skill: Skill, *kinds: SourceKind) -> bool:
    """Returns whether the skill is on in a source of one of these kinds."""
    return any(placement.source.kind in kinds for placement in enabled_placements(skill))


def _is_stub(copy: Copy) -> bool:
    return copy.size < SHORTEST


def ranked(skills: Sequence[Skill], copies: Mapping[Skill, Copy]) -> list[Skill]:
    """Returns the skills with the best one to keep first. Ties go by id, so that the order is always the same."""

    def scores(skill: Skill) -> list[Any]:
        return list(_merits(skill, copies[skill]).values())

    by_id = sorted(skills, key=lambda skill: skill.id)
    return sorted(by_id, key=scores, reverse=True)


def why_best(best: Skill, runner_up: Skill, copies: Mapping[Skill, Copy]) -> str:
    """Returns a sentence on what put one copy ahead of the next."""
    runner_up_merits = _merits(runner_up, copies[runner_up])
    for reason, score in _merits(best, copies[best]).items():
        if score != runner_up_merits[reason]:
            return reason
    return "Nothing speaks for one copy over the next."


def judge(skills: Sequence[Skill], context: ClusterContext, chosen: bool) -> Verdicts:
    """Keeps the first skill, and calls each later one replaceable if those that stay give every agent what it gave.

    Unless the user has chosen the first, a copy that is in some way better than its stand-in stays too.
    """
    kept, *others = skills
    staying = _StayingCopies(skills, context)
    staying.add(kept)

    replaceable = {}
    needed = {}
    for skill in others:
        if not skill.enabled:
            continue
        stand_in = staying.stand_in_for(skill, skill.placements[0]) or kept
        reason = staying.why_needed(skill)
        if not reason and not chosen:
            reason = _why_better(context.copies[skill], context.copies[stand_in])

        if reason:
            needed[skill] = reason
            staying.add(skill)
        else:
            replaceable[skill] = stand_in
    return Verdicts(replaceable, needed)


def _why_better(copy: Copy, stand_in: Copy) -> str:
    """Returns a sentence on how a copy is better than the one that would stand in for it, or "" if it is not."""
    if copy.misread:
        return ""
    if stand_in.misread:
        return "An agent misreads the copy that stays."
    if _is_stub(copy) and not _is_stub(stand_in):
        return ""
    if copy.is_newer(stand_in):
        return "It is newer than the copy that stays."
    if missing := sorted(copy.files - stand_in.files):
        return f"The copy that stays lacks {some(missing, 3)}."

    names_of_its_own = copy.callers.keys() - stand_in.callers.keys()
    if copy.uses > stand_in.uses and names_of_its_own:
        return "It is used more than the copy that stays, which would not inherit its name or its rank."
    return ""


class _Offer(NamedTuple):
    """Says how visible a copy is to one agent, and in which projects."""

    state: State
    projects: frozenset[str]


class _StayingCopies:
    """Tracks what the copies that stay give to each agent, to tell whether a further copy adds anything."""

    def __init__(self, cluster: Sequence[Skill], context: ClusterContext) -> None:
        self._cluster = set(cluster)
        self._context = context
        self._offers: dict[str, dict[_Offer, dict[str, Skill]]] = defaultdict(dict)  # by agent, then by text
        self._names: set[tuple[str, str]] = set()  # pairs of an agent and a name that it still knows
        self._folders: set[str] = set()  # every folder that holds a copy that stays, however deep

    def add(self, skill: Skill) -> None:
        """Counts the skill among the copies that stay."""
        if is_skill_file(skill.file):
            self._folders.update(ancestors(os.path.dirname(skill.file)))

        for placement in enabled_placements(skill):
            self._names.add((placement.agent, placement.name))
            state = placement.state
            if state is State.SHADOWED and not self._has_namesake_outside_cluster(placement):
                state = State.DESCRIBED  # once the copies ahead of it are off
            offer = _Offer(state, self._projects(skill, placement))
            copies_by_text = self._offers[placement.agent].setdefault(offer, {})
            copies_by_text.setdefault(self._context.digest(skill), skill)

    def stand_in_for(self, skill: Skill, placement: Placement) -> Skill | None:
        """Returns a copy that stays and gives the placement's agent as much, in all the same projects.

        One with the same text comes first.
        """
        projects = self._projects(skill, placement)
        digest = self._context.digest(skill)
        first = None
        for offer, copies_by_text in self._offers[placement.agent].items():
            if not _serves(offer.state, placement.state) or not projects <= offer.projects:
                continue
            if digest in copies_by_text:
                return copies_by_text[digest]
            if first is None:
                first = next(iter(copies_by_text.values()))
        return first

    def why_needed(self, skill: Skill) -> str:
        """Returns a sentence on why the skill has to stay too, or "" if it can go."""
        if self._context.copies[skill].pinned:
            return "It is pinned."
        if _is_from(skill, *_PROVIDED):
            return "It is provided for you, and cannot be moved."
        if is_skill_file(skill.file) and os.path.dirname(skill.file) in self._folders:
            return "Its folder holds a copy that stays."
        for placement in enabled_placements(skill):
            if reason := self._why_agent_needs(skill, placement):
                return reason
        if self._context.copies[skill].tied_to_plugin:
            return "It can go off only with its whole plugin."
        return ""

    def _why_agent_needs(self, skill: Skill, placement: Placement) -> str:
        """Returns a sentence on why one placement has to stay, or "" if it can go."""
        if self.stand_in_for(skill, placement) is None:
            return self._what_agent_would_lose(skill, placement)

        copy = self._context.copies[skill]
        name_stays = (placement.agent, placement.name) in self._names
        if name_stays:
            if placement.agent not in copy.switched_by_name:
                return ""
            title = self._context.titles[placement.agent]
            return f"It is not yours to move, and {title} cannot tell it by name from the copy that stays."

        callers = [caller.name for caller in copy.callers[placement.name] if caller not in self._cluster]
        callers.extend(copy.named_in[placement.name])
        if callers:
            return f"It is called by this name in {some(callers, 3)}."
        return ""

    def _what_agent_would_lose(self, skill: Skill, placement: Placement) -> str:
        """Returns a sentence for a placement that has no stand-in: no copy, none in some project, or a hidden one."""
        title = self._context.titles[placement.agent]
        offers = list(self._offers[placement.agent])
        if not offers:
            return f"{title} would be left without the skill."

        serving = [offer for offer in offers if _serves(offer.state, placement.state)]
        if not serving:
            return f"In {title}, the other copy is {offers[0].state}."

        uncovered = self._projects(skill, placement) - serving[0].projects
        where = "your other projects" if OTHER_PROJECTS in uncovered else self._context.shorten(min(uncovered))
        return f"{title} would be left without the skill in {where}."

    def _projects(self, skill: Skill, placement: Placement) -> frozenset[str]:
        return self._context.copies[skill].projects[placement.agent]

    def _has_namesake_outside_cluster(self, placement: Placement) -> bool:
        for skill in self._context.grouping.by_name.get(bare_name(placement), ()):
            if skill in self._cluster:
                continue
            for other in enabled_placements(skill):
                if other.agent == placement.agent and other.name == placement.name:
                    return True
        return False


def _serves(offered: State, wanted: State) -> bool:
    """Returns whether a copy in the offered state can stand in for one in the wanted state.

    A shadowed copy gives nothing here, but may in a project that lacks its rival. So it needs a stand-in too, though
    one in any state will do.
    """
    return offered in _FULLY_AVAILABLE or offered is wanted or wanted is State.SHADOWED
