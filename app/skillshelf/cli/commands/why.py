import shlex
import subprocess
import sys

import click

from skillshelf.actions.switching import find_skill
from skillshelf.analysis.diagnosis import diagnose
from skillshelf.analysis.diagnosis.result import Cause
from skillshelf.analysis.rows import row_for
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json

_PLACE_OPTIONS = {
    "home": "--home",
    "project": "--project",
    "agent": "--agent",
    "model": "--model",
    "window": "--window",
}


@click.command("why")
@click.argument("skill")
@with_session
def command(session: Call, skill: str) -> None:
    """Say why a skill does not fire: one cause and one fix."""
    view = session.view
    session.warn_of_problems()
    row = row_for(view, find_skill(session, skill, ()))
    diagnosis = diagnose(view, row.skill)
    short, next_command = diagnosis.shortfall, _next_command(diagnosis.cause, row.placement.name)
    if session.as_json:
        behind = [{"name": entry.placement.name, "cost": entry.cost} for entry in short.behind] if short else []
        say_json(
            {
                "name": row.placement.name,
                "path": row.skill.file if row.skill.has_file else None,
                "agent": view.agent.id,
                "model": view.window.model,
                "state": row.state,
                **diagnosis._asdict(),
                "shortfall": short and short._asdict() | {"behind": behind, "unit": view.window.unit},
                "command": next_command,
            }
        )
        return
    window = f", {view.window.model}, {view.window.label}" if view.window.tokens else ""
    say(f"{row.placement.name} ({view.agent.title}{window})\n")
    say(f"Cause: {diagnosis.headline} {diagnosis.explanation}")
    if diagnosis.lost_text:
        say(f"Lost:  {diagnosis.lost_text}")
    say(f"Fix:   {diagnosis.fix}")
    if next_command:
        say(f"       {next_command}")


def _next_command(cause: Cause, name: str) -> str | None:
    """With the options that were given, so that it acts on the catalog that was diagnosed."""
    words = {
        Cause.OFF: ["enable", name],
        Cause.BUDGET: ["fit", "--keep", name],
        Cause.NEVER_CHOSEN: ["try", "YOUR REQUEST"],
        Cause.IN_USE: ["try", "YOUR REQUEST"],
    }.get(cause)
    if not words:
        return None
    given = click.get_current_context().params
    options = [word for key, option in _PLACE_OPTIONS.items() if given[key] for word in (option, str(given[key]))]
    added = [word for folder in given["added"] for word in ("--add-dir", folder)]
    quote = subprocess.list2cmdline if sys.platform == "win32" else shlex.join  # cmd.exe has no single quotes
    return quote(["skillshelf", *words, *options, *added])
