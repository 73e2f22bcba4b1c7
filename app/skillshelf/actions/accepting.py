"""Accepts news of the review, as a change that is in the history and can be undone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillshelf.actions.changing import Outcome, change
from skillshelf.actions.review import current_baseline, known_from, record_with_texts
from skillshelf.actions.session import Session
from skillshelf.analysis.review.news import Known, News, find_news, fingerprint
from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Plan, RecordEdit
from skillshelf.model.review import CheckedDates, OwnDate
from skillshelf.model.wording import some
from skillshelf.store.reviews import Reviews, Texts


def accept(session: Session, news: Sequence[News], shown: str) -> Outcome:
    """Takes this news as seen. `shown` is the fingerprint of what the user saw, and anything else is refused."""
    reviews = Reviews(session.shelf.folder)
    ids = {item.id for item in news}

    def make_plan(view: View) -> Plan:
        known = known_from(current_baseline(session))
        wanted = [item for item in find_news(view, known) if item.id in ids]
        if not wanted or fingerprint(wanted) != shown:
            raise RefusalError("It has changed again since it was shown, so nothing was accepted. Look once more.")
        acceptance = _Acceptance(view, known, reviews)
        plan = acceptance.plan(wanted)
        reviews.prepare_for_plan(acceptance.texts)
        return plan

    outcome = change(session, make_plan)
    _update_listed(reviews, dropped=news)
    return outcome


class _Acceptance:
    """Turns news into edits of the baseline, and collects the texts that the new records name."""

    def __init__(self, view: View, known: Known, reviews: Reviews) -> None:
        self._inventory = view.inventory
        self._known = known
        self._reviews = reviews
        self.texts = Texts()

    def plan(self, news: Sequence[News]) -> Plan:
        edits: list[RecordEdit] = []
        for item in news:
            if item.due:
                edits += self._passed_dates(item)
            elif item.now:
                record = record_with_texts(self._inventory, item.now, self.texts)
                edits.append(self._reviews.record_edit("seen", item.before, record, f"Mark {item.name} as seen"))
            else:
                edits += self._removal(item)
        names = some((item.name for item in news), 5)
        return Plan(f"Accept {names} in the review", records=tuple(edits), scope=None)

    def _passed_dates(self, item: News) -> Iterator[RecordEdit]:
        """Marks the dates as checked. The user's own date goes, and counts for the author's up to that day."""
        assert item.now
        yield from self._without_own_date(item)
        latest = max(due.day for due in item.due)
        days = {deadline.day for _, deadline in item.now.content.deadlines if deadline.day <= latest}
        before = self._checked(item)
        if before:
            days.update(before.days)
        after = CheckedDates(item.key, sorted(days))
        if days and after != before:
            yield self._reviews.record_edit("checked", before, after, f"Take the dates of {item.name} as checked")

    def _removal(self, item: News) -> Iterator[RecordEdit]:
        yield self._reviews.record_edit("seen", item.before, None, f"Forget {item.name}, which is gone")
        yield from self._without_own_date(item)
        checked = self._checked(item)
        if checked:
            yield self._reviews.record_edit("checked", checked, None, f"Forget the dates of {item.name}")

    def _without_own_date(self, item: News) -> Iterator[RecordEdit]:
        if item.key in self._known.own_dates:
            own = OwnDate(item.key, self._known.own_dates[item.key])
            yield self._reviews.record_edit("dates", own, None, f"Clear your date for {item.name}")

    def _checked(self, item: News) -> CheckedDates | None:
        if item.key not in self._known.checked:
            return None
        return CheckedDates(item.key, self._known.checked[item.key])


class Selection(NamedTuple):
    """Divides the news that a command was asked to accept."""

    taken: Sequence[News] = ()
    unseen: Sequence[News] = ()  # it arrived or changed after the list was printed
    still_due: Sequence[News] = ()  # the dates of the one skill whose change is taken


def select(session: Session, news: Sequence[News], is_one_skill: bool) -> Selection:
    """Returns what a command may accept. If some of this news was listed earlier, that is only what was listed.

    A page needs none of this, as each of its buttons names what it takes.
    """
    still_due = []
    if is_one_skill and len(news) > 1:
        still_due = [item for item in news if item.due]
        news = [item for item in news if not item.due]
    listed = Reviews(session.shelf.folder).listed.read().fingerprints
    if not any(item.id in listed for item in news):
        return Selection(taken=news, still_due=still_due)
    taken = []
    unseen = []
    for item in news:
        if listed.get(item.id) == fingerprint([item]):
            taken.append(item)
        else:
            unseen.append(item)
    return Selection(taken, unseen, still_due)


def note_listed(session: Session, news: Sequence[News]) -> None:
    """Remembers the news that a command has printed, for `select`."""
    _update_listed(Reviews(session.shelf.folder), added=news)


def _update_listed(reviews: Reviews, added: Sequence[News] = (), dropped: Sequence[News] = ()) -> None:
    old = reviews.listed.read().fingerprints
    new = old | {item.id: fingerprint([item]) for item in added}
    for item in dropped:
        new.pop(item.id, None)
    if new != old:
        with reviews.listed.editing() as listed:
            listed.fingerprints = new
