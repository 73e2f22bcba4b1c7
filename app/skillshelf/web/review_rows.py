"""Prepares what the Review's templates show."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from skillshelf.analysis.pack_totals import pack_totals
from skillshelf.analysis.packs import Pack
from skillshelf.analysis.review.news import Happened, News, Risk, fingerprint, risk_of
from skillshelf.analysis.review.subjects import Subject
from skillshelf.analysis.view import View
from skillshelf.model.keys import short_id
from skillshelf.model.wording import sentence_case, some

_FILES_NAMED = 3


class AcceptButton(NamedTuple):
    label: str
    unseen: str  # the rest of the label, for a screen reader
    shown: str  # the fingerprint of what it accepts
    news_id: str = ""  # with neither this nor a pack, it accepts all
    pack_id: str = ""
    warning: str = ""


class Row(NamedTuple):
    """Holds one item of news, with all that stands beside its Accept."""

    item: News
    risk: Risk
    effect: str  # a sentence on the budget

    @property
    def title(self) -> str:
        return "The plugin's own files" if self.item.is_plugin else self.item.name

    @property
    def summary(self) -> str:
        """Returns sentences on the versions and the budget."""
        versions = self.risk.versions
        if not versions:
            return self.effect
        return f"{sentence_case(versions)}. {self.effect}"

    @property
    def files(self) -> str:
        """Returns a sentence that names the files, or "" if none has changed."""
        files = self.item.files
        if not files:
            return ""
        label = "File" if len(files) == 1 else "Files"
        return f"{label}: {some(files, _FILES_NAMED)}."

    @property
    def button(self) -> AcceptButton:
        label = "Mark as checked" if self.item.due else "Accept"
        return AcceptButton(label, self.item.name, fingerprint([self.item]), news_id=self.item.id)


class PackGroup(NamedTuple):
    """Holds the rows of one pack that are on the page."""

    id: str
    title: str
    rows: Sequence[Row]
    button: AcceptButton | None


class Origin(NamedTuple):
    """Holds the figures of one pack, or of the skills that are from none."""

    pack: Pack | None
    on: int
    total: int
    uses: int
    share: float | None  # of the budget; None if there is no budget

    @property
    def percent(self) -> str:
        return f"{self.share or 0:.0%}"

    @property
    def meter(self) -> float:
        return min(self.share or 0, 1)


class NotCompared(NamedTuple):
    subject: Subject
    files: Sequence[tuple[str, str]]  # the first few, each with the reason


def rows_of(view: View, news: Sequence[News]) -> list[Row]:
    return [Row(item, risk_of(view.inventory, item), _effect(view, item)) for item in news]


def _effect(view: View, item: News) -> str:
    if item.cost is None or item.change is Happened.DUE:
        return ""
    if item.cost == 0:
        return "No effect on the budget." if view.catalog.known else ""
    direction = "more" if item.cost > 0 else "less"
    sentence = f"The catalog asks for {abs(item.cost):,} {view.window.unit} {direction}"
    if view.window.budget:
        sentence += f", {abs(item.cost) / view.window.budget:.1%} of the budget"
    return f"{sentence}."


def accept_all(rows: Sequence[Row]) -> AcceptButton | None:
    """Returns the button for all the news, unless there is only one item, which has its own."""
    if len(rows) < 2:
        return None
    return _button_for(rows, f"Accept all {len(rows):,}")


def _button_for(rows: Sequence[Row], label: str) -> AcceptButton:
    dangerous = [row.item.name for row in rows if row.risk.added]
    warning = f"This adds a danger in {some(dangerous, _FILES_NAMED)}." if dangerous else ""
    return AcceptButton(label, unseen="", shown=fingerprint(row.item for row in rows), warning=warning)


def pack_groups(on_page: Sequence[Row], rows: Sequence[Row]) -> list[PackGroup]:
    """Returns the page's rows by pack. A pack's button also covers its rows on other pages."""
    groups = []
    for pack, shown in groupby(on_page, lambda row: row.item.pack):
        of_pack = [row for row in rows if row.item.pack == pack]
        button = None
        if 1 < len(of_pack) < len(rows):
            button = _button_for(of_pack, f"Accept these {len(of_pack):,}")
            button = button._replace(unseen=f"of {pack or 'no pack'}", pack_id=short_id(pack))
        groups.append(PackGroup(short_id(pack), pack or "From no known pack", list(shown), button))
    return groups


def origins(view: View) -> list[Origin]:
    return [
        Origin(pack=total.pack, on=total.on, total=len(total.skills), uses=total.uses, share=total.share)
        for total in pack_totals(view)
    ]


def not_compared(subjects: Sequence[Subject]) -> list[NotCompared]:
    return [NotCompared(subject, list(subject.content.unread.items())[:_FILES_NAMED]) for subject in subjects]
