"""A group of skills as one view sees it: the copy to keep, what becomes of the others, and what that frees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.duplicates.bodies import likeness
from skillshelf.analysis.duplicates.differences import Diff, OtherFiles, compare_folders, compare_texts
from skillshelf.analysis.duplicates.grouping import Kinship, bare_name
from skillshelf.analysis.duplicates.keeping import Setting, Verdicts, judge, why_best
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import State


class Advice(NamedTuple):
    word: str = ""  # keep, spare or needed; empty if there is none to give
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Cluster:
    id: str
    kind: Kinship
    name: str
    skills: Sequence[Skill]  # the one to keep first
    setting: Setting
    chosen: bool = False  # the user picked the one to keep

    @property
    def keep(self) -> Skill:
        return self.skills[0]

    @property
    def advised(self) -> bool:
        """Skills that only share a name do different things, so only the user can pick one."""
        return self.keep.enabled and (self.chosen or self.kind is not Kinship.SAME_NAME)

    @cached_property
    def verdicts(self) -> Verdicts:
        if not self.advised:
            return Verdicts({}, {})
        return judge(self.skills, self.setting, self.chosen)

    def advice(self, skill: Skill) -> Advice:
        if skill is self.keep and self.advised:
            return self._advice_on_kept()
        if skill in self.verdicts.needed:
            return Advice("needed", self.verdicts.needed[skill])
        if skill not in self.verdicts.spare:
            return Advice()
        if self.kind is Kinship.SAME_NAME:
            return Advice("spare", "Only its name is shared, so you would give up what it does.")
        if self.digest(skill) != self.digest(self.verdicts.spare[skill]):
            return Advice("spare", "Every agent would still have a version, but the text differs, so compare first.")
        return Advice("spare", "No agent needs this copy.")

    def _advice_on_kept(self) -> Advice:
        runner_up = self.skills[1]
        # Where each agent has a copy of its own, none is the better one.
        each_needed = self.verdicts.needed and not self.verdicts.spare
        if each_needed and (reason := self.keeping(runner_up).verdicts.needed.get(self.keep)):
            return Advice("needed", reason)
        why = "You chose it." if self.chosen else why_best(self.keep, runner_up, self.setting.copies)
        return Advice("keep", why)

    @cached_property
    def frees(self) -> int:
        """How much less the catalog asks for without the spare copies."""
        return sum(map(self.freed_by, self.verdicts.spare))

    def freed_by(self, spare: Skill) -> int:
        """Nothing if the copy is not listed, or if a shadowed namesake would take its line."""
        if (entry := self.setting.catalog.by_file.get(spare.file)) is None:
            return 0
        line = entry.placement
        succeeded = any(
            (placement.agent, placement.name, placement.state) == (line.agent, line.name, State.SHADOWED)
            for skill in self.setting.grouping.by_name.get(bare_name(line), ())
            if skill not in self.verdicts.spare
            for placement in skill.placements
        )
        return 0 if succeeded else entry.full_cost

    def keeping(self, skill: Skill) -> "Cluster":
        """The same cluster with another member kept."""
        if skill is self.keep and self.advised:
            return self
        return replace(self, skills=[skill, *(other for other in self.skills if other is not skill)], chosen=True)

    def digest(self, skill: Skill) -> str:
        return self.setting.grouping.texts[skill].sketch.digest

    def is_identical(self, skill: Skill) -> bool:
        return self.digest(skill) == self.digest(self.keep)

    def relation(self, skill: Skill) -> str:
        """A member's text against the kept one's, in a few words."""
        if self.is_identical(skill):
            return "same text"
        texts = self.setting.grouping.texts
        share = likeness(self.setting.disk, texts[self.keep], texts[skill])
        if share == 1:
            return "same wording in the body"
        return f"body {int(share * 100)}% alike" if share >= 0.1 else "different text"

    def other_files(self, skill: Skill) -> OtherFiles:
        """Against the copy that stands in for the member, or else the kept one."""
        return compare_folders(self.setting.disk, self.verdicts.spare.get(skill, self.keep), skill)

    def diff(self, skill: Skill) -> Diff:
        return compare_texts(self.setting.disk, self.keep, skill)
