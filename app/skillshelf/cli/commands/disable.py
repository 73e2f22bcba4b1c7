from typing import Any

import click

from skillshelf.cli.options import Call, with_session
from skillshelf.cli.switching import run_switch, selection_options
from skillshelf.model.plan import Target

_STATES = {"off": Target.OFF, "name-only": Target.NAME_ONLY, "manual-only": Target.MANUAL_ONLY}


@click.command("disable")
@selection_options
@click.option("--to", type=click.Choice(list(_STATES)), default="off", help="A softer state, where the agent has it.")
@with_session
def command(session: Call, to: str, **selection: Any) -> None:
    """Switch skills off, by name or path.

    Off is for every agent; with --agent, only for that one.
    """
    run_switch(session, _STATES[to], **selection)
