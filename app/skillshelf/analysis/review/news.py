"""Compares the skills and plugins as they are with the baseline."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from skillshelf.analysis.contents.secrets import MASK
from skillshelf.analysis.duplicates.differences import Diff, diff_texts
from skillshelf.analysis.review.dangers import dangers_of
from skillshelf.analysis.review.subjects import Subject, subjects_of
from skillshelf.analysis.view import View
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.disk import Disk, Kind, is_within
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import SkillKey, short_id
from skillshelf.model.review import Seen
from skillshelf.model.wording import day_label


class Happened(StrEnum):
    """Names the kinds of news, in the order in which they are listed."""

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


class Known(NamedTuple):
    """Holds the baseline in the form in which it is looked up."""

    seen: Mapping[SkillKey, Seen]
    folders: Sequence[str]  # the projects that have been looked at; none before the first look
    own_dates: Mapping[SkillKey, str]
    checked: Mapping[SkillKey, Sequence[str]]  # the authors' dates that the user has accepted


class FileChange(NamedTuple):
    name: str
    change: Happened
    diff: Diff


class News(NamedTuple):
    """Stands for one thing to accept. A skill that has changed and is also due is two."""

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
    def id(self) -> str:
        return f"{self.key.id}-due" if self.due else self.key.id

    @property
    def is_plugin(self) -> bool:
        return not self.key.place

    @property
    def old_digests(self) -> Mapping[str, str]:
        return self.before.files if self.before else {}

    @property
    def new_digests(self) -> Mapping[str, str]:
        return self.now.content.digests if self.now else {}

    @property
    def files(self) -> list[str]:
        """Returns the names of the files that differ, with the skill's own first."""
        if self.change is Happened.DUE:
            return []
        old = self.old_digests
        new = self.new_digests
        names = [name for name in {*old, *new} if old.get(name) != new.get(name)]
        return sorted(names, key=lambda name: (name != SKILL_FILE, name))


class Risk(NamedTuple):
    """Holds what the user should know of a change before accepting it."""

    old_version: str = ""
    new_version: str = ""
    added: Sequence[str] = ()  # a sentence for each danger that the change brings
    others: Sequence[str] = ()  # and for each that was there before, or may have been

    @property
    def versions(self) -> str:
        """Returns a phrase such as "version 1.0 → 2.0", or nothing if no new version is known."""
        if self.new_version in ("", self.old_version):
            return ""
        if not self.old_version:
            return f"version {self.new_version}"
        return f"version {self.old_version} → {self.new_version}"

    @property
    def warnings(self) -> list[str]:
        added = [f"Adds a danger: {sentence}" for sentence in self.added]
        return added + [f"Has a danger: {sentence}" for sentence in self.others]


def fingerprint(news: Iterable[News]) -> str:
    """Returns a text that tells whether what would be accepted is still what was shown."""
    parts: list[object] = []
    for item in news:
        if item.due:
            parts.append((item.key, [due.day for due in item.due]))
        else:
            parts.append((item.key, sorted(item.old_digests.items()), sorted(item.new_digests.items())))
    return short_id(ascii(parts))


def dates_of(subject: Subject, known: Known) -> list[Due]:
    """Returns a skill's dates that were not accepted, earliest first. The user's own stands in for the author's."""
    if subject.key in known.own_dates:
        return [Due(known.own_dates[subject.key])]
    checked = known.checked.get(subject.key, ())
    dates = []
    for file, deadline in subject.content.deadlines:
        if deadline.day not in checked:
            dates.append(Due(deadline.day, deadline.text, file, deadline.line, deadline.note))
    return sorted(dates)


def is_looked_at(owner: str, folders: Iterable[str]) -> bool:
    """Returns whether an agent that starts in one of the folders reaches the skills of this owner."""
    return not owner or any(is_within(folder, owner) for folder in folders)


def find_news(view: View, known: Known) -> list[News]:
    """Returns all that is new, changed, removed or due, by pack."""
    inventory = view.inventory
    subjects = subjects_of(inventory)
    today = date.fromtimestamp(inventory.now).isoformat()
    news = []
    for subject in subjects.values():
        before = known.seen.get(subject.key)
        change = _change_of(subject, before, known)
        if change:
            item = _news(inventory, change, subject, before)
            news.append(item._replace(cost=_growth(view, subject, before)))
        passed = [due for due in dates_of(subject, known) if due.day < today]
        if passed and subject.skill and subject.skill.enabled:
            item = _news(inventory, Happened.DUE, subject, before)
            news.append(item._replace(due=passed))
    for seen in known.seen.values():
        if seen.key not in subjects and _is_gone(inventory, seen):
            news.append(_removal(view, seen))
    order = list(Happened)
    return sorted(news, key=lambda item: (item.pack, order.index(item.change), item.name, item.path))


def _change_of(subject: Subject, before: Seen | None, known: Known) -> Happened | None:
    if before:
        return Happened.CHANGED if before.files != subject.content.digests else None
    if known.folders and is_looked_at(subject.owner, known.folders):
        return Happened.NEW
    return None


def _news(inventory: Inventory, change: Happened, subject: Subject, before: Seen | None) -> News:
    return News(
        change=change,
        key=subject.key,
        name=subject.name,
        path=subject.path,
        pack=subject.pack_name(inventory),
        now=subject,
        before=before,
    )


def _removal(view: View, seen: Seen) -> News:
    return News(
        change=Happened.REMOVED,
        key=seen.key,
        name=seen.name,
        path=seen.path,
        pack=seen.pack,
        now=None,
        before=seen,
        cost=-seen.costs.get(view.agent.id, 0),
    )


def _growth(view: View, now: Subject, before: Seen | None) -> int | None:
    """Returns `News.cost` for a skill that is new or changed."""
    agent = view.agent.id
    cost = now.costs(view.inventory).get(agent)
    if cost is None:
        return 0
    if before is None:
        return cost
    if before.files.get(SKILL_FILE) == now.content.digests.get(SKILL_FILE):
        return 0  # a switch changes the cost too, but that is not this change's doing
    if agent not in before.costs:
        return None
    return cost - before.costs[agent]


def _is_gone(inventory: Inventory, seen: Seen) -> bool:
    """Returns whether a missing subject was removed, and is not merely out of sight as another project's skill is."""
    if seen.is_misnamed:
        return False
    if not seen.owner:
        return True
    workspace = inventory.workspace
    is_here = is_looked_at(seen.owner, (workspace.project, *workspace.added))
    path = seen.path if seen.key.plugin else seen.key.place
    return is_here and inventory.disk.kind(path) is Kind.MISSING


def risk_of(inventory: Inventory, item: News) -> Risk:
    """Returns the versions and the dangers of what is new or changed."""
    if item.now is None or item.due:
        return Risk()
    earlier = item.before.dangers if item.before else ()
    added = []
    others = []
    for danger in dangers_of(inventory, item.now):
        if earlier is None or danger.id in earlier:
            others.append(danger.sentence)
        else:
            added.append(danger.sentence)
    return Risk(
        old_version=item.before.version if item.before else "",
        new_version=item.now.version(inventory),
        added=added,
        others=others,
    )


def file_changes(disk: Disk, item: News, kept_text: Callable[[str], str | None]) -> Iterator[FileChange]:
    """Yields the diff of each file that differs. `kept_text` gives the baseline's text for a digest."""
    for name in item.files:
        is_new = name not in item.old_digests
        before = "" if is_new else kept_text(item.old_digests[name])
        if item.now and name in item.new_digests:
            change = Happened.NEW if is_new else Happened.CHANGED
            yield FileChange(name, change, _diff_to_now(disk, item.now, name, before))
        elif before is None:
            yield FileChange(name, Happened.REMOVED, Diff((), "The earlier text was not kept."))
        else:
            yield FileChange(name, Happened.REMOVED, diff_texts(before, ""))


def _diff_to_now(disk: Disk, now: Subject, name: str, before: str | None) -> Diff:
    after = now.safe_text(disk, name)
    if after is None:
        return Diff((), _why_not_shown(disk, now, name))
    diff = diff_texts(before or "", after)
    notes = [diff.note]
    if before is None:
        notes = ["The earlier text was not kept, so this is the whole file."]
    if MASK in after:
        notes.append(f"Values that can be secrets read {MASK}, so a change to one does not show here.")
    return Diff(diff.lines, " ".join(filter(None, notes)))


def _why_not_shown(disk: Disk, now: Subject, name: str) -> str:
    if name in now.content.unread:
        return now.content.unread[name]
    reason = now.why_withheld(disk, name)
    if reason:
        return f"Its text is withheld: {reason}."
    return "It is not shown: it is no text, or too large."
