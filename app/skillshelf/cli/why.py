"""The command that says why a skill does not fire."""

import click

from skillshelf.actions.fixing import fixes
from skillshelf.actions.looking import why
from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.search.lookup import resolve_anywhere
from skillshelf.cli.fixes import command_line, fix_json, say_fix
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json
from skillshelf.model.inventory import Skill
from skillshelf.plans.fit.fixes import Remedy


@click.command("why")
@click.argument("skill")
@with_session
def why_command(session: Call, skill: str) -> None:
    """Say why a skill does not fire, and the cheapest fix."""
    session.warn_of_problems()
    found = resolve_anywhere(session.view, skill)
    by_path = len(found) > 1
    if session.as_json:
        first, *others = (_as_json(session, each, by_path) for each in found)
        say_json(first | {"namesakes": others})
        return
    if by_path:
        say(f"“{skill}” names {len(found)} skills.")
    for each in found:
        _say(session, each, by_path)


def _as_json(session: Call, skill: Skill, by_path: bool) -> dict[str, object]:
    view = session.view
    _, row, _, diagnosis = why(view, skill)
    short, offers = diagnosis.shortfall, fixes(session, skill)
    behind = [{"name": entry.placement.name, "cost": entry.cost} for entry in short.behind] if short else []
    command = _next_command(diagnosis, skill.file if by_path and skill.has_file else row.placement.name)
    fix = diagnosis.fix
    if offers and offers[0].kind is not Remedy.ON:
        fix = f"{offers[0].action} {offers[0].price} {_otherwise(diagnosis)}"
    return {
        "name": row.placement.name,
        "path": skill.file if skill.has_file else None,
        "agent": view.agent.id,
        "model": view.window.model,
        "state": row.state,
        **diagnosis._asdict(),
        "shortfall": short and short._asdict() | {"behind": behind, "unit": view.window.exact_unit},
        "fix": fix,
        "fixes": list(map(fix_json, offers)),
        "command": command or (command_line(offers[0].command) if offers else None),
    }


def _say(session: Call, skill: Skill, by_path: bool) -> None:
    view = session.view
    _, row, _, diagnosis = why(view, skill)
    offers, by_path = fixes(session, skill), by_path and skill.has_file
    window = f", {view.window.model}, {view.window.label}" if view.window.tokens else ""
    title = f"{row.placement.name} ({view.agent.title}{window})"
    say(f"\n{title}\nFile:  {view.inventory.workspace.shorten(skill.file)}" if by_path else f"{title}\n")
    say(f"Cause: {diagnosis.headline} {diagnosis.explanation}")
    if diagnosis.lost_text:
        say(f"Lost:  {diagnosis.lost_text}")
    for fix in offers:
        say_fix("Fix:   " if fix is offers[0] else "Or:    ", fix)
    if offers and offers[0].kind is Remedy.ON:  # the cause's own advice would say the same
        return
    say(_otherwise(diagnosis) if offers else f"Fix:   {diagnosis.fix}")
    if command := _next_command(diagnosis, skill.file if by_path else row.placement.name):
        say(f"       {command}")


def _otherwise(diagnosis: Diagnosis) -> str:
    return f"{'Or by a plan' if diagnosis.shortfall else 'Or by hand'}: {diagnosis.fix}"


def _next_command(diagnosis: Diagnosis, skill: str) -> str | None:
    words = diagnosis.command or {
        Cause.OFF: ["enable", skill],
        Cause.BUDGET: ["fit", "--keep", skill],
        Cause.IGNORED_SWITCH: ["disable", skill],
        Cause.VISIBLE: ["try", "YOUR REQUEST"],
        Cause.NEVER_CHOSEN: ["try", "YOUR REQUEST"],
        Cause.IN_USE: ["try", "YOUR REQUEST"],
    }.get(diagnosis.cause)
    return command_line(words or ())
