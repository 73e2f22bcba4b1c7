"""All findings, grouped by cause, worst first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from skillshelf.analysis.findings.skill import Examiner, Finding
from skillshelf.analysis.findings.texts import FAULT_TEXTS, FaultText, Severity
from skillshelf.model.checks import Fault
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.loadout import Problem
from skillshelf.model.wording import count

_SEVERITY_RANK = {severity: rank for rank, severity in enumerate(Severity)}
_FAULT_RANK = {fault: rank for rank, fault in enumerate(Fault)}


@dataclass(frozen=True)
class FindingGroup:
    fault: Fault
    findings: Sequence[Finding]  # the worst first, and the user's own skills before those of plugins

    @property
    def cause(self) -> FaultText:
        return FAULT_TEXTS[self.fault]

    @property
    def severity(self) -> Severity:
        return self.findings[0].severity

    @cached_property
    def summary(self) -> str:
        return _summary(Counter(finding.severity for finding in self.findings))


@dataclass(frozen=True)
class Report:
    groups: Sequence[FindingGroup]

    @cached_property
    def counts(self) -> Counter[Severity]:
        return Counter(finding.severity for group in self.groups for finding in group.findings)

    @property
    def summary(self) -> str:
        return _summary(self.counts) or "No findings"


def inventory_report(inventory: Inventory) -> Report:
    """For every agent present."""
    return inventory.cached(Report, lambda: grouped(inventory_findings(inventory)))


def skill_report(inventory: Inventory, skill: Skill) -> Report:
    return grouped(Examiner(inventory).findings(skill))


def inventory_findings(inventory: Inventory, problems: Iterable[Problem] = ()) -> list[Finding]:
    ignored = [*problems, *(problem for agent in inventory.present for problem in inventory.loadout(agent.id).problems)]
    findings = [Finding(Fault.IGNORED_FILE, Severity.ERROR, *problem) for problem in dict.fromkeys(ignored)]
    examiner = Examiner(inventory)
    return findings + [finding for skill in inventory.skills for finding in examiner.findings(skill)]


def grouped(findings: Iterable[Finding]) -> Report:
    by_fault: dict[Fault, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=_order):
        by_fault[finding.fault].append(finding)
    groups = (FindingGroup(fault, found) for fault, found in by_fault.items())
    return Report(sorted(groups, key=lambda group: (_SEVERITY_RANK[group.severity], _FAULT_RANK[group.fault])))


def _order(finding: Finding) -> tuple[int, bool, int, str]:
    placement = finding.skill and finding.skill.placements[0]
    in_plugin, uses = (bool(placement.source.plugin), placement.uses) if placement else (False, 0)
    return _SEVERITY_RANK[finding.severity], in_plugin, -uses, finding.path


def _summary(counts: Counter[Severity]) -> str:
    return ", ".join(count(counts[severity], severity) for severity in Severity if counts[severity])
