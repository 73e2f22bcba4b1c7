import functools
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import click

from skillshelf.actions.checking import check_against_home, check_path
from skillshelf.analysis.contents.invisible import reveal
from skillshelf.analysis.findings.pack import PackCheck, own_cost
from skillshelf.analysis.findings.report import Report, inventory_report
from skillshelf.analysis.findings.texts import Severity
from skillshelf.analysis.review.installing import Impact
from skillshelf.analysis.view import View
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table
from skillshelf.model.choices import Choice
from skillshelf.model.wording import some

_SHOWN = {Severity.WARNING: 5, Severity.HINT: 2}  # of each group, without --all
_LISTED = 10  # of any other list


class _Options(NamedTuple):
    budget: int | None
    strict: bool
    everything: bool
    path: str | None


def _or_pack(check_inventory: Callable[..., None]) -> Callable[..., None]:
    """With a path no session is opened, unless the home is asked for."""

    @functools.wraps(check_inventory)
    def command(
        path: str | None, budget: int | None, strict: bool, everything: bool, against_home: bool, **common: Any
    ) -> None:
        options = _Options(budget, strict, everything, path)
        if against_home and path is None:
            raise click.UsageError("--against-home needs a PATH.")
        if path is None or against_home:
            check_inventory(options=options, **common)
            return
        choice = Choice(common["agent"], common["model"], common["window"])
        pack = check_path(path, choice)
        _conclude(pack.view, pack.report, pack, options, common["as_json"])

    return command


@click.command("check")
@click.argument("path", required=False, type=click.Path(exists=True))
@click.option("--budget", type=click.IntRange(0), help="Fail if the skills ask for more, in the agent's unit.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--all", "everything", is_flag=True, help="List every warning and hint, not only the first few.")
@click.option("--against-home", is_flag=True, help="With PATH, also say what installing it would do to your skills.")
@_or_pack
@with_session
def check_command(session: Call, options: _Options) -> None:
    """List what is wrong with your skills, and exit 1 on errors.

    With PATH, check one repository, plugin or skill without your home, and show what installing it would cost.
    """
    if options.path is None:
        _conclude(session.view, inventory_report(session.view.inventory), None, options, session.as_json)
        return
    pack, impact = check_path(options.path, session.view.choice), check_against_home(session, options.path)
    view = pack.view.for_agent(session.view.agent.id)
    _conclude(view, pack.report, pack, options, session.as_json, impact)


def _conclude(
    view: View, report: Report, pack: PackCheck | None, options: _Options, as_json: bool, impact: Impact | None = None
) -> None:
    cost = own_cost(view.catalog)
    over = options.budget is not None and cost > options.budget
    failed = bool(over or report.counts[Severity.ERROR] or (options.strict and report.counts[Severity.WARNING]))
    if as_json:
        summary = {
            "ok": not failed,
            "agent": view.agent.id,
            "cost": cost,
            "unit": view.window.exact_unit,
            "over_budget": over,
        }
        counts = {f"{severity}s": report.counts[severity] for severity in Severity}
        install = (
            {"install": _costs(pack), "notes": pack.notes, "runs": [r._asdict() for r in pack.runs]} if pack else {}
        )
        unread = [{"path": path, "reason": why} for path, why in report.coverage.unread.items()]
        read = {"read": len(report.coverage.read), "not_read": unread}
        say_json(summary | counts | install | _impact_json(impact) | read | {"findings": _listed(report)})
    else:
        shorten = _relative_to(pack.folder) if pack else view.inventory.workspace.shorten
        _say_findings(report, shorten, options.everything)
        if pack:
            _say_some("It can run:", [f"{shorten(r.path)}: {r.kind}: {shorten(r.what)}" for r in pack.runs], options)
            _say_costs(pack)
        if impact:
            _say_impact(view, impact, options)
        _say_some("Not read:", [f"{shorten(path)}: {why}" for path, why in report.coverage.unread.items()], options)
        say(report.coverage.summary)
        if options.budget is not None:
            verdict = f"{'over' if over else 'within'} the budget of {options.budget:,}"
            say(f"In {view.agent.title} the skills ask for {cost:,} {view.window.unit}, {verdict}.")
        say(f"{report.summary}.")
    if failed:
        click.get_current_context().exit(1)


def _say_some(title: str, lines: Sequence[str], options: _Options) -> None:
    shown = lines if options.everything else lines[:_LISTED]
    more = [f"… and {len(lines) - len(shown):,} more, which --all lists"] * (len(shown) < len(lines))
    if lines:
        say("\n  ".join(reveal(line).replace("\n", "\\n") for line in (title, *shown, *more)) + "\n")


def _impact_json(impact: Impact | None) -> dict[str, object]:
    if not impact:
        return {}
    losses = [
        {"window": loss.window.tokens, "name": entry.placement.name, "path": entry.placement.file}
        for loss in impact.losses
        for entry in loss.entries
    ]
    overlaps = [
        {"name": mine.name, "path": mine.file, "theirs": theirs, "relation": relation}
        for theirs, relation, mine in impact.overlaps
    ]
    return {"loses": losses, "overlaps": overlaps}


def _say_impact(view: View, impact: Impact, options: _Options) -> None:
    say(f"Installed beside your skills in {view.agent.title}:")
    for loss in impact.losses:
        names = some((e.placement.name for e in loss.entries), len(loss.entries) if options.everything else _LISTED)
        say(f"  {loss.sentence} {names}".rstrip())
    if not impact.losses:
        say("  What its model sees is not known, so neither is what would be cut.")
    say("" if impact.overlaps else "  None of its skills has the name or the text of one of yours.\n")
    _say_some("It overlaps with your skills:", [overlap.sentence for overlap in impact.overlaps], options)


def _relative_to(folder: str) -> Callable[[str], str]:
    return lambda path: os.curdir if path == folder else path.removeprefix(folder + os.sep)


def _listed(report: Report) -> list[dict[str, object]]:
    return [
        {
            "code": finding.fault,
            "severity": finding.severity,
            "title": group.cause.title,
            "name": finding.skill.name if finding.skill else None,
            "path": finding.path,
            "pack": finding.pack and finding.pack.name,
            "detail": finding.detail,
            "effects": finding.effects,
            "fix": group.cause.fix,
        }
        for group in report.groups
        for finding in group.findings
    ]


def _say_findings(report: Report, shorten: Callable[[str], str], everything: bool) -> None:
    for group in report.groups:
        lines = [f"{group.cause.title} ({group.summary})"]
        listed = group.findings if everything else group.unfolded
        shown = [f for n, f in enumerate(listed) if everything or n < _SHOWN.get(f.severity, n + 1)]
        for finding in shown:
            lines.append(f"  {finding.severity}: {shorten(finding.path)}")
            lines.append("    " + " ".join(filter(None, (finding.detail, *finding.effects))))
        if hidden := len(listed) - len(shown):
            lines.append(f"  … and {hidden:,} more, which --all lists")
        if group.folds and not everything:
            lines.append(f"  In packs: {some((f'{len(f.findings):,} in {f.pack.name}' for f in group.folds), 4)}")
        lines.append(f"  Fix: {group.cause.fix}")
        say("\n".join(reveal(line).replace("\n", "\\n") for line in lines) + "\n")


def _costs(pack: PackCheck) -> list[dict[str, Any]]:
    return [
        {
            "agent": agent.id,
            "model": catalog.window.model,
            "window": catalog.window.tokens,
            "unit": catalog.window.exact_unit,
            "budget": catalog.window.budget,
            "built_ins": catalog.needed - own_cost(catalog),
            "cost": own_cost(catalog),
            "estimated_tokens": catalog.window.estimated_tokens(own_cost(catalog)),
            "entries": len(catalog.own),
            "described": catalog.described,
        }
        for agent, catalog in pack.catalogs
    ]


def _say_costs(pack: PackCheck) -> None:
    say("Installed in an empty home, it would cost:")
    rows = [
        (
            f"  {agent.title}",
            catalog.window.label if catalog.window.tokens else "any",
            cost["cost"],
            cost["built_ins"],
            "none" if cost["budget"] is None else cost["budget"],
            cost["unit"],
            cost["estimated_tokens"],
            f"{cost['described']:,} of {cost['entries']:,}",
        )
        for (agent, catalog), cost in zip(pack.catalogs, _costs(pack), strict=True)
    ]
    say_table([("  Agent", "Window", "Asks for", "Built in", "Budget", "Unit", "≈ Tokens", "Described"), *rows])
    say("".join(f"{note}\n" for note in pack.notes))
