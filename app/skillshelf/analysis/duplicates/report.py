"""All of a view's clusters, worked out once for each state of the disk."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.duplicates.cluster import Cluster
from skillshelf.analysis.duplicates.copies import describe_copies
from skillshelf.analysis.duplicates.grouping import Grouping, Kinship, SkillGroup, bare_name, group_skills
from skillshelf.analysis.duplicates.keeping import Setting, ranked
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import short_id


class Redundant(NamedTuple):
    """A copy that is on, and that no agent needs while `kept` stays on."""

    skill: Skill
    kept: Skill
    frees: int  # in the view's catalog; 0 if it is shadowed or only other agents list it
    exact: bool  # `kept` has the same text and all of its files, a licence apart


@dataclass(frozen=True)
class Duplicates:
    clusters: Sequence[Cluster]  # those that free the most first

    @cached_property
    def frees(self) -> int:
        return sum(cluster.frees for cluster in self.clusters)

    @cached_property
    def by_id(self) -> Mapping[str, Cluster]:
        return {cluster.id: cluster for cluster in self.clusters}

    def of(self, skill: Skill) -> list[Cluster]:
        return [cluster for cluster in self.clusters if skill in cluster.skills]

    @cached_property
    def redundant(self) -> Sequence[Redundant]:
        """Any of these can go off together: none is the `kept` of another."""
        return [copy for cluster in self.clusters for copy in _redundant(cluster)]

    @cached_property
    def identical(self) -> Sequence[Redundant]:
        """The spare copies when one of each text is kept, so that no version of a skill goes."""
        return [copy for cluster in self.clusters for twins in _by_text(cluster) for copy in _redundant(twins)]


def find_duplicates(view: View) -> Duplicates:
    return view.cached(Duplicates, lambda: _report(view))


def _report(view: View) -> Duplicates:
    inventory = view.inventory
    titles = {agent.id: agent.title for agent in inventory.agents.values()}
    grouping, shorten = inventory.cached(Grouping, lambda: group_skills(inventory)), inventory.workspace.shorten
    setting = Setting(inventory.disk, grouping, describe_copies(view, grouping), view.catalog, titles, shorten)
    clusters = [_cluster(group, setting) for group in setting.grouping.groups]
    clusters.sort(key=lambda c: (-c.frees, not c.verdicts.spare, c.kind is not Kinship.SAME_NAME, c.name, c.id))
    return Duplicates(clusters)


def _cluster(group: SkillGroup, setting: Setting) -> Cluster:
    skills = ranked(group.skills, setting.copies)
    cluster_id = short_id(f"{group.name}/{min(skill.id for skill in skills)}")
    return Cluster(cluster_id, group.kind, group.name or bare_name(skills[0].placements[0]), skills, setting)


def _redundant(cluster: Cluster) -> Iterator[Redundant]:
    for skill, kept in cluster.verdicts.spare.items():
        exact = cluster.digest(skill) == cluster.digest(kept) and not cluster.other_files(skill).matter
        yield Redundant(skill, kept, cluster.freed_by(skill), exact)


def _by_text(cluster: Cluster) -> list[Cluster]:
    if cluster.kind is not Kinship.SIMILAR:
        return [cluster]
    versions = defaultdict(list)
    for skill in cluster.skills:
        versions[cluster.digest(skill)].append(skill)
    return [replace(cluster, kind=Kinship.IDENTICAL, skills=twins) for twins in versions.values() if len(twins) > 1]
