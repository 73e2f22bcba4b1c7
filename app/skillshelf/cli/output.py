"""Prints text, tables and JSON, so that no text from a skill can drive the terminal."""

import errno
import json
import re
import sys
from collections.abc import Iterable, Sequence

import click

from skillshelf.cli.progress import progress_line

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Returns the text with each control character spelt out as an escape."""
    return _CONTROLS.sub(_escaped, text)


def _escaped(found: re.Match[str]) -> str:
    return ascii(found[0]).strip("'")


def say(text: str = "") -> None:
    _print(printable(text))


def say_verbatim(content: bytes) -> None:
    """Prints the content of a file, with nothing escaped or added."""
    _print(content, ends_line=False)


def _print(text: str | bytes, ends_line: bool = True) -> None:
    progress_line.stop()
    try:
        click.echo(text, nl=ends_line)
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL:  # its word for a pipe that nobody reads
            raise BrokenPipeError(errno.EPIPE, error.strerror) from error
        raise


def warn(text: str) -> None:
    with progress_line.set_aside():
        click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    _print(json.dumps(value))


def say_table(rows: Iterable[Sequence[object]]) -> None:
    """Prints the rows in columns."""
    columns = [_padded(column) for column in zip(*rows, strict=True)]
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    say("\n".join(lines))


def _padded(column: Sequence[object]) -> list[str]:
    """Returns a column's cells at one width: to the right if it holds a number, and else to the left."""
    cells = [_cell(value) for value in column]
    width = max(map(len, cells))
    if any(isinstance(value, int) for value in column):
        return [cell.rjust(width) for cell in cells]
    return [cell.ljust(width) for cell in cells]


def _cell(value: object) -> str:
    """Returns a value as one line of text. It is escaped here, before it is measured."""
    if isinstance(value, int):
        return f"{value:,}"
    return printable(str(value)).replace("\n", "\\n").replace("\t", "\\t")
