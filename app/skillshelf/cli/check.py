"""Defines `skillshelf check`."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import click

from skillshelf.actions.checking import check_against_home, check_path
from skillshelf.analysis.contents.invisible import reveal
from skillshelf.analysis.findings.lines import line_of
from skillshelf.analysis.findings.pack import InstallCost, PackCheck, own_cost
from skillshelf.analysis.findings.report import FindingGroup, Report, inventory_report
from skillshelf.analysis.findings.skill import Finding
from skillshelf.analysis.findings.texts import Severity
from skillshelf.analysis.review.installing import Impact
from skillshelf.analysis.view import View
from skillshelf.cli.annotations import Annotations, annotations_of, sarif_log, workflow_commands
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table
from skillshelf.model.choices import Choice
from skillshelf.model.disk import Disk
from skillshelf.model.wording import count, some

_SHOWN = {Severity.WARNING: 5, Severity.HINT: 2}  # of each group, without --all
_LISTED = 10  # of any other list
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
    pack: PackCheck | None = None  # None for a check of the user's own skills
    impact: Impact | None = None

    @property
    def disk(self) -> Disk:
        return self.view.inventory.disk

    @property
    def cost(self) -> int:
        return own_cost(self.view.catalog)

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
    pack = check_path(options.path, session.view.choice)
    impact = check_against_home(session, options.path)
    view = pack.view.for_agent(session.view.agent.id)
    _conclude(_Result(view, pack.report, pack, impact), options)


def _conclude(result: _Result, options: _Options) -> None:
    if options.form == "json":
        say_json(_as_json(result, options))
    elif options.form == "sarif":
        say_json(sarif_log(_annotations(result, options)))
    elif options.form == "github":
        for command in workflow_commands(_annotations(result, options)):
            say(command)
        say(f"{result.report.summary}.")
    else:
        _say_result(result, options)
    if result.fails(options):
        click.get_current_context().exit(1)


def _annotations(result: _Result, options: _Options) -> Annotations:
    folder = result.pack.folder if result.pack else result.view.inventory.workspace.project
    failure = _budget_sentence(result, options.budget) if result.is_over(options.budget) else ""
    return annotations_of(result.disk, result.report, folder, failure)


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
        content |= _pack_json(result.pack)
    if result.impact:
        content |= _impact_json(result.impact)
    content["read"] = len(report.coverage.read)
    content["not_read"] = [{"path": path, "reason": why} for path, why in report.coverage.unread.items()]
    findings = []
    for group in report.groups:
        findings += [_finding_json(result.disk, group, finding) for finding in group.findings]
    content["findings"] = findings
    return content


def _pack_json(pack: PackCheck) -> dict[str, object]:
    return {
        "install": [_cost_json(cost) for cost in pack.costs],
        "notes": pack.notes,
        "runs": [run._asdict() for run in pack.runs],
        "skills": [{"name": skill.name, "path": skill.file} for skill in pack.skills],
        "files": [file.name for file in pack.files.files],
    }


def _cost_json(cost: InstallCost) -> dict[str, object]:
    window = cost.catalog.window
    return {
        "agent": cost.agent.id,
        "model": window.model,
        "window": window.tokens,
        "unit": window.exact_unit,
        "budget": window.budget,
        "built_ins": cost.built_ins,
        "cost": cost.asked,
        "estimated_tokens": cost.estimated_tokens,
        "entries": len(cost.catalog.own),
        "described": cost.catalog.described,
    }


def _impact_json(impact: Impact) -> dict[str, object]:
    losses = []
    for loss in impact.losses:
        for entry in loss.entries:
            losses.append({"window": loss.window.tokens, "name": entry.placement.name, "path": entry.placement.file})
    overlaps = [
        {"name": overlap.mine.name, "path": overlap.mine.file, "theirs": overlap.theirs, "relation": overlap.relation}
        for overlap in impact.overlaps
    ]
    return {"loses": losses, "overlaps": overlaps}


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
        _say_paragraph(_group_lines(result.disk, group, shorten, options.everything))
    if pack:
        _say_contents(pack, options)
        _say_costs(pack)
    if impact:
        _say_impact(view, impact, options)
    _say_list("Not read:", [f"{shorten(path)}: {why}" for path, why in report.coverage.unread.items()], options)
    say(report.coverage.summary)
    if options.budget is not None:
        say(_budget_sentence(result, options.budget))
    say(f"{report.summary}.")


def _say_paragraph(lines: Iterable[str]) -> None:
    for line in lines:
        say(reveal(line).replace("\n", "\\n"))
    say()


def _say_list(title: str, items: Sequence[str], options: _Options) -> None:
    """Prints the first items under a title, or all of them with --all. An empty list prints nothing."""
    if not items:
        return
    shown = items if options.everything else items[:_LISTED]
    lines = [title, *(f"  {item}" for item in shown)]
    if len(shown) < len(items):
        lines.append(_more(len(items) - len(shown)))
    _say_paragraph(lines)


def _more(number: int) -> str:
    return f"  … and {number:,} more, which --all lists"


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
        lines.append(_more(hidden))
    if group.folds and not everything:
        folds = [f"{len(fold.findings):,} in {fold.pack.name}" for fold in group.folds]
        lines.append(f"  In packs: {some(folds, 4)}")
    lines.append(f"  Fix: {group.cause.fix}")
    return lines


def _say_contents(pack: PackCheck, options: _Options) -> None:
    runs = [f"{pack.shorten(run.path)}: {run.kind}: {pack.shorten(run.what)}" for run in pack.runs]
    _say_list("It can run:", runs, options)
    skills = [f"{skill.name}: {pack.shorten(skill.file)}" for skill in pack.skills]
    _say_list(f"It installs {count(len(skills), 'skill')}:", skills, options)
    files = [f"{file.name} (script)" if file.is_script else file.name for file in pack.files.files]
    _say_list(f"It holds {pack.file_count}:", files, options)


def _say_costs(pack: PackCheck) -> None:
    say("Installed in an empty home, it would cost:")
    rows: list[Sequence[object]] = [
        ("  Agent", "Window", "Asks for", "Built in", "Budget", "Unit", "≈ Tokens", "Described")
    ]
    for cost in pack.costs:
        window = cost.catalog.window
        row = (
            f"  {cost.agent.title}",
            cost.window_label,
            cost.asked,
            cost.built_ins,
            "none" if window.budget is None else window.budget,
            window.exact_unit,
            cost.estimated_tokens,
            cost.described,
        )
        rows.append(row)
    say_table(rows)
    _say_paragraph(pack.notes)


def _say_impact(view: View, impact: Impact, options: _Options) -> None:
    say(f"Installed beside your skills in {view.agent.title}:")
    for loss in impact.losses:
        names = some(loss.names, len(loss.names) if options.everything else _LISTED)
        say(f"  {loss.sentence} {names}".rstrip())
    if not impact.losses:
        say("  What its model sees is not known, so neither is what would be cut.")
    if not impact.overlaps:
        say("  None of its skills has the name or the text of one of yours.")
    say()
    _say_list("It overlaps with your skills:", [overlap.sentence for overlap in impact.overlaps], options)
