"""All findings, grouped by cause and then by pack, worst first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.contents.running import plugins_of
from skillshelf.analysis.findings.dangers import FilesRead
from skillshelf.analysis.findings.skill import Examiner, Finding
from skillshelf.analysis.findings.texts import FAULT_TEXTS, FaultText, Severity
from skillshelf.analysis.packs import Pack
from skillshelf.model.agent_setup import Problem
from skillshelf.model.checks import Fault
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.wording import count

_SEVERITY_RANK = {severity: rank for rank, severity in enumerate(Severity)}
_FAULT_RANK = {fault: rank for rank, fault in enumerate(Fault)}


class Fold(NamedTuple):
    pack: Pack
    findings: list[Finding]


@dataclass(frozen=True)
class FindingGroup:
    fault: Fault
    findings: Sequence[Finding]  # the worst first, and the user's own skills before those of packs

    @property
    def cause(self) -> FaultText:
        return FAULT_TEXTS[self.fault]

    @property
    def severity(self) -> Severity:
        return self.findings[0].severity

    @cached_property
    def unfolded(self) -> Sequence[Finding]:
        """What the user can act on: every error, and all about skills that no update will overwrite."""
        return [finding for finding in self.findings if not _folds(finding)]

    @cached_property
    def folds(self) -> Sequence[Fold]:
        """The rest, which is for each pack's author. The biggest first."""
        by_pack: dict[str, Fold] = {}
        for finding in filter(_folds, self.findings):
            assert finding.pack
            by_pack.setdefault(finding.pack.name, Fold(finding.pack, [])).findings.append(finding)
        return sorted(by_pack.values(), key=lambda fold: (-len(fold.findings), fold.pack.name))

    @cached_property
    def summary(self) -> str:
        return _summary(Counter(finding.severity for finding in self.findings))


@dataclass(frozen=True)
class Report:
    groups: Sequence[FindingGroup]
    coverage: FilesRead = field(default_factory=FilesRead)

    @cached_property
    def counts(self) -> Counter[Severity]:
        return Counter(finding.severity for group in self.groups for finding in group.findings)

    @property
    def summary(self) -> str:
        return _summary(self.counts) or "No findings"


def inventory_report(inventory: Inventory) -> Report:
    """For every agent present."""

    def work() -> Report:
        examiner = Examiner(inventory)
        return grouped(inventory_findings(inventory, examiner), examiner.coverage)

    return inventory.cached(Report, work)


def skill_report(inventory: Inventory, skill: Skill) -> Report:
    """With the dangers of its plugin."""
    examiner = Examiner(inventory)
    plugins = [plugin for plugin in plugins_of(inventory, skill) if plugin.on]
    findings = examiner.findings(skill) + [found for plugin in plugins for found in examiner.plugin_findings(plugin)]
    return grouped(findings, examiner.coverage)


def inventory_findings(inventory: Inventory, examiner: Examiner, problems: Iterable[Problem] = ()) -> list[Finding]:
    ignored = [*problems, *(problem for agent in inventory.present for problem in inventory.setup(agent.id).problems)]
    findings = [Finding(Fault.IGNORED_FILE, Severity.ERROR, *problem) for problem in dict.fromkeys(ignored)]
    findings += [finding for skill in inventory.skills for finding in examiner.findings(skill)]
    return findings + [found for p in inventory.plugins.values() if p.on for found in examiner.plugin_findings(p)]


def grouped(findings: Iterable[Finding], coverage: FilesRead) -> Report:
    by_fault: dict[Fault, dict[tuple[str, str], Finding]] = defaultdict(dict)
    for finding in sorted(findings, key=_order):  # one file can be in a skill, in one around that, and in their plugin
        by_fault[finding.fault].setdefault((finding.path, finding.detail), finding)
    groups = [FindingGroup(fault, list(found.values())) for fault, found in by_fault.items()]
    groups.sort(key=lambda group: (_SEVERITY_RANK[group.severity], not group.unfolded, _FAULT_RANK[group.fault]))
    return Report(groups, coverage)


def _folds(finding: Finding) -> bool:
    return finding.pack is not None and finding.severity is not Severity.ERROR


def _order(finding: Finding) -> tuple[int, bool, int, str]:
    uses = finding.skill.placements[0].uses if finding.skill else 0
    return _SEVERITY_RANK[finding.severity], finding.pack is not None, -uses, finding.path


def _summary(counts: Counter[Severity]) -> str:
    return ", ".join(count(counts[severity], severity) for severity in Severity if counts[severity])
