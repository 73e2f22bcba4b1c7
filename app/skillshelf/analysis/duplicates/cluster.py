"""Shows a group of skills as one view sees it: the copy to keep, what becomes of the others, and what that frees."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.duplicates.bodies import likeness
from skillshelf.analysis.duplicates.differences import Diff, OtherFiles, compare_folders, compare_texts
from skillshelf.analysis.duplicates.grouping import Kinship, bare_name
from skillshelf.analysis.duplicates.keeping import ClusterContext, Verdicts, judge, why_best
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import Placement, State

_LEAST_LIKENESS_SHOWN = 0.1


class Advice(NamedTuple):
    """Says what to do with one member of a cluster."""

    word: str = ""  # keep, spare, near copy, namesake or needed; empty if there is none to give
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Cluster:
    """Holds two or more skills that are copies of each other, or that share a name."""

    id: str
    kind: Kinship
    name: str
    skills: Sequence[Skill]  # the one to keep first
    context: ClusterContext
    chosen: bool = False  # the user picked the one to keep

    @property
    def keep(self) -> Skill:
        return self.skills[0]

    @property
    def advised(self) -> bool:
        """Returns whether there is advice on which members can go."""
        if not self.keep.enabled:
            return False
        # Skills that only share a name do different things, so only the user can pick one.
        return self.chosen or self.kind is not Kinship.SAME_NAME

    @cached_property
    def verdicts(self) -> Verdicts:
        """Returns which of the other members can go, and which are needed."""
        if not self.advised:
            return Verdicts(replaceable={}, needed={})
        return judge(self.skills, self.context, self.chosen)

    @cached_property
    def spare(self) -> Mapping[Skill, Skill]:
        """Returns the members that can go with nothing lost, each with the exact copy that stands in for it."""
        spare = {}
        for same_text in self.by_text:
            for skill, stand_in in same_text.verdicts.replaceable.items():
                if same_text.is_exact(skill):
                    spare[skill] = stand_in
        return spare

    @property
    def by_text(self) -> Sequence["Cluster"]:
        """Returns a cluster for each text that is there more than once. Only one of similar skills is split."""
        if self.kind is not Kinship.SIMILAR:
            return [self]
        return self._split_by_text

    @cached_property
    def _split_by_text(self) -> Sequence["Cluster"]:
        skills_by_digest = defaultdict(list)
        for skill in self.skills:
            skills_by_digest[self.digest(skill)].append(skill)

        clusters = []
        for skills in skills_by_digest.values():
            if len(skills) > 1:
                chosen = self.chosen and skills[0] is self.keep
                clusters.append(replace(self, kind=Kinship.IDENTICAL, skills=skills, chosen=chosen))
        return clusters

    def is_exact(self, skill: Skill) -> bool:
        """Returns whether a replaceable member's stand-in has the same text and all of its files, a licence apart."""
        has_same_text = self.digest(skill) == self.digest(self.verdicts.replaceable[skill])
        return has_same_text and not self.other_files(skill).matter

    def advice(self, skill: Skill) -> Advice:
        """Returns whether to keep one member, with the reason."""
        if skill is self.keep and self.advised:
            return self._advice_on_kept()
        if skill in self.spare:
            return Advice("spare", "No agent needs this copy.")
        if skill in self.verdicts.needed:
            return Advice("needed", self.verdicts.needed[skill])
        if skill in self.verdicts.replaceable:
            return self._advice_on_replaceable(skill)
        return Advice()

    def _advice_on_kept(self) -> Advice:
        runner_up = self.skills[1]

        # Where each agent has a copy of its own, none is the better one.
        all_others_needed = self.verdicts.needed and not self.verdicts.replaceable
        if all_others_needed:
            verdicts_if_swapped = self.keeping(runner_up).verdicts
            if reason := verdicts_if_swapped.needed.get(self.keep):
                return Advice("needed", reason)

        if self.chosen:
            return Advice("keep", "You chose it.")
        return Advice("keep", why_best(self.keep, runner_up, self.context.copies))

    def _advice_on_replaceable(self, skill: Skill) -> Advice:
        if self.kind is Kinship.SAME_NAME:
            return Advice("namesake", "Only its name is shared, so you would give up what it does.")
        if self.digest(skill) == self.digest(self.verdicts.replaceable[skill]):
            return Advice("near copy", "The text is the same, but its other files are not, so compare first.")
        return Advice("near copy", "Every agent would still have a version, but the text differs, so compare first.")

    @cached_property
    def frees(self) -> int:
        """Returns how much less the catalog asks for without the copies that can go."""
        return sum(self.freed_by(skill) for skill in self.verdicts.replaceable)

    def freed_by(self, skill: Skill) -> int:
        """Returns how much less the catalog asks for without one copy."""
        entry = self.context.catalog.by_file.get(skill.file)
        if entry is None or self._shadows_one_that_stays(entry.placement):
            return 0
        return entry.full_cost

    def _shadows_one_that_stays(self, listed: Placement) -> bool:
        """Returns whether a shadowed namesake would take over the line of a listed placement that goes off."""
        for namesake in self.context.grouping.by_name.get(bare_name(listed), ()):
            if namesake in self.verdicts.replaceable:
                continue
            for placement in namesake.placements:
                has_same_line = placement.agent == listed.agent and placement.name == listed.name
                if has_same_line and placement.state is State.SHADOWED:
                    return True
        return False

    def keeping(self, skill: Skill) -> "Cluster":
        """Returns the same cluster, with this member as the one that the user chose to keep."""
        if skill is self.keep and self.advised:
            return self
        others = [other for other in self.skills if other is not skill]
        return replace(self, skills=[skill, *others], chosen=True)

    def digest(self, skill: Skill) -> str:
        """Returns the digest of a member's whole text."""
        return self.context.digest(skill)

    def is_identical(self, skill: Skill) -> bool:
        """Returns whether a member has the same text as the kept one."""
        return self.digest(skill) == self.digest(self.keep)

    def relation(self, skill: Skill) -> str:
        """Returns a few words on how a member's text compares with the kept one's."""
        if self.is_identical(skill):
            return "same text"
        texts = self.context.grouping.texts
        share = likeness(self.context.disk, texts[self.keep], texts[skill])
        if share == 1:
            return "same wording in the body"
        if share >= _LEAST_LIKENESS_SHOWN:
            return f"body {int(share * 100)}% alike"
        return "different text"

    def other_files(self, skill: Skill) -> OtherFiles:
        """Compares a member's folder with that of the copy that stands in for it, or else of the kept one."""
        stand_in = self.verdicts.replaceable.get(skill, self.keep)
        return compare_folders(self.context.disk, stand_in, skill)

    def diff(self, skill: Skill) -> Diff:
        """Returns the lines in which a member differs from the kept one."""
        return compare_texts(self.context.disk, self.keep, skill)
