"""Holds the command that says why a skill does not fire."""

from collections.abc import Sequence

import click

from skillshelf.actions.fixing import fixes
from skillshelf.actions.looking import why
from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.search.lookup import resolve_anywhere
from skillshelf.analysis.view import View
from skillshelf.cli.fixes import command_line, fix_json, say_command, say_fix
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json
from skillshelf.model.inventory import Skill
from skillshelf.plans.fixes import Fix, Remedy


@click.command("why")
@click.argument("skill")
@with_session
def why_command(session: Call, skill: str) -> None:
    """Say why a skill does not fire, and the cheapest fix."""
    session.warn_of_problems()
    found = resolve_anywhere(session.view, skill)
    has_namesakes = len(found) > 1
    if session.as_json:
        first, *others = [_diagnosis_json(session, one, has_namesakes) for one in found]
        say_json(first | {"namesakes": others})
        return
    if has_namesakes:
        say(f"“{skill}” names {len(found)} skills.")
    for one in found:
        _say_diagnosis(session, one, has_namesakes)


def _diagnosis_json(session: Call, skill: Skill, has_namesakes: bool) -> dict[str, object]:
    view = session.view
    details = why(view, skill)
    diagnosis = details.diagnosis
    name = details.row.placement.name
    offers = fixes(session, skill)

    advice = diagnosis.fix
    if offers and not _only_needs_switching_on(offers):
        advice = f"{offers[0].action} {offers[0].price} {_as_alternative(diagnosis)}"
    by_path = has_namesakes and skill.has_file
    command = _next_command(diagnosis, skill.file if by_path else name)
    if offers and not command:
        command = command_line(offers[0].command)
    return {
        "name": name,
        "path": skill.file if skill.has_file else None,
        "agent": view.agent.id,
        "model": view.window.model,
        "state": details.row.state,
        **diagnosis._asdict(),
        "shortfall": _shortfall_json(view, diagnosis),
        "fix": advice,
        "fixes": [fix_json(offer) for offer in offers],
        "command": command,
    }


def _shortfall_json(view: View, diagnosis: Diagnosis) -> dict[str, object] | None:
    shortfall = diagnosis.shortfall
    if not shortfall:
        return None
    behind = [{"name": entry.placement.name, "cost": entry.cost} for entry in shortfall.behind]
    return shortfall._asdict() | {"behind": behind, "unit": view.window.exact_unit}


def _say_diagnosis(session: Call, skill: Skill, has_namesakes: bool) -> None:
    """Prints the cause, the fixes that skillshelf offers, and then the advice that goes with the cause."""
    view = session.view
    details = why(view, skill)
    diagnosis = details.diagnosis
    name = details.row.placement.name
    offers = fixes(session, skill)
    by_path = has_namesakes and skill.has_file

    window = f", {view.window.model}, {view.window.label}" if view.window.tokens else ""
    title = f"{name} ({view.agent.title}{window})"
    if by_path:
        say(f"\n{title}\nFile:  {view.inventory.workspace.shorten(skill.file)}")
    else:
        say(f"{title}\n")
    say(f"Cause: {diagnosis.headline} {diagnosis.explanation}")
    if diagnosis.lost_text:
        say(f"Lost:  {diagnosis.lost_text}")

    for offer in offers:
        say_fix("Fix:   " if offer is offers[0] else "Or:    ", offer)
    if _only_needs_switching_on(offers):
        return
    say(_as_alternative(diagnosis) if offers else f"Fix:   {diagnosis.fix}")
    say_command(_next_command(diagnosis, skill.file if by_path else name))


def _only_needs_switching_on(offers: Sequence[Fix]) -> bool:
    """Tells whether the best fix is the skill's switch, in which case the cause's own advice says the same."""
    return bool(offers) and offers[0].kind is Remedy.ON


def _as_alternative(diagnosis: Diagnosis) -> str:
    """Returns the cause's own advice, worded to follow the offered fixes."""
    lead = "Or by a plan" if diagnosis.shortfall else "Or by hand"
    return f"{lead}: {diagnosis.fix}"


def _next_command(diagnosis: Diagnosis, skill: str) -> str | None:
    """Returns the command that follows the cause's own advice, if there is one. `skill` is a name or a path."""
    if diagnosis.command:
        return command_line(diagnosis.command)
    match diagnosis.cause:
        case Cause.OFF:
            return command_line(["enable", skill])
        case Cause.BUDGET:
            return command_line(["fit", "--keep", skill])
        case Cause.IGNORED_SWITCH:
            return command_line(["disable", skill])
        case Cause.VISIBLE | Cause.NEVER_CHOSEN | Cause.IN_USE:
            return command_line(["try", "YOUR REQUEST"])
    return None
