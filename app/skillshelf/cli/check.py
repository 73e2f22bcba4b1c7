"""Defines `skillshelf check`. What only a pack or a pull request needs is imported when it is asked for."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from skillshelf.analysis.findings.lines import line_of
from skillshelf.analysis.findings.report import FindingGroup, Report, inventory_report
from skillshelf.analysis.findings.skill import Finding
from skillshelf.analysis.findings.texts import Severity
from skillshelf.analysis.view import View
from skillshelf.cli.check_lists import and_more, say_list, say_paragraph
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json
from skillshelf.model.choices import Choice
from skillshelf.model.disk import Disk
from skillshelf.model.wording import some

if TYPE_CHECKING:
    from skillshelf.analysis.findings.pack import PackCheck
    from skillshelf.analysis.review.installing import Impact

_SHOWN = {Severity.WARNING: 5, Severity.HINT: 2}  # of each group, without --all
_PULL_REQUEST_FORMATS = ("github", "sarif")
_FORMATS = ("text", "json", *_PULL_REQUEST_FORMATS)


class _Options(NamedTuple):
    path: str | None
    budget: int | None
    strict: bool
    everything: bool
    form: str  # one of `_FORMATS`


class _Result(NamedTuple):
    view: View
    report: Report
    pack: "PackCheck | None" = None  # None for a check of the user's own skills
    impact: "Impact | None" = None

    @property
    def disk(self) -> Disk:
        return self.view.inventory.disk

    @property
    def cost(self) -> int:
        return self.view.catalog.own_cost

    def is_over(self, budget: int | None) -> bool:
        return budget is not None and self.cost > budget

    def fails(self, options: _Options) -> bool:
        counts = self.report.counts
        if counts[Severity.ERROR] or self.is_over(options.budget):
            return True
        return options.strict and counts[Severity.WARNING] > 0


def _chosen_format(form: str | None, as_json: bool) -> str:
    if not as_json:
        return form or "text"
    if form not in (None, "json"):
        raise click.UsageError(f"--json contradicts --format {form}.")
    return "json"


def _or_pack_alone(check_with_home: Callable[..., None]) -> Callable[..., None]:
    """Wraps the command, so that a path is checked without opening a session unless the home is asked for."""

    @functools.wraps(check_with_home)
    def command(
        path: str | None,
        budget: int | None,
        strict: bool,
        everything: bool,
        against_home: bool,
        form: str | None,
        **common: Any,
    ) -> None:
        form = _chosen_format(form, common["as_json"])
        options = _Options(path=path, budget=budget, strict=strict, everything=everything, form=form)
        if against_home and form in _PULL_REQUEST_FORMATS:
            raise click.UsageError(f"--format {form} holds only findings, so it takes no --against-home.")
        if against_home and path is None:
            raise click.UsageError("--against-home needs a PATH.")
        if path is None or against_home:
            check_with_home(options=options, **common)
            return
        from skillshelf.actions.checking import check_path

        pack = check_path(path, Choice(common["agent"], common["model"], common["window"]))
        _conclude(_Result(pack.view, pack.report, pack), options)

    return command


@click.command("check")
@click.argument("path", required=False, type=click.Path(exists=True))
@click.option("--budget", type=click.IntRange(0), help="Fail if the skills ask for more, in the agent's unit.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--all", "everything", is_flag=True, help="List every warning and hint, not only the first few.")
@click.option("--against-home", is_flag=True, help="With PATH, also say what installing it would do to your skills.")
@click.option("--format", "form", type=click.Choice(_FORMATS), help="github and sarif are for pull requests.")
@_or_pack_alone
@with_session
def check_command(session: Call, options: _Options) -> None:
    """List what is wrong with your skills, and exit 1 on errors.

    With PATH, check one repository, plugin or skill without your home, and show what installing it would cost.
    """
    if options.path is None:
        _conclude(_Result(session.view, inventory_report(session.view.inventory)), options)
        return
    from skillshelf.actions.checking import check_against_home, check_path

    pack = check_path(options.path, session.view.choice)
    impact = check_against_home(session, options.path)
    view = pack.view.for_agent(session.view.agent.id)
    _conclude(_Result(view, pack.report, pack, impact), options)


def _conclude(result: _Result, options: _Options) -> None:
    if options.form == "json":
        say_json(_as_json(result, options))
    elif options.form in _PULL_REQUEST_FORMATS:
        _say_annotations(result, options)
    else:
        _say_result(result, options)
    if result.fails(options):
        click.get_current_context().exit(1)


def _say_annotations(result: _Result, options: _Options) -> None:
    from skillshelf.cli.annotations import annotations_of, sarif_log, workflow_commands

    folder = result.pack.folder if result.pack else result.view.inventory.workspace.project
    failure = _budget_sentence(result, options.budget) if result.is_over(options.budget) else ""
    annotations = annotations_of(result.disk, result.report, folder, failure)
    if options.form == "sarif":
        say_json(sarif_log(annotations))
        return
    for command in workflow_commands(annotations):
        say(command)
    say(f"{result.report.summary}.")


def _budget_sentence(result: _Result, budget: int | None) -> str:
    side = "over" if result.is_over(budget) else "within"
    asked = f"{result.cost:,} {result.view.window.unit}"
    return f"In {result.view.agent.title} the skills ask for {asked}, {side} the budget of {budget:,}."


def _as_json(result: _Result, options: _Options) -> dict[str, object]:
    report = result.report
    content: dict[str, object] = {
        "ok": not result.fails(options),
        "agent": result.view.agent.id,
        "cost": result.cost,
        "unit": result.view.window.exact_unit,
        "over_budget": result.is_over(options.budget),
    }
    for severity in Severity:
        content[f"{severity}s"] = report.counts[severity]
    if result.pack:
        from skillshelf.cli.check_packs import pack_json

        content |= pack_json(result.pack, result.impact)
    content["read"] = len(report.coverage.read)
    content["not_read"] = [{"path": path, "reason": why} for path, why in report.coverage.unread.items()]
    findings = []
    for group in report.groups:
        findings += [_finding_json(result.disk, group, finding) for finding in group.findings]
    content["findings"] = findings
    return content


def _finding_json(disk: Disk, group: FindingGroup, finding: Finding) -> dict[str, object]:
    return {
        "code": finding.fault,
        "severity": finding.severity,
        "title": group.cause.title,
        "name": finding.skill.name if finding.skill else None,
        "path": finding.path,
        "line": line_of(disk, finding),
        "pack": finding.pack.name if finding.pack else None,
        "detail": finding.detail,
        "effects": finding.effects,
        "fix": group.cause.fix,
    }


def _say_result(result: _Result, options: _Options) -> None:
    view, report, pack, impact = result
    shorten = pack.shorten if pack else view.inventory.workspace.shorten
    for group in report.groups:
        say_paragraph(_group_lines(result.disk, group, shorten, options.everything))
    if pack:
        from skillshelf.cli.check_packs import say_pack

        say_pack(view, pack, impact, options.everything)
    unread = [f"{shorten(path)}: {why}" for path, why in report.coverage.unread.items()]
    say_list("Not read:", unread, options.everything)
    say(report.coverage.summary)
    if options.budget is not None:
        say(_budget_sentence(result, options.budget))
    say(f"{report.summary}.")


def _group_lines(disk: Disk, group: FindingGroup, shorten: Callable[[str], str], everything: bool) -> list[str]:
    lines = [f"{group.cause.title} ({group.summary})"]
    listed = group.findings if everything else group.unfolded
    hidden = 0
    for position, finding in enumerate(listed):
        limit = _SHOWN.get(finding.severity)
        if not everything and limit is not None and position >= limit:
            hidden += 1
            continue
        place = shorten(finding.path)
        if line := line_of(disk, finding):
            place += f":{line}"
        lines.append(f"  {finding.severity}: {place}")
        lines.append("    " + " ".join(filter(None, (finding.detail, *finding.effects))))
    if hidden:
        lines.append(and_more(hidden))
    if group.folds and not everything:
        folds = [f"{len(fold.findings):,} in {fold.pack.name}" for fold in group.folds]
        lines.append(f"  In packs: {some(folds, 4)}")
    lines.append(f"  Fix: {group.cause.fix}")
    return lines
