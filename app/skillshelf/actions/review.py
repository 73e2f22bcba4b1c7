"""Looks at what is new, changed, removed or due, sets a date, and keeps skillshelf's own edits from being news."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from skillshelf.actions.session import Session
from skillshelf.analysis.duplicates.sketch import as_text
from skillshelf.analysis.review.dates import read_date
from skillshelf.analysis.review.marks import file_digest, text_digest
from skillshelf.analysis.review.news import (
    Due,
    FileChange,
    Happened,
    Known,
    News,
    dates_of,
    file_changes,
    find_news,
    is_looked_at,
)
from skillshelf.analysis.review.own_edits import with_own_edit
from skillshelf.analysis.review.records import record_of
from skillshelf.analysis.review.subjects import Subject, misnamed_subjects, subjects_of
from skillshelf.analysis.review.version_1 import Conversion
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
    since: float | None  # the first look, be that the dashboard's first scan or a review
    covered: int  # skills
    partly_read: Sequence[Subject]
    is_first: bool = False

    @property
    def verdict(self) -> str:
        if self.news:
            counts = Counter(item.change for item in self.news)
            parts = [f"{counts[change]:,} {change}" for change in Happened if counts[change]]
            return f"To review: {', '.join(parts)}."
        if self.is_first or not self.since:
            return "No date in your skills has passed."
        return f"Nothing is new, changed, removed or due among {count(self.covered, 'skill')}."

    @property
    def basis(self) -> str:
        """Returns a sentence on what the skills are compared with."""
        if self.is_first or not self.since:
            return f"This is your first look, so changes to your {count(self.covered, 'skill')} count from now."
        day = day_label(date.fromtimestamp(self.since))
        return f"Changes count from {day}, when skillshelf first recorded your skills, or from your last accept."

    @property
    def not_compared(self) -> str:
        """Returns whose files are not all compared, as in "2 skills and 1 plugin"."""
        counts = Counter("skill" if subject.skill else "plugin" for subject in self.partly_read)
        return " and ".join(count(number, noun) for noun, number in counts.items())


def current_baseline(session: Session) -> Baseline:
    """Returns the baseline as it is on the disk, after converting one of an earlier format."""
    reviews = Reviews(session.shelf.folder)
    stamp = None
    with suppress(OSError):
        status = reviews.path.stat()
        stamp = status.st_ino, status.st_mtime_ns, status.st_size
    with suppress(UnreadableError):
        session.shelf.snapshot.content(str(reviews.path))  # so that open pages hear of another process's accept
    baseline = session.view.inventory.cached(Baseline, reviews.read, stamp)
    if baseline.needs_upgrade:
        return _upgrade(session.view.inventory, reviews)
    return baseline


def _upgrade(inventory: Inventory, reviews: Reviews) -> Baseline:
    with reviews.editing() as (baseline, texts):
        if baseline.needs_upgrade:  # another process may have been quicker
            conversion = Conversion(inventory, reviews.text, texts.add)
            old = {seen.key: seen for seen in baseline.seen}
            baseline.checked = [conversion.checked_dates(latest, old[latest.key]) for latest in baseline.checked]
            if baseline.since:
                baseline.seen = conversion.records(baseline.seen)
            baseline.needs_upgrade = False
            texts.replaces_all = True
    return baseline


def known_from(baseline: Baseline) -> Known:
    return Known(
        seen={record.key: record for record in baseline.seen},
        folders=baseline.folders,
        own_dates=dict(baseline.dates),
        checked=dict(baseline.checked),
    )


def _review(session: Session, baseline: Baseline) -> Review:
    subjects = subjects_of(session.view.inventory).values()
    return Review(
        news=find_news(session.view, known_from(baseline)),
        since=baseline.since,
        covered=sum(1 for subject in subjects if subject.skill),
        partly_read=[subject for subject in subjects if subject.content.unread],
    )


def waiting(session: Session) -> Review:
    """Returns the review for a mention on another page, which does not count as a look."""
    return _review(session, current_baseline(session))


def look(session: Session) -> Review:
    """Returns the review. The first look takes the baseline, and the first in a project adds that project's skills."""
    inventory = session.view.inventory
    baseline = current_baseline(session)
    is_first = not baseline.since
    folders = {inventory.workspace.project, *inventory.workspace.added}
    folders.update(subject.owner for subject in subjects_of(inventory).values() if subject.owner)
    if is_first or not folders.issubset(baseline.folders):
        with Reviews(session.shelf.folder).editing() as (baseline, texts):
            _take_first_look(inventory, baseline, texts)
            baseline.folders = sorted(folders.union(baseline.folders))
    review = _review(session, baseline)
    Reviews(session.shelf.folder).erase_texts(_private_digests(inventory, baseline))
    return review._replace(is_first=is_first)


def _private_digests(inventory: Inventory, baseline: Baseline) -> Iterator[str]:
    """Yields the recorded digest of each file that is withheld. It may not have been when it was copied."""
    subjects = subjects_of(inventory)
    for record in baseline.seen:
        subject = subjects.get(record.key)
        if subject is None:
            continue
        for name, digest in record.files.items():
            if subject.why_withheld(inventory.disk, name):
                yield digest


def _take_first_look(inventory: Inventory, baseline: Baseline, texts: Texts) -> None:
    """Records each subject that no earlier look could have reached."""
    records = {record.key: record for record in baseline.seen}
    for subject in (*subjects_of(inventory).values(), *misnamed_subjects(inventory)):
        was_in_reach = baseline.since and is_looked_at(subject.owner, baseline.folders)
        if not was_in_reach and subject.key not in records:
            records[subject.key] = record_with_texts(inventory, subject, texts)
    baseline.seen = list(records.values())
    if not baseline.since:
        baseline.since = time.time()
        texts.replaces_all = True  # those of a baseline that was moved away


def record_with_texts(inventory: Inventory, subject: Subject, texts: Texts) -> Seen:
    """Returns a record of the subject, and adds the texts that a later diff needs."""
    for digest, text in subject.copies(inventory.disk):
        texts.add(digest, text)
    return record_of(inventory, subject)


def find_key(session: Session, news: Sequence[News], typed: str) -> SkillKey:
    """Returns the key of what the user typed: a skill, or a plugin or removed skill that waits."""
    inventory = session.view.inventory
    path = session.shelf.workspace.absolute(typed, os.getcwd())
    not_skills = [item for item in news if item.is_plugin or not item.now]
    named = [item for item in not_skills if _is_named(item, typed, path)]
    try:
        key = resolve(inventory, typed, session.view.choice.agent).key
    except RefusalError:
        if not named:
            raise
    else:
        skill_waits = any(item.key == key for item in news)
        if skill_waits or not named:
            return key
    if len(named) > 1:
        paths = "".join(f"\n  {inventory.workspace.shorten(item.path)}" for item in named)
        raise RefusalError(f"“{typed}” names {len(named)} things that wait. Give the path of one:{paths}")
    return named[0].key


def _is_named(item: News, typed: str, path: str) -> bool:
    without_plugin = item.name.rpartition(":")[2]
    without_marketplace = item.name.rpartition("@")[0]
    if typed in (item.name, without_plugin, without_marketplace):
        return True
    return path in (item.path, os.path.dirname(item.path))


def changes_in(session: Session, item: News) -> list[FileChange]:
    """Returns the diff of each file that differs."""
    return list(file_changes(session.view.inventory.disk, item, Reviews(session.shelf.folder).text))


def dates(session: Session, key: SkillKey) -> Sequence[Due] | None:
    """Returns a skill's dates, passed or not, earliest first. Returns None for one that reviews do not cover."""
    known = known_from(current_baseline(session))
    subject = subjects_of(session.view.inventory).get(key)
    if subject is None:
        return None
    return dates_of(subject, known)


def set_date(session: Session, key: SkillKey, typed: str) -> str:
    """Sets the user's date for a skill, or takes it away if `typed` is empty. Returns a sentence on the result."""
    subject = subjects_of(session.view.inventory).get(key)
    if not subject or not subject.skill:
        raise RefusalError("Only a skill that an agent can load from a file has a date.")
    day = _typed_day(typed) if typed else None
    with Reviews(session.shelf.folder).editing() as (baseline, _):
        baseline.dates = [own for own in baseline.dates if own.key != key]
        if day:
            baseline.dates.append(OwnDate(key, day.isoformat()))
    session.shelf.show_anew()
    if day is None:
        return f"{subject.name} has no date of yours."
    return f"{subject.name} is due after {day_label(day)}."


def _typed_day(typed: str) -> date:
    read = read_date(typed.strip())
    if read is None:
        raise RefusalError(f"“{typed[:50]}” is not a date. Write it as 2026-08-30.")
    day, ambiguity = read
    if ambiguity:
        raise RefusalError(f"“{typed[:50]}” is ambiguous. Write it as 2026-08-30.")
    return day


def note_own_edit(session: Session, keys: Iterable[SkillKey], before: Mapping[SkillKey, bytes] | None = None) -> None:
    """Keeps the latest change's edits and renames of skills' own files from being news. What waited still does.

    `before` holds each file as it was just before. Without it, the edit is taken to be all that differs in the name,
    the description and the form of the frontmatter. A baseline that cannot be used is left for the next look to report.
    """
    session.renew()
    with suppress(RefusalError):
        if not current_baseline(session).since:
            return
        inventory = session.view.inventory
        renamed = _renamed(session)
        reviews = Reviews(session.shelf.folder)
        with reviews.editing() as (baseline, texts):
            records = {record.key: record for record in baseline.seen}
            for old_key, subject in renamed.items():
                if old_key in records:  # a skill with no record is new under either name
                    records[subject.key] = _moved(inventory, records.pop(old_key), subject)
            for key in keys:
                now = renamed.get(key) or _subject_by_any_key(inventory, key)
                if now and now.key in records:
                    content = before.get(key) if before else None
                    records[now.key] = _edited(inventory, now, records[now.key], content, reviews, texts)
            baseline.seen = list(records.values())
        session.shelf.show_anew()


def _renamed(session: Session) -> dict[SkillKey, Subject]:
    """Returns the skills whose file the latest change renamed from or to SKILL.md, by the key that they had."""
    changes = session.history.changes
    moves = changes[-1].moves if changes else ()
    sources = {move.destination: move.source for move in moves if move.source.lower() == move.destination.lower()}
    if not sources:
        return {}
    inventory = session.view.inventory
    subjects = (*subjects_of(inventory).values(), *misnamed_subjects(inventory))
    return {SkillKey(sources[subject.path]): subject for subject in subjects if subject.path in sources}


def _moved(inventory: Inventory, record: Seen, subject: Subject) -> Seen:
    """Returns the record under the subject's key and name, with the files and dangers that the user saw."""
    return record_of(inventory, subject)._replace(files=record.files, version=record.version, dangers=record.dangers)


def _subject_by_any_key(inventory: Inventory, key: SkillKey) -> Subject | None:
    skill = inventory.by_key.get(key)
    return subjects_of(inventory).get(skill.key) if skill else None


def _edited(
    inventory: Inventory, now: Subject, seen: Seen, before: bytes | None, reviews: Reviews, texts: Texts
) -> Seen:
    """Returns the record with the edit in it. `before` is the skill's file just before the edit, if that is known."""
    after = now.safe_text(inventory.disk, SKILL_FILE)
    if after is None:
        return _edited_without_text(now, seen, before)
    if before is not None and file_digest(before) == seen.files[SKILL_FILE]:
        text = after
    else:
        earlier = reviews.text(seen.files[SKILL_FILE])
        if earlier is None:
            return seen
        text = with_own_edit(earlier, None if before is None else as_text(before), after)
    digest = text_digest(text)
    texts.add(digest, text)
    seen = seen._replace(files=seen.files | {SKILL_FILE: digest})
    if text == after:
        seen = seen._replace(costs=now.costs(inventory))
    return seen


def _edited_without_text(now: Subject, seen: Seen, before: bytes | None) -> Seen:
    """Goes by the digests alone, as for a file that an undo has put back into UTF-16."""
    if before is None or file_digest(before) != seen.files[SKILL_FILE]:
        return seen
    return seen._replace(files=seen.files | {SKILL_FILE: now.content.digests[SKILL_FILE]})
