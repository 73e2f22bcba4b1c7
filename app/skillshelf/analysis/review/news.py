"""The skills as they are now against the baseline."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from skillshelf.analysis.duplicates.differences import Diff, diff_texts
from skillshelf.analysis.packs import pack_of
from skillshelf.analysis.review.subjects import Subject, subjects_of
from skillshelf.analysis.view import View
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.disk import Disk, Kind, is_within
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import SkillKey, short_id
from skillshelf.model.review import Seen
from skillshelf.model.wording import day_label


class Happened(StrEnum):
    CHANGED = "changed"
    NEW = "new"
    REMOVED = "removed"
    DUE = "due"


class Due(NamedTuple):
    day: str
    text: str = ""  # the author's line; empty for the user's own date
    file: str = ""
    line: int = 0
    note: str = ""

    @property
    def label(self) -> str:
        return day_label(date.fromisoformat(self.day))


class FileChange(NamedTuple):
    name: str
    change: Happened
    diff: Diff


class News(NamedTuple):
    change: Happened
    key: SkillKey
    name: str
    path: str
    pack: str
    now: Subject | None
    before: Seen | None
    cost: int | None = 0  # how much more the view's catalog asks for; None if it was off when last seen
    due: Sequence[Due] = ()

    @property
    def is_plugin(self) -> bool:
        return not self.key.place

    @property
    def digests(self) -> tuple[Mapping[str, str], Mapping[str, str]]:
        return self.before.files if self.before else {}, self.now.content.digests if self.now else {}

    @property
    def files(self) -> list[str]:
        """Those that differ."""
        old, new = ({}, {}) if self.change is Happened.DUE else self.digests
        names = (name for name in {*old, *new} if old.get(name) != new.get(name))
        return sorted(names, key=lambda name: (name != SKILL_FILE, name))


def fingerprint(news: Iterable[News]) -> str:
    """Tells whether what would be accepted is still what was shown."""
    return short_id(ascii([(item.change, item.key, item.digests, item.due) for item in news]))


def dates_of(subject: Subject, seen: Seen | None, own: str | None) -> list[Due]:
    """The earliest first, without those that were accepted. The user's date stands in for the author's."""
    if own:
        return [Due(own)]
    found = (Due(day, text, file, line, note) for file, (day, line, text, note) in subject.content.deadlines)
    return sorted(due for due in found if not seen or due.day > seen.rechecked)


def is_looked_at(owner: str, folders: Iterable[str]) -> bool:
    """Whether an agent that starts in one of the folders reaches the skills of this owner."""
    return not owner or any(is_within(folder, owner) for folder in folders)


def find_news(
    view: View, baseline: Mapping[SkillKey, Seen], folders: Sequence[str] | None, own: Mapping[SkillKey, str]
) -> list[News]:
    """`folders` are the projects that have been looked at; None before the first look."""
    inventory, agent = view.inventory, view.agent.id
    subjects, today = subjects_of(inventory), date.fromtimestamp(inventory.now).isoformat()
    news = []
    for key, now in subjects.items():
        before = baseline.get(key)
        differs = before.files != now.content.digests if before else folders and is_looked_at(now.owner, folders)
        passed = [due for due in dates_of(now, before, own.get(key)) if due.day < today]
        if differs or passed:
            pack = now.skill and pack_of(inventory, now.skill)
            item = News(Happened.DUE, key, now.name, now.path, pack.name if pack else key.plugin, now, before)
            if differs:
                change = Happened.CHANGED if before else Happened.NEW
                news.append(item._replace(change=change, cost=_growth(inventory, agent, now, before)))
            if passed and now.skill and now.skill.enabled:
                news.append(item._replace(due=passed))
    news += (
        News(Happened.REMOVED, seen.key, seen.name, seen.path, seen.pack, None, seen, -seen.costs.get(agent, 0))
        for seen in baseline.values()
        if seen.key not in subjects and _is_gone(inventory, seen)
    )
    return sorted(news, key=lambda item: (item.pack, list(Happened).index(item.change), item.name, item.path))


def _growth(inventory: Inventory, agent: str, now: Subject, before: Seen | None) -> int | None:
    """A switch changes the cost too, but that is not this change's doing."""
    cost = now.costs(inventory).get(agent)
    if cost is None or (before and before.files.get(SKILL_FILE) == now.content.digests.get(SKILL_FILE)):
        return 0
    if before is None:
        return cost
    return cost - before.costs[agent] if agent in before.costs else None


def _is_gone(inventory: Inventory, seen: Seen) -> bool:
    """As against out of sight, as a skill of another project is."""
    if not seen.owner:
        return True
    workspace = inventory.workspace
    here = is_looked_at(seen.owner, (workspace.project, *workspace.added))
    return here and inventory.disk.kind(seen.key.place) is Kind.MISSING


def file_changes(disk: Disk, item: News, earlier: Callable[[str], str | None]) -> Iterator[FileChange]:
    """`earlier` gives the baseline's text for a digest."""
    old, new = item.digests
    for name in item.files:
        before = earlier(old[name]) if name in old else ""
        after = item.now.text(disk, name) if item.now and name in new else ""
        change = Happened.NEW if name not in old else Happened.CHANGED if name in new else Happened.REMOVED
        if after is None:
            why = item.now and item.now.content.unread.get(name)
            yield FileChange(
                name, change, Diff((), why or "It is not shown: it is no text, too large, or for secrets.")
            )
        elif before is None:
            note = "The earlier text was not kept" + (", so this is the whole file." if after else ".")
            yield FileChange(name, change, diff_texts("", after)._replace(note=note))
        else:
            yield FileChange(name, change, diff_texts(before, after))
