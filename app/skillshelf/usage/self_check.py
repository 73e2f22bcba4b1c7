"""Compares the catalog that an agent last sent with the one predicted for the same project and model."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.logs import UNEXPLAINED, ChangedSince, Learner, SentCatalog, SentEntry
from skillshelf.model.placement import Placement, State
from skillshelf.model.versions import is_newer
from skillshelf.model.wording import count


class DifferenceCause(StrEnum):
    """Says why a line differs. The members are in the order in which they are shown."""

    UNEXPLAINED = "Unexplained: sent, but nothing on disk accounts for it"
    FILES = "Files or settings changed since"
    REMOVED = "Not on disk: removed since, or unexplained"
    CLIENT = "Another version of the client"
    BUDGET = "Another budget than expected"
    UNKNOWN = "No cause found"
    RANKING = "Skills used since changed the ranking"
    KNOCK_ON = "The other differences changed the room left"


class ComparedLine(NamedTuple):
    """Holds one entry's line as it was sent and as it is predicted."""

    name: str
    sent: str  # empty if it was not sent
    predicted: str
    cause: DifferenceCause | None  # None where the two agree


class SelfCheck(NamedTuple):
    """Holds the outcome of the comparison."""

    sent: SentCatalog
    catalog: Catalog
    lines: Sequence[ComparedLine]
    in_order: bool  # as far as the order can be predicted
    warnings: Sequence[str]
    observations: Sequence[str]  # sentences on what was learned from the logs

    @property
    def differences(self) -> Sequence[ComparedLine]:
        return [line for line in self.lines if line.cause]

    @property
    def matches(self) -> bool:
        return self.in_order and not self.differences

    @property
    def causes(self) -> Sequence[tuple[DifferenceCause, Sequence[ComparedLine]]]:
        """Returns each cause that was found, with the lines that it explains."""
        differences = self.differences
        groups = []
        for cause in DifferenceCause:
            lines = [line for line in differences if line.cause is cause]
            if lines:
                groups.append((cause, lines))
        return groups

    @property
    def verdict(self) -> str:
        if self.differences:
            entries = count(len(self.differences), "entry", "entries")
            return f"The preview differs from your last conversation in {entries}."
        if not self.in_order:
            return "The preview has the entries of your last conversation, in another order."
        return "The preview matches your last conversation."


class _Pair(NamedTuple):
    """Holds one entry from both sides. It is None on the side that lacks it."""

    name: str
    sent: SentEntry | None
    predicted: Entry | None

    @property
    def sent_line(self) -> str:
        return self.sent.line if self.sent else ""

    @property
    def predicted_line(self) -> str:
        # An unexplained entry is in the preview only as a copy of the log, which is no prediction.
        if not self.predicted or self.predicted.placement.source == UNEXPLAINED:
            return ""
        return self.predicted.line

    @property
    def differs(self) -> bool:
        return self.sent_line != self.predicted_line

    @property
    def only_cut_differently(self) -> bool:
        """Tells whether both sides have the same text, and differ in how much fitted or in how a path is written."""
        if not self.sent or not self.predicted:
            return False
        placement = self.predicted.placement
        if not placement.text.startswith(self.sent.text):
            return False
        return self.sent.text != self.predicted.sent_text or self.sent.file == placement.file


def self_check(view: View, sent: SentCatalog, changed: ChangedSince) -> SelfCheck:
    """Returns the sent catalog beside the view's, with a cause for each line that differs."""
    learner = view.agent.learner
    assert learner  # no catalog is kept for an agent that has none
    pairs = _pairs(sent, view.catalog)
    causes = _Causes(view, sent, changed, learner)
    direct_causes = [causes.direct(pair) for pair in pairs]
    has_direct_cause = any(direct_causes)

    budget_warning = ""
    if not causes.settings_changed:
        budget_warning = _budget_warning(pairs, direct_causes, view.catalog, learner)
    indirect_cause = causes.indirect(other_budget=bool(budget_warning), other_differences=has_direct_cause)
    lines = []
    for pair, direct_cause in zip(pairs, direct_causes, strict=True):
        cause = (direct_cause or indirect_cause) if pair.differs else None
        lines.append(ComparedLine(pair.name, pair.sent_line, pair.predicted_line, cause))

    # The order of plugins is that of the settings, and another client may sort in another way.
    is_order_known = not causes.settings_changed and not causes.other_client
    in_order = not is_order_known or _is_in_order(view, sent)
    warnings = [
        budget_warning,
        _unexplained_warning(view),
        _version_warning(view, sent, may_explain_differences=causes.other_client and has_direct_cause),
    ]

    learned = view.inventory.workspace.learned.get(view.agent.id)
    return SelfCheck(
        sent=sent,
        catalog=view.catalog,
        lines=lines,
        in_order=in_order,
        warnings=list(filter(None, warnings)),
        observations=list(learner.summary(learned)) if learned else [],
    )


def _unexplained_warning(view: View) -> str:
    if any(placement.source == UNEXPLAINED for placement in view.setup.placements):
        return "Unexplained entries count against the budget in that project only, as they were last sent."
    return ""


def _version_warning(view: View, sent: SentCatalog, may_explain_differences: bool) -> str:
    """Returns a sentence on a newer client, or on an older one if that may explain what differs. Else it is empty."""
    if is_newer(sent.version, than=view.agent.version):
        return (
            f"Your {view.agent.title} is newer than the one that skillshelf was checked against: "
            f"version {sent.version}, where the rules here are those of {view.agent.version}."
        )
    if may_explain_differences:
        return f"It came from version {sent.version}. The rules here are those of {view.agent.version}."
    return ""


def _is_in_order(view: View, sent: SentCatalog) -> bool:
    """Returns whether the same lines were sent in the same order, leaving out those that have no fixed place."""
    has_fixed_place = view.agent.checks.has_fixed_place
    unplaced = {entry.line for entry in view.catalog.sent if not has_fixed_place(entry.placement)}
    sent_lines = [entry.line for entry in sent.entries if entry.line not in unplaced]
    predicted_lines = [entry.line for entry in view.catalog.sent if entry.line not in unplaced]
    return sent_lines == predicted_lines


def _pairs(sent: SentCatalog, catalog: Catalog) -> list[_Pair]:
    """Returns the two sides' entries, paired by name. Namesakes pair up by file where both have it, else in order."""
    shared_files = {entry.file for entry in sent.entries} & catalog.by_file.keys()

    def key_of(name: str, file: str) -> tuple[str, str]:
        return name, file if file in shared_files else ""

    sent_entries = defaultdict(list)
    for sent_entry in sent.entries:
        sent_entries[key_of(sent_entry.name, sent_entry.file)].append(sent_entry)
    predicted_entries = defaultdict(list)
    for entry in catalog.entries:
        predicted_entries[key_of(entry.placement.name, entry.placement.file)].append(entry)

    pairs = []
    for key in dict.fromkeys([*sent_entries, *predicted_entries]):
        name, _file = key
        for sent_side, predicted_side in zip_longest(sent_entries[key], predicted_entries[key]):
            pairs.append(_Pair(name, sent_side, predicted_side))
    return pairs


class _Causes:
    """Finds why a line was sent otherwise than it is predicted."""

    def __init__(self, view: View, sent: SentCatalog, changed: ChangedSince, learner: Learner) -> None:
        placements = view.setup.placements
        self._changed = changed
        self._by_name = {placement.name: placement for placement in placements}
        self._any_used_since = any((placement.last_used or 0) > sent.moment for placement in placements)
        self._agent_drops_entries = learner.drops
        self.settings_changed = any(map(changed, learner.settings_files(view.setup)))
        self.other_client = sent.version not in ("", view.agent.version)

    def direct(self, pair: _Pair) -> DifferenceCause | None:
        """Returns a cause in the entry itself. There is none if the lines agree, or if only the budget parts them."""
        if not pair.differs:
            return None
        placement = pair.predicted.placement if pair.predicted else self._by_name.get(pair.name)
        if placement is None:
            is_still_there = pair.sent and pair.sent.file and not self._changed(pair.sent.file)
            return DifferenceCause.UNEXPLAINED if is_still_there else DifferenceCause.REMOVED
        if placement.source == UNEXPLAINED:
            return DifferenceCause.UNEXPLAINED
        if self._file_changed(placement, pair):
            return DifferenceCause.FILES

        preview_drops_it = pair.predicted and pair.predicted.state is State.DROPPED
        if pair.only_cut_differently or preview_drops_it:
            return None
        if self.settings_changed:
            return DifferenceCause.FILES
        only_predicted = pair.predicted and not pair.sent
        if only_predicted and placement.path and self._agent_drops_entries:
            return None  # the agent may have dropped it for want of room
        return self._last_resort

    def _file_changed(self, placement: Placement, pair: _Pair) -> bool:
        """Tells whether the skill was edited, parked or moved in since the conversation began."""
        if not placement.path:
            return False
        # A skill that was moved in keeps its own time, but changes that of its root.
        is_on_one_side = not pair.sent or not pair.predicted
        root = placement.source.root
        if is_on_one_side and root and self._changed(root):
            return True
        return placement.parked or self._changed(placement.path)

    def indirect(self, other_budget: bool, other_differences: bool) -> DifferenceCause:
        """Returns the cause for the lines that differ only in their share of the budget."""
        if other_budget:
            return DifferenceCause.BUDGET
        if other_differences:
            return DifferenceCause.KNOCK_ON
        if self.settings_changed:
            return DifferenceCause.FILES
        if self._any_used_since:
            return DifferenceCause.RANKING
        return self._last_resort

    @property
    def _last_resort(self) -> DifferenceCause:
        return DifferenceCause.CLIENT if self.other_client else DifferenceCause.UNKNOWN


def _budget_warning(
    pairs: Sequence[_Pair], direct_causes: Sequence[DifferenceCause | None], catalog: Catalog, learner: Learner
) -> str:
    """Returns a warning if the conversation cannot have had the predicted budget, and else nothing."""
    window = catalog.window
    if window.budget is None or not any(pair.differs for pair in pairs):
        return ""
    at_least, at_most = _budget_bounds(pairs, direct_causes, catalog, learner)
    if at_least is not None and at_least > window.budget:
        observed = f"at least {at_least:,}"
    elif at_most is not None and at_most < window.budget:
        observed = f"at most {at_most:,}"
    else:
        return ""
    return (
        f"That conversation had a budget of {observed} {window.unit}, but the table and your settings give "
        f"{window.budget:,} for {window.model}. Until they agree, the preview may cut the wrong descriptions."
    )


def _budget_bounds(
    pairs: Sequence[_Pair], direct_causes: Sequence[DifferenceCause | None], catalog: Catalog, learner: Learner
) -> tuple[int | None, int | None]:
    """Returns the least and the most that the conversation's budget can have been. Either may be unknown.

    What was sent fitted the budget, and the cheapest text that was cut did not.
    """
    used = catalog.overhead
    cut_costs = []
    sent_optional_text = False
    for pair, cause in zip(pairs, direct_causes, strict=True):
        sent_cost = learner.cost(pair.sent.line, catalog.window.unit) if pair.sent else 0
        used += sent_cost
        if cause or not pair.predicted:
            continue  # what this entry would have cost whole is not known
        if pair.predicted.full_cost > sent_cost:
            cut_costs.append(pair.predicted.full_cost - sent_cost)
        # Names and protected text are sent whatever the budget, so they alone prove nothing.
        if not pair.sent or pair.predicted.protected:
            continue
        if pair.sent.text or learner.drops:
            sent_optional_text = True

    slack = max(0, catalog.overhead) if any(direct_causes) else 0  # other entries can mean another overhead
    at_least = used - slack if sent_optional_text else None
    at_most = used + slack + min(cut_costs) - 1 if cut_costs else None
    return at_least, at_most
