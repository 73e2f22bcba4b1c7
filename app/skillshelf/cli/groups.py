"""Holds the group of commands that takes their options on either side of their name."""

import click

_OPTIONS_WITH_VALUE = ("--home", "--project", "--add-dir", "--agent", "--model", "--window", "--port", "--bind")
_OPTIONS_OF_THE_GROUP = ("--help", "-h", "--version")


class CommandGroup(click.Group):
    """Lets its commands take their options before their name too."""

    default: str | None = None  # the command to run when none is named

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing and _is_ready_for_command(args):
            return super().parse_args(ctx, [])  # a shell is completing the command's name, so no default is taken
        return super().parse_args(ctx, self._with_command_first(args))

    def _with_command_first(self, args: list[str]) -> list[str]:
        """Returns the arguments as click wants them: the command's name, and then all the others."""
        index = _index_of_command(args)
        if index is not None:
            others = args[:index] + args[index + 1 :]
            return [args[index], *others]
        for_the_group = [arg for arg in args if arg in _OPTIONS_OF_THE_GROUP]
        if for_the_group or not self.default:
            return for_the_group
        return [self.default, *args]


def _index_of_command(args: list[str]) -> int | None:
    """Returns the index of the first word that is neither an option nor an option's value."""
    index = 0
    while index < len(args):
        if not args[index].startswith("-"):
            return index
        index += 2 if args[index] in _OPTIONS_WITH_VALUE else 1
    return None


def _is_ready_for_command(args: list[str]) -> bool:
    """Returns whether no command is named yet, and no option is waiting for its value."""
    awaits_value = bool(args) and args[-1] in _OPTIONS_WITH_VALUE
    return _index_of_command(args) is None and not awaits_value
