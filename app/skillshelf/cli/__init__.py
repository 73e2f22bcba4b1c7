"""The command line. `_commands` lists every command."""

import io
import sys
from collections.abc import Iterator
from typing import Any

import click

from skillshelf.cli.options import CommandGroup
from skillshelf.cli.output import warn
from skillshelf.model.errors import RefusalError

_CHANGING = (
    *("disable", "enable", "describe", "repair", "link", "fit", "duplicates", "review"),
    *("profile", "history", "undo", "reapply"),
)
_EPILOG = """\b
Examples:
  skillshelf                 Open the dashboard
  skillshelf why pdf         Why does this skill not fire?
  skillshelf disable pdf     Switch it off; `skillshelf undo` takes that back
  skillshelf fit --keep pdf  Plan how to get it described

Every command takes --agent, --model, --project, --home and --json. `skillshelf COMMAND --help` lists the rest.
"""


def _commands() -> Iterator[click.Command]:
    """A module is imported only when the search gets to it, so the commands that must be quickest come first."""
    from skillshelf.cli.catalog import catalog_command

    yield catalog_command
    from skillshelf.cli.budget import budget_command, projects_command

    yield from (budget_command, projects_command)
    from skillshelf.cli.check import check_command
    from skillshelf.cli.serve import serve_command

    yield from (check_command, serve_command)
    from skillshelf.cli.switching import disable_command, enable_command, history_command, reapply_command, undo_command

    yield from (disable_command, enable_command, history_command, reapply_command, undo_command)
    from skillshelf.cli.duplicates import duplicates_command
    from skillshelf.cli.fit import fit_command
    from skillshelf.cli.profile import profile_command
    from skillshelf.cli.review import review_command
    from skillshelf.cli.skills import export_command, list_command, try_command
    from skillshelf.cli.usage import selfcheck_command, usage_command
    from skillshelf.cli.why import why_command

    yield from (duplicates_command, fit_command, profile_command, selfcheck_command, usage_command)
    yield review_command
    yield from (export_command, list_command, try_command, why_command)
    from skillshelf.cli.trials import trial_command

    yield trial_command
    from skillshelf.cli.edit_commands import describe_command, link_command, repair_command

    yield from (describe_command, link_command, repair_command)


class _Commands(CommandGroup):
    default = "serve"

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(str(command.name) for command in _commands())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if command := next((command for command in _commands() if command.name == cmd_name), None):
            return command
        if ctx.resilient_parsing:  # a shell is completing the line
            return None
        raise click.NoSuchCommand(cmd_name, possibilities=self.list_commands(ctx), ctx=ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        looking = sorted(set(self.list_commands(ctx)) - set(_CHANGING), key=lambda name: (name != self.default, name))
        for title, names in (("Commands that look", looking), ("Commands for changes", _CHANGING)):
            found = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl([(f"{name:10}", c.get_short_help_str(formatter.width)) for name, c in found if c])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RefusalError as refusal:
            warn(str(refusal))
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:  # such as output to a full disk
            warn(f"Could not finish: {error}.")
        raise click.exceptions.Exit(1)


@click.group(cls=_Commands, epilog=_EPILOG, context_settings={"help_option_names": ["--help", "-h"]})
@click.version_option(package_name="skillshelf")
def skillshelf() -> None:
    """See your agent's skill catalog as the model gets it, and make it fit.

    With no command, it opens the dashboard.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    skillshelf(prog_name="skillshelf")
