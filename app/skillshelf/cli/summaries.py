"""Reads the first sentence of each command's help from its source, as importing every command is slow."""

import ast
import os
from functools import cache

import click

_LONGEST = 200  # characters


def summary_of(module: str, command: str) -> str:
    """Returns the first sentence of the docstring of `COMMAND_command`, in that module of this package."""
    docstring = _docstrings(module)[f"{command}_command"]
    return click.Command(command, help=docstring).get_short_help_str(_LONGEST)


@cache
def _docstrings(module: str) -> dict[str, str]:
    """Returns the docstring of each of a module's functions, by name."""
    with open(os.path.join(os.path.dirname(__file__), f"{module}.py"), "rb") as source:
        tree = ast.parse(source.read())
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    return {function.name: ast.get_docstring(function) or "" for function in functions}
