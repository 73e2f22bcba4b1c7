"""Looking at what is new, changed, removed or due, accepting it, and setting a date."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from skillshelf.actions.session import Session
from skillshelf.analysis.duplicates.sketch import as_text
from skillshelf.analysis.review.dates import read_date
from skillshelf.analysis.review.news import (
    Due,
    FileChange,
    Happened,
    News,
    dates_of,
    file_changes,
    find_news,
    fingerprint,
    is_looked_at,
)
from skillshelf.analysis.review.own_edits import with_own_edit
from skillshelf.analysis.review.subjects import Subject, file_digest, subjects_of, text_digest
from skillshelf.analysis.search.lookup import resolve
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import SkillKey
from skillshelf.model.review import OwnDate, Seen
from skillshelf.model.wording import count, day_label
from skillshelf.store.reviews import Baseline, Reviews, Texts


class Review(NamedTuple):
    news: Sequence[News]
    since: float | None  # the first look
    covered: int  # skills
    partly_read: Sequence[Subject]
    is_first: bool = False

    @property
    def verdict(self) -> str:
        if self.news:
            counts = Counter(item.change for item in self.news)
            return f"To review: {', '.join(f'{counts[change]:,} {change}' for change in Happened if counts[change])}."
        if self.is_first or not self.since:
            return "No date in your skills has passed."
        return f"Nothing is new, changed, removed or due among {count(self.covered, 'skill')}."

    @property
    def basis(self) -> str:
        if self.is_first or not self.since:
            return f"This is your first look, so changes to your {count(self.covered, 'skill')} count from now."
        return (
            f"Changes count from your first look, on {day_label(date.fromtimestamp(self.since))}, or your last accept."
        )


def _baseline(session: Session) -> Baseline:
    reviews = Reviews(session.shelf.folder)
    basis = None
    with suppress(OSError):
        status = reviews.path.stat()
        basis = status.st_ino, status.st_mtime_ns, status.st_size
    with suppress(UnreadableError):
        session.shelf.snapshot.content(str(reviews.path))  # so that open pages hear of another process's accept
    return session.view.inventory.cached(Baseline, reviews.read, basis)


def _review(session: Session, baseline: Baseline) -> Review:
    seen = {record.key: record for record in baseline.seen}
    news = find_news(session.view, seen, baseline.folders if baseline.since else None, dict(baseline.dates))
    skills = [subject for subject in subjects_of(session.view.inventory).values() if subject.skill]
    return Review(news, baseline.since, len(skills), [subject for subject in skills if subject.content.unread])


def waiting(session: Session) -> Review:
    """For a mention on another page, which does not count as a look."""
    return _review(session, _baseline(session))


def look(session: Session) -> Review:
    """The first look is the baseline, and so is the first in each project for that project's own skills."""
    inventory, baseline = session.view.inventory, _baseline(session)
    subjects, is_first = subjects_of(inventory).values(), not baseline.since
    here = {inventory.workspace.project, *inventory.workspace.added, *(s.owner for s in subjects if s.owner)}
    if is_first or not here.issubset(baseline.folders):
        with Reviews(session.shelf.folder).editing() as (baseline, texts):
            known = {record.key for record in baseline.seen}
            unseen = [s for s in subjects if not baseline.since or not is_looked_at(s.owner, baseline.folders)]
            baseline.seen = [*baseline.seen, *(_record(inventory, s, texts) for s in unseen if s.key not in known)]
            baseline.since, baseline.folders = baseline.since or time.time(), sorted(here.union(baseline.folders))
    return _review(session, baseline)._replace(is_first=is_first)


def _record(inventory: Inventory, subject: Subject, texts: Texts) -> Seen:
    for name in subject.content.kept:
        if (text := subject.text(inventory.disk, name)) is not None:
            texts.add(text_digest(text), text)
    return subject.seen(inventory)


def find_key(session: Session, news: Sequence[News], typed: str) -> SkillKey:
    """What waits can also be a plugin, or a skill that is no longer on disk."""
    inventory, path = session.view.inventory, session.shelf.workspace.absolute(typed, os.getcwd())
    gone = {
        item.key
        for item in news
        if item.is_plugin or not item.now
        if typed in (item.name, item.name.rpartition(":")[2], item.name.rpartition("@")[0])
        or path in (item.path, os.path.dirname(item.path))
    }
    try:
        key = resolve(inventory, typed, session.view.choice.agent).key
    except RefusalError:
        if not gone:
            raise
    else:
        if not gone or any(item.key == key for item in news):
            return key
    if len(gone) > 1:
        paths = "".join(f"\n  {inventory.workspace.shorten(item.path)}" for item in news if item.key in gone)
        raise RefusalError(f"“{typed}” names {len(gone)} things that wait. Give the path of one:{paths}")
    return gone.pop()


def changes_in(session: Session, item: News) -> list[FileChange]:
    return list(file_changes(session.view.inventory.disk, item, Reviews(session.shelf.folder).text))


def accept(session: Session, keys: Iterable[SkillKey], shown: str | None = None) -> Sequence[News]:
    """Gives what was accepted. `shown` is the fingerprint of what the user saw of these."""
    session.renew()
    inventory, wanted = session.view.inventory, set(keys)
    with Reviews(session.shelf.folder).editing() as (baseline, texts):
        news = [item for item in _review(session, baseline).news if item.key in wanted]
        if shown not in (None, fingerprint(news)):
            raise RefusalError("It has changed again since it was shown, so nothing was accepted. Look once more.")
        seen = {record.key: record for record in baseline.seen}
        for item in news:
            if not item.now:
                del seen[item.key]
                continue
            rechecked = max([due.day for due in item.due] + [seen[item.key].rechecked if item.key in seen else ""])
            seen[item.key] = _record(inventory, item.now, texts)._replace(rechecked=rechecked)
        done = {item.key for item in news if item.due or not item.now}
        baseline.seen, baseline.dates = list(seen.values()), [own for own in baseline.dates if own.key not in done]
    session.shelf.show_anew()
    return news


def dates(session: Session, key: SkillKey) -> Sequence[Due] | None:
    """Passed or not, the earliest first. None for a skill that reviews do not cover."""
    baseline, subject = _baseline(session), subjects_of(session.view.inventory).get(key)
    seen = next((record for record in baseline.seen if record.key == key), None)
    return subject and dates_of(subject, seen, dict(baseline.dates).get(key))


def set_date(session: Session, key: SkillKey, typed: str) -> str:
    """An empty text takes the user's date away. Gives a sentence on the result."""
    subject, read = subjects_of(session.view.inventory).get(key), read_date(typed.strip())
    if not subject or not subject.skill:
        raise RefusalError("Only a skill that an agent can load from a file has a date.")
    if typed and (not read or read[1]):
        raise RefusalError(f"“{typed[:50]}” is {'ambiguous' if read else 'not a date'}. Write it as 2026-08-30.")
    with Reviews(session.shelf.folder).editing() as (baseline, _):
        own = [OwnDate(key, read[0].isoformat())] if read else []
        baseline.dates = [*(other for other in baseline.dates if other.key != key), *own]
    session.shelf.show_anew()
    return f"{subject.name} is due after {day_label(read[0])}." if read else f"{subject.name} has no date of yours."


def note_own_edit(session: Session, keys: Iterable[SkillKey], before: Mapping[SkillKey, bytes] | None = None) -> None:
    """After skillshelf has edited these skills' own files. That edit is no news, and what waited before it still is.

    `before` holds each file as it was just before. Without it, the edit is taken to be all that differs in the name,
    the description and the form of the frontmatter. A baseline that cannot be used is left for the next look to report.
    """
    session.renew()
    with suppress(RefusalError):
        if not _baseline(session).since:
            return
        inventory, reviews = session.view.inventory, Reviews(session.shelf.folder)
        subjects, latest = subjects_of(inventory), next(reversed(session.history.changes), None)
        with reviews.editing() as (baseline, texts):
            seen = {record.key: record for record in baseline.seen}
            for source, destination in latest.moves if latest else ():
                if source.lower() == destination.lower():  # only a rightly named file loads, and has a record
                    seen.pop(SkillKey(source), None)
                    if renamed := subjects.get(SkillKey(destination)):
                        seen[renamed.key] = _record(inventory, renamed, texts)
            for key in keys:
                now = (skill := inventory.by_key.get(key)) and subjects.get(skill.key)
                if now and (record := seen.get(now.key)):
                    earlier = reviews.text(record.files[SKILL_FILE])
                    seen[now.key] = _edited(inventory, now, record, earlier, (before or {}).get(key), texts)
            baseline.seen = list(seen.values())
        session.shelf.show_anew()


def _edited(
    inventory: Inventory, now: Subject, seen: Seen, earlier: str | None, before: bytes | None, texts: Texts
) -> Seen:
    if (after := now.text(inventory.disk, SKILL_FILE)) is None:
        return seen
    if before is not None and file_digest(before) == seen.files[SKILL_FILE]:
        text = after
    elif earlier is not None:
        text = with_own_edit(earlier, None if before is None else as_text(before), after)
    else:
        return seen
    texts.add(text_digest(text), text)
    costs = now.costs(inventory) if text == after else seen.costs
    return seen._replace(files=seen.files | {SKILL_FILE: text_digest(text)}, costs=costs)
