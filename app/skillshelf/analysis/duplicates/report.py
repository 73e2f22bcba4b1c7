"""Works out all of a view's clusters, once for each state of the disk."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.duplicates.cluster import Cluster
from skillshelf.analysis.duplicates.copies import describe_copies
from skillshelf.analysis.duplicates.grouping import Grouping, Kinship, SkillGroup, bare_name, group_skills
from skillshelf.analysis.duplicates.keeping import ClusterContext, ranked
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import short_id


class Redundant(NamedTuple):
    """Describes a copy that is on, and that no agent needs while `kept` stays on."""

    skill: Skill
    kept: Skill
    frees: int  # in the view's catalog; 0 if it is shadowed or only other agents list it
    exact: bool  # `kept` has the same text and all of its files, a licence apart


@dataclass(frozen=True)
class Duplicates:
    """Holds every cluster of copies or namesakes in one view."""

    clusters: Sequence[Cluster]  # those that free the most first

    @cached_property
    def frees(self) -> int:
        """Returns how much less the catalog asks for without the spare and the near copies."""
        return sum(cluster.frees for cluster in self.clusters)

    @cached_property
    def by_id(self) -> Mapping[str, Cluster]:
        return {cluster.id: cluster for cluster in self.clusters}

    def of(self, skill: Skill) -> list[Cluster]:
        """Returns the clusters that the skill is in."""
        return [cluster for cluster in self.clusters if skill in cluster.skills]

    @cached_property
    def redundant(self) -> Sequence[Redundant]:
        """Returns the spare and the near copies. Any of them can go off together, as none is the `kept` of another."""
        copies: list[Redundant] = []
        for cluster in self.clusters:
            copies.extend(_replaceable_copies(cluster))
        return copies

    @cached_property
    def spare(self) -> Sequence[Redundant]:
        """Returns the exact copies that can go with nothing lost. Any of them can go off together."""
        return [copy for copy in self.identical if copy.exact]

    @cached_property
    def near(self) -> Sequence[Redundant]:
        """Returns the copies that no agent needs, but whose text or files differ from those that would stay."""
        spare = {copy.skill for copy in self.spare}
        return [copy for copy in self.redundant if copy.skill not in spare]

    @cached_property
    def identical(self) -> Sequence[Redundant]:
        """Returns the copies that can go when one of each text is kept, so that no version of a skill goes."""
        copies: list[Redundant] = []
        for cluster in self.clusters:
            for same_text in cluster.by_text:
                copies.extend(_replaceable_copies(same_text))
        return copies


def find_duplicates(view: View) -> Duplicates:
    return view.cached(Duplicates, lambda: _find_duplicates(view))


def _find_duplicates(view: View) -> Duplicates:
    inventory = view.inventory
    grouping = inventory.cached(Grouping, lambda: group_skills(inventory))
    context = ClusterContext(
        disk=inventory.disk,
        grouping=grouping,
        copies=describe_copies(view, grouping),
        catalog=view.catalog,
        titles={agent.id: agent.title for agent in inventory.agents.values()},
        shorten=inventory.workspace.shorten,
    )
    clusters = [_cluster(group, context) for group in grouping.groups]
    return Duplicates(sorted(clusters, key=_most_useful_first))


def _most_useful_first(cluster: Cluster) -> tuple[int, bool, bool, str, str]:
    """Returns a sort key: by the room that is freed, then those with a copy that can go, then namesakes."""
    return (
        -cluster.frees,
        not cluster.verdicts.replaceable,
        cluster.kind is not Kinship.SAME_NAME,
        cluster.name,
        cluster.id,
    )


def _cluster(group: SkillGroup, context: ClusterContext) -> Cluster:
    skills = ranked(group.skills, context.copies)
    lowest_id = min(skill.id for skill in skills)  # the same however the copies are ranked
    return Cluster(
        id=short_id(f"{group.name}/{lowest_id}"),
        kind=group.kind,
        name=group.name or bare_name(skills[0].placements[0]),
        skills=skills,
        context=context,
    )


def _replaceable_copies(cluster: Cluster) -> Iterator[Redundant]:
    for skill, kept in cluster.verdicts.replaceable.items():
        yield Redundant(skill=skill, kept=kept, frees=cluster.freed_by(skill), exact=cluster.is_exact(skill))
