"""The one place that says what is in use, unused or spare. Fit, the Overview and `why` all ask it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.calls import called_skills
from skillshelf.analysis.duplicates import Redundant, find_duplicates
from skillshelf.analysis.packs import pack_of
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import short_id
from skillshelf.model.logs import Tally
from skillshelf.model.placement import ENABLED, State
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import DAY, count

# Less than this misses the skills that are needed every week or two.
ENOUGH_DAYS = 14
ENOUGH_CONVERSATIONS = 10


class Coverage(NamedTuple):
    """Says whether the logs reach far enough to call anything unused."""

    enough: bool
    sentence: str


class ListedPack(NamedTuple):
    """A pack that has skills in the catalog."""

    name: str
    skills: Sequence[Skill]  # those in the catalog
    cost: int  # if nothing were cut
    uses: int  # of all its skills, listed or not
    projects: Sequence[str]  # where the logs show a use, the busiest first
    plugin: Plugin | None
    extras: Sequence[str]  # what goes off with it besides skills

    @property
    def id(self) -> str:
        return short_id(self.name)

    @property
    def subjects(self) -> Sequence[Skill | Plugin]:
        """Returns what to switch in order to switch the pack."""
        return [self.plugin] if self.plugin else self.skills


def advice_for(view: View, here: bool = False) -> "Advice":
    """Returns the advice for changes to every project, or with `here` to this one alone."""
    return view.cached((Advice, here, tuple(view.pinned_skills)), lambda: Advice(view, here))


def pack_name(view: View, subject: Skill | Plugin) -> str:
    """Returns the name of the subject's pack. A skill of no known pack goes with the others of its source."""
    if isinstance(subject, Plugin):
        return subject.name
    placement = subject.placement(view.agent.id) or subject.placements[0]
    if placement.source.plugin:
        return placement.source.plugin
    pack = pack_of(view.inventory, subject)
    return pack.name if pack else placement.source.label


class Advice:
    def __init__(self, view: View, here: bool) -> None:
        self._view = view
        self._here = here
        self._weights: dict[Skill, int] = {}

    def weight(self, skill: Skill) -> int:
        """Returns the uses that speak for keeping a skill, in any agent. It is unused only if that is 0."""
        if skill not in self._weights:
            usage = self._view.usage.of(skill)
            if self._here and self._project_has_logs:
                usage = usage._replace(uses=self._logged_here(usage.tallies))
            self._weights[skill] = usage.least_uses
        return self._weights[skill]

    def is_unused(self, skill: Skill) -> bool:
        return self.weight(skill) == 0

    def agent_uses(self, skill: Skill) -> int:
        """Returns how often the view's own agent has used the skill: in this project, if the advice is for that."""
        agent = self._view.agent.id
        usage = self._view.usage
        if not usage.may_have_uses(skill):
            return 0
        if self._here:
            return self._logged_here([tally for tally in usage.of(skill).tallies if tally.subject.agent == agent])
        return usage.of(skill).by_agent.get(agent, 0)

    def _logged_here(self, tallies: Sequence[Tally]) -> int:
        return sum(tally.uses for tally in tallies if self._is_this_project(tally.project))

    def _is_this_project(self, project: str) -> bool:
        return self._view.usage.is_this_project(project)

    @cached_property
    def _project_has_logs(self) -> bool:
        """Without any, the agent's own counts, which name no project, are the best guess for this one."""
        return any(map(self._is_this_project, self._view.usage.history.projects))

    @cached_property
    def in_use(self) -> Sequence[Skill]:
        """Returns the listed skills that this agent has used, the most used first."""
        view = self._view
        one_setting_hides_all = bool(view.inventory.switches(view.agent.id).describing_edits())
        uses = {}
        for entry in view.catalog.entries:
            # A skill that the user has set to name only is meant to be so.
            if entry.placement.state is not State.DESCRIBED and not one_setting_hides_all:
                continue
            skill = view.inventory.by_file.get(entry.placement.file)
            if skill and (times := self.agent_uses(skill)):
                uses[skill] = times
        return sorted(uses, key=uses.__getitem__, reverse=True)

    def needed_by_others(self, kept: Collection[Skill] = ()) -> set[Skill]:
        """Returns the skills that must stay loadable: a hook loads them, or a kept, pinned or used one calls them."""
        view = self._view
        used = [skill for skill in self._enabled if not self.is_unused(skill)]
        needed = {skill for skill in used if view.usage.of(skill).hook}
        for caller in dict.fromkeys([*kept, *view.pinned_skills, *used]):
            needed.update(called_skills(view, [caller]))  # one by one, as a caller can be called too
        return needed

    @cached_property
    def _enabled(self) -> Sequence[Skill]:
        """Returns the skills that are on in the agent. One that only the user can start still calls others."""
        view = self._view
        files = dict.fromkeys(placement.file for placement in view.setup.placements if placement.state in ENABLED)
        return [view.inventory.by_file[file] for file in files]

    @cached_property
    def spare_copies(self) -> Sequence[Redundant]:
        """Returns the spare copies that take room in this catalog, and whose stand-in is listed in it too."""
        listed = self._view.catalog.by_file
        spare = find_duplicates(self._view).spare
        return [copy for copy in spare if copy.skill.file in listed and copy.kept.file in listed]

    @cached_property
    def unused_packs(self) -> Sequence[ListedPack]:
        """Returns the packs that can go with nothing lost that the logs show. With too few logs there are none."""
        if not self.coverage.enough:
            return []
        needed = self.needed_by_others() | set(self._view.pinned_skills)
        needed_packs = {pack_name(self._view, skill) for skill in needed}
        found = []
        for pack in self.packs:
            # The logs do not show the use of a hook or a server, so a pack with one is left to the user.
            if not pack.uses and not pack.extras and pack.name not in needed_packs:
                found.append(pack)
        return found

    @cached_property
    def packs(self) -> Sequence[ListedPack]:
        """Returns the packs in the catalog, the biggest first. The user's own skills are in none."""
        view = self._view
        members: dict[str, list[Skill]] = defaultdict(list)
        for file in dict.fromkeys(placement.file for placement in view.setup.placements):
            skill = view.inventory.by_file.get(file)
            if skill and pack_of(view.inventory, skill):
                members[pack_name(view, skill)].append(skill)
        packs = [self._pack(name, skills) for name, skills in members.items()]
        return sorted((pack for pack in packs if pack.skills), key=lambda pack: (-pack.cost, pack.name))

    def _pack(self, name: str, skills: Sequence[Skill]) -> ListedPack:
        entries = self._view.catalog.by_file
        switches = self._view.inventory.switches(self._view.agent.id)
        listed = [skill for skill in skills if skill.file in entries]
        plugin = switches.plugins.get(name)
        return ListedPack(
            name=name,
            skills=listed,
            cost=sum(entries[skill.file].full_cost for skill in listed),
            uses=sum(map(self.weight, skills)),
            projects=list(self._uses_by_project(skills)),
            plugin=plugin,
            extras=switches.plugin_extras(plugin) if plugin else (),
        )

    def _uses_by_project(self, skills: Sequence[Skill]) -> Mapping[str, int]:
        uses = Counter[str]()
        for skill in skills:
            for tally in self._view.usage.of(skill).tallies:
                if tally.project:
                    uses[tally.project] += tally.uses
        return dict(uses.most_common())

    @cached_property
    def coverage(self) -> Coverage:
        history = self._view.usage.history
        title = self._view.agent.title
        moments = history.conversations.get(self._view.agent.id, ())
        if not moments:
            return Coverage(False, f"There is no log of {title}, so “no use seen” does not mean unused.")
        if self._here and self._project_has_logs:
            title += " in this project"
            moments = self._days_of_use_here()
            if not moments:
                return Coverage(False, f"The logs of {title} show no use of any skill, which is too little to go by.")

        days = round((max(moments) - min(moments)) / DAY)
        span = count(days, "day") if days else "less than a day"
        sentence = f"The logs of {title} cover {span} and at least {count(len(moments), 'conversation')}."
        if not history.complete:
            return Coverage(False, f"{sentence} Some are not read yet.")
        if days < ENOUGH_DAYS or len(moments) < ENOUGH_CONVERSATIONS:
            needs = f"It takes {ENOUGH_DAYS} days and {ENOUGH_CONVERSATIONS} conversations to call a skill unused."
            return Coverage(False, f"{sentence} {needs}")
        return Coverage(True, sentence)

    def _days_of_use_here(self) -> list[float]:
        """Returns a moment for each day with a use in this project. The logs' conversations name no project."""
        moments = {}
        for tally in self._view.usage.history.tallies:
            if tally.subject.agent == self._view.agent.id and self._is_this_project(tally.project):
                moments[tally.day] = tally.last
        return list(moments.values())
