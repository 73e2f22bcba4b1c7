"""The catalog that an agent last sent, beside the one predicted for the same project and model."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.logs import UNEXPLAINED, ChangedSince, Learner, SentCatalog, SentEntry
from skillshelf.model.placement import Placement, State
from skillshelf.model.wording import count


class DifferenceCause(StrEnum):
    """In the order in which they are shown."""

    UNEXPLAINED = "Unexplained: sent, but nothing on disk accounts for it"
    FILES = "Files or settings changed since"
    REMOVED = "Not on disk: removed since, or unexplained"
    CLIENT = "Another version of the client"
    BUDGET = "Another budget than expected"
    UNKNOWN = "No cause found"
    RANKING = "Skills used since changed the ranking"
    KNOCK_ON = "The other differences changed the room left"


class ComparedLine(NamedTuple):
    name: str
    sent: str  # empty if it was not sent
    predicted: str
    cause: DifferenceCause | None  # None where the two agree


class SelfCheck(NamedTuple):
    sent: SentCatalog
    catalog: Catalog
    lines: Sequence[ComparedLine]
    in_order: bool
    warnings: Sequence[str]
    observations: Sequence[str]

    @property
    def differences(self) -> Sequence[ComparedLine]:
        return [line for line in self.lines if line.cause]

    @property
    def matches(self) -> bool:
        return self.in_order and not self.differences

    @property
    def causes(self) -> Sequence[tuple[DifferenceCause, Sequence[ComparedLine]]]:
        differences = self.differences
        return [
            (cause, lines)
            for cause in DifferenceCause
            if (lines := [line for line in differences if line.cause is cause])
        ]

    @property
    def verdict(self) -> str:
        if self.differences:
            entries = count(len(self.differences), "entry", "entries")
            return f"The preview differs from your last conversation in {entries}."
        if not self.in_order:
            return "The preview has the entries of your last conversation, in another order."
        return "The preview matches your last conversation."


class _Pair(NamedTuple):
    name: str
    sent: SentEntry | None
    entry: Entry | None

    @property
    def lines(self) -> tuple[str, str]:
        """An unexplained entry is in the preview only as a copy of the log, which is no prediction."""
        predicted = self.entry.line if self.entry and self.entry.placement.source != UNEXPLAINED else ""
        return self.sent.line if self.sent else "", predicted

    @property
    def only_cut_differently(self) -> bool:
        """Both sides have the same text, and differ in how much of it fitted or in how a path is written."""
        if not self.sent or not self.entry:
            return False
        cut = self.sent.text != self.entry.sent_text or self.sent.file == self.entry.placement.file
        return cut and self.entry.placement.text.startswith(self.sent.text)


def self_check(view: View, sent: SentCatalog, changed: ChangedSince) -> SelfCheck:
    learner = view.agent.learner
    assert learner  # no catalog is kept for an agent that has none
    pairs = _pairs(sent, view.catalog)
    judge = _Judge(view, sent, changed, learner)
    direct = [judge.direct_cause(pair) for pair in pairs]
    budget = _budget_warning(pairs, view.catalog, learner, direct) if not judge.settings_changed else ""
    indirect = judge.indirect_cause(bool(budget), any(direct))
    lines = [
        ComparedLine(pair.name, *pair.lines, cause or (indirect if pair.lines[0] != pair.lines[1] else None))
        for pair, cause in zip(pairs, direct, strict=True)
    ]
    in_order = [entry.line for entry in sent.entries] == [entry.line for entry in view.catalog.sent]
    warnings = [budget] if budget else []
    if any(placement.source == UNEXPLAINED for placement in view.setup.placements):
        warnings.append("Unexplained entries count against the budget in that project only, as they were last sent.")
    if judge.other_client and not (in_order and not any(direct)):
        warnings.append(f"It came from version {sent.version}. The rules here are those of {view.agent.version}.")
    observations = view.inventory.workspace.learned.get(view.agent.id)
    return SelfCheck(
        sent, view.catalog, lines, in_order, warnings, list(learner.summary(observations)) if observations else []
    )


def _pairs(sent: SentCatalog, catalog: Catalog) -> list[_Pair]:
    """Namesakes pair up by file where the log has one, and else in order."""
    files = {entry.file for entry in sent.entries} & catalog.by_file.keys()
    groups: dict[tuple[str, str], tuple[list[SentEntry], list[Entry]]] = defaultdict(lambda: ([], []))
    for was in sent.entries:
        groups[was.name, was.file if was.file in files else ""][0].append(was)
    for entry in catalog.entries:
        groups[entry.placement.name, entry.placement.file if entry.placement.file in files else ""][1].append(entry)
    return [_Pair(name, *sides) for (name, _), group in groups.items() for sides in zip_longest(*group)]


class _Judge:
    def __init__(self, view: View, sent: SentCatalog, changed: ChangedSince, learner: Learner) -> None:
        self._changed = changed
        self._named = {placement.name: placement for placement in view.setup.placements}
        self._used_since = any((p.last_used or 0) > sent.moment for p in view.setup.placements)
        self._drops = learner.drops
        self.settings_changed = any(map(changed, learner.settings_files(view.setup)))
        self.other_client = sent.version not in ("", view.agent.version)

    def direct_cause(self, pair: _Pair) -> DifferenceCause | None:
        """None where the lines agree, or where only the sharing of the budget sets them apart."""
        if pair.lines[0] == pair.lines[1]:
            return None
        placement = pair.entry.placement if pair.entry else self._named.get(pair.name)
        if placement is None:
            is_there = pair.sent and pair.sent.file and not self._changed(pair.sent.file)
            return DifferenceCause.UNEXPLAINED if is_there else DifferenceCause.REMOVED
        if placement.source == UNEXPLAINED:
            return DifferenceCause.UNEXPLAINED
        if self._file_changed(placement, pair):
            return DifferenceCause.FILES
        if pair.only_cut_differently or (pair.entry and pair.entry.state is State.DROPPED):
            return None
        if self.settings_changed:
            return DifferenceCause.FILES
        return None if pair.entry and not pair.sent and placement.path and self._drops else self._last_resort

    def _file_changed(self, placement: Placement, pair: _Pair) -> bool:
        if not placement.path:
            return False
        # A skill that was moved in keeps its own time, but changes that of its root.
        moved = not (pair.sent and pair.entry) and placement.source.root and self._changed(placement.source.root)
        return placement.parked or bool(moved) or self._changed(placement.path)

    def indirect_cause(self, other_budget: bool, other_differences: bool) -> DifferenceCause:
        if other_budget:
            return DifferenceCause.BUDGET
        if other_differences:
            return DifferenceCause.KNOCK_ON
        if self.settings_changed:
            return DifferenceCause.FILES
        return DifferenceCause.RANKING if self._used_since else self._last_resort

    @property
    def _last_resort(self) -> DifferenceCause:
        return DifferenceCause.CLIENT if self.other_client else DifferenceCause.UNKNOWN


def _budget_warning(
    pairs: Sequence[_Pair], catalog: Catalog, learner: Learner, causes: Sequence[DifferenceCause | None]
) -> str:
    """What was sent fitted the real budget, and the cheapest text that was cut did not."""
    window = catalog.window
    if window.budget is None or all(pair.lines[0] == pair.lines[1] for pair in pairs):
        return ""
    used = catalog.overhead + sum(learner.cost(pair.sent.line, window.unit) for pair in pairs if pair.sent)
    unchanged = [(pair.sent, pair.entry) for pair, cause in zip(pairs, causes, strict=True) if pair.entry and not cause]
    lost = (entry.full_cost - (learner.cost(was.line, window.unit) if was else 0) for was, entry in unchanged)
    slack = max(0, catalog.overhead) if any(causes) else 0  # other entries can mean another overhead
    most = min((used + slack + cost - 1 for cost in lost if cost > 0), default=None)
    # Names and protected text are sent whatever the budget, so they alone prove nothing.
    optional = any(was and not entry.protected and (was.text or learner.drops) for was, entry in unchanged)
    if optional and used - slack > window.budget:
        observed = f"at least {used - slack:,}"
    elif most is not None and most < window.budget:
        observed = f"at most {most:,}"
    else:
        return ""
    return (
        f"That conversation had a budget of {observed} {window.unit}, but the table and your settings give "
        f"{window.budget:,} for {window.model}. Until they agree, the preview may cut the wrong descriptions."
    )
