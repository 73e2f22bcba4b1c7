from typing import get_args

import click

from skillshelf.analysis.export import Format, export
from skillshelf.cli.options import Call, with_session


@click.command("export")
@click.option("--format", "form", type=click.Choice(get_args(Format)), default="json", help="Default: json.")
@with_session
def command(session: Call, form: Format) -> None:
    """Print the inventory as JSON or CSV.

    It has one row for each skill, with its state in each agent.
    """
    if session.as_json and form != "json":
        raise click.UsageError(f"--json contradicts --format {form}.")
    session.warn_of_problems()
    session.read_logs()  # a file outlives a warning that its counts are incomplete
    click.echo(export(session.view, form), nl=False)
