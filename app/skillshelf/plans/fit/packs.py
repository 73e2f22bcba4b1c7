"""The catalog by pack, and whether the logs cover enough to call a pack unused."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.packs import pack_of
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import short_id
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import DAY, count
from skillshelf.plans.switching.requests import SwitchRequest

# Less than this misses the skills that are needed every week or two.
ENOUGH_DAYS, ENOUGH_CONVERSATIONS = 14, 10


class Coverage(NamedTuple):
    days: int
    conversations: int  # at least, as those of one day in one project count as one
    enough: bool
    sentence: str


def coverage(view: View) -> Coverage:
    history, title = view.usage.history, view.agent.title
    moments = history.conversations.get(view.agent.id, ())
    if not moments:
        return Coverage(0, 0, False, f"There is no log of {title}, so “no use seen” does not mean unused.")
    days = round((max(moments) - min(moments)) / DAY)
    enough = history.complete and days >= ENOUGH_DAYS and len(moments) >= ENOUGH_CONVERSATIONS
    span = count(days, "day") if days else "less than a day"
    sentence = f"The logs of {title} cover {span} and at least {count(len(moments), 'conversation')}."
    if not history.complete:
        sentence += " Some are not read yet."
    elif not enough:
        sentence += f" It takes {ENOUGH_DAYS} days and {ENOUGH_CONVERSATIONS} conversations to call a skill unused."
    return Coverage(days, len(moments), enough, sentence)


def pack_name(view: View, subject: Skill | Plugin) -> str:
    """A skill of no known pack goes with the others of its source."""
    if isinstance(subject, Plugin):
        return subject.name
    placement = subject.placement(view.agent.id) or subject.placements[0]
    pack = None if placement.source.plugin else pack_of(view.inventory, subject)
    return placement.source.plugin or (pack.name if pack else placement.source.label)


class ListedPack(NamedTuple):
    name: str
    skills: Sequence[Skill]  # those in the catalog
    cost: int  # if nothing were cut
    uses: int
    plugin: Plugin | None
    extras: Sequence[str]  # what goes off with it besides skills

    @property
    def id(self) -> str:
        return short_id(self.name)

    def off(self, agent: str) -> list[SwitchRequest]:
        subjects: Sequence[Skill | Plugin] = [self.plugin] if self.plugin else self.skills
        return [SwitchRequest(subject, Target.OFF, agent) for subject in subjects]


def listed_packs(view: View) -> Sequence[ListedPack]:
    """The biggest first. The user's own skills are in none."""
    return view.cached(ListedPack, lambda: _listed_packs(view))


def _listed_packs(view: View) -> list[ListedPack]:
    inventory, switches, entries = view.inventory, view.inventory.switches(view.agent.id), view.catalog.by_file
    members: Mapping[str, list[Skill]] = defaultdict(list)
    for file in dict.fromkeys(placement.file for placement in view.setup.placements):
        if (skill := inventory.by_file.get(file)) and pack_of(inventory, skill):
            members[pack_name(view, skill)].append(skill)
    packs = []
    for name, skills in members.items():
        if listed := [skill for skill in skills if skill.file in entries]:
            plugin, cost = switches.plugins.get(name), sum(entries[skill.file].full_cost for skill in listed)
            uses = sum(view.usage.of(skill).least_uses for skill in skills)  # of those that are not listed too
            packs.append(ListedPack(name, listed, cost, uses, plugin, switches.plugin_extras(plugin) if plugin else ()))
    return sorted(packs, key=lambda pack: (-pack.cost, pack.name))
