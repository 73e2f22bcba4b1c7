"""A group of commands whose options may also stand before them."""

import click

_WITH_VALUE = ("--home", "--project", "--add-dir", "--agent", "--model", "--window", "--port", "--bind")
_OWN = ("--help", "-h", "--version")


class CommandGroup(click.Group):
    default: str | None = None  # the command to run when none is named

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        place = 0
        while place < len(args) and args[place].startswith("-"):
            place += 2 if args[place] in _WITH_VALUE else 1
        if place < len(args):
            args = [args[place], *args[:place], *args[place + 1 :]]
        elif (own := [arg for arg in args if arg in _OWN]) or not self.default:
            args = own
        else:
            args = [self.default, *args]
        return super().parse_args(ctx, args)
