"""Completes the names of skills in a shell."""

import re
from contextlib import closing
from typing import Any

import click
from click.shell_completion import BashComplete, CompletionItem, add_completion_class

from skillshelf.model.errors import RefusalError

_SKILL_PARAMETERS = ("skill", "skills")
# Bash puts a completion on the command line unquoted, so any other name could be run as shell text.
_PLAIN_NAME = re.compile(r"\w[\w.:@+/-]*")


def with_skill_names(command: click.Command) -> click.Command:
    """Returns the command, with each parameter that takes a SKILL set to complete it."""
    for parameter in command.params:
        if parameter.name in _SKILL_PARAMETERS or parameter.metavar == "SKILL":
            parameter.type = _SkillName()
    return command


class _SkillName(click.types.StringParamType):
    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        if incomplete.startswith((".", "/", "~")):
            return [CompletionItem(incomplete, type="file")]
        try:
            names = _skill_names(ctx.params)
        except (RefusalError, OSError):
            return []  # the command itself will say what is wrong
        matching = [name for name in names if name.startswith(incomplete)]
        if not matching:  # a command also takes the name of a plugin's skill without the plugin's
            short_names = {name.rpartition(":")[2] for name in names}
            matching = [name for name in short_names if name.startswith(incomplete)]
        return [CompletionItem(name) for name in sorted(matching) if _PLAIN_NAME.fullmatch(name)]


def _skill_names(options: dict[str, Any]) -> set[str]:
    """Returns the names of the skills that some agent loads, or would if they were on."""
    from skillshelf.actions.session import Shelf  # completing a command's name needs none of these
    from skillshelf.model.choices import Choice
    from skillshelf.model.placement import is_switchable

    names: set[str] = set()
    with closing(Shelf.open(options["home"], options["project"], options["added"] or ())) as shelf:
        for skill in shelf.view(Choice()).inventory.skills:
            names.update(placement.name for placement in skill.placements if is_switchable(placement))
    return names


def keep_colons_in_bash() -> None:
    """Lets bash complete a name such as `plugin:skill`."""
    add_completion_class(_BashWithColons)


class _BashWithColons(BashComplete):
    """Bash makes a word of each colon, and replaces only what follows the last one."""

    _typed_prefix = ""

    def get_completion_args(self) -> tuple[list[str], str]:
        args, incomplete = super().get_completion_args()
        words: list[str] = []
        is_after_colon = False
        for word in (*args, incomplete):
            if words and (word == ":" or is_after_colon):
                words[-1] += word
            else:
                words.append(word)
            is_after_colon = word == ":"

        incomplete = words.pop()
        self._typed_prefix = incomplete[: incomplete.rfind(":") + 1]
        return words, incomplete

    def format_completion(self, item: CompletionItem) -> str:
        rest = item.value.removeprefix(self._typed_prefix)
        return super().format_completion(CompletionItem(rest, type=item.type))
