from typing import Any

import click

from skillshelf.cli.options import Call, with_session
from skillshelf.cli.switching import run_switch, selection_options
from skillshelf.model.plan import Target


@click.command("enable")
@selection_options
@with_session
def command(session: Call, **selection: Any) -> None:
    """Switch skills on, by name or path.

    One that is off returns to the state it had before; one that is name only or manual only comes fully on.
    With --agent, only for that agent.
    """
    run_switch(session, Target.BACK_ON, **selection)
