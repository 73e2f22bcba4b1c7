import click

from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, warn
from skillshelf.model.wording import ago
from skillshelf.usage.self_check import SelfCheck

_LINES = 10


@click.command("selfcheck")
@with_session
def command(session: Call) -> None:
    """Compare the preview with the catalog that the agent last sent. Exits 1 if they differ."""
    shelf, agent = session.shelf, session.view.agent
    shelf.read_logs()  # a conversation can log a new catalog long after its start
    for problem in shelf.log_problems:
        warn(problem)
    check = shelf.self_check(agent.id)
    if session.as_json:
        say_json({"agent": agent.id} | (_json(check) if check else {"matches": None}))
    elif check:
        _print(session, check)
    elif agent.learner:
        say(f"{agent.title} has logged no catalog yet. Start a conversation, then run this again.")
    else:
        say(f"skillshelf cannot read the logs of {agent.title}, so there is nothing to compare.")
    if check and not check.matches:
        click.get_current_context().exit(1)


def _json(check: SelfCheck) -> dict[str, object]:
    sent = check.sent
    return {
        "matches": check.matches,
        "conversation": {"time": sent.moment, "project": sent.project, "model": sent.model, "version": sent.version},
        "differences": [line._asdict() for line in check.differences],
        "warnings": check.warnings,
        "learned": check.lessons,
    }


def _print(session: Call, check: SelfCheck) -> None:
    sent, project = check.sent, session.shelf.workspace.shorten(check.sent.project)
    say(check.verdict)
    say(f"It began {ago(sent.moment, session.view.inventory.now)} in {project}, with {check.catalog.window.model}.")
    for warning in check.warnings:
        say(f"\n{warning}")
    for cause, lines in check.causes:
        say(f"\n{cause}:")
        for line in lines[:_LINES]:
            say(f"  sent     {line.sent or '(not listed)'}\n  preview  {line.predicted or '(not listed)'}")
        if len(lines) > _LINES:
            say(f"  and {len(lines) - _LINES:,} more, which --json lists")
    if check.lessons:
        say("\nLearned from your conversations:\n" + "\n".join(f"  {lesson}" for lesson in check.lessons))
