"""Printing. Text from skills must not drive the terminal."""

import errno
import json
import re
import sys
from collections.abc import Iterable, Sequence

import click

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "") -> None:
    _print(printable(text))


def _print(text: str) -> None:
    try:
        click.echo(text)
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL:  # its word for a pipe that nobody reads
            raise BrokenPipeError(errno.EPIPE, error.strerror) from error
        raise


def warn(text: str) -> None:
    click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    _print(json.dumps(value))


def say_table(rows: Iterable[Sequence[object]]) -> None:
    """Numbers to the right, text to the left."""
    table = [[(_cell(cell), isinstance(cell, int)) for cell in row] for row in rows]
    columns = list(zip(*table, strict=True))
    layout = [(max(len(text) for text, _ in column), any(number for _, number in column)) for column in columns]
    lines = (
        "  ".join(
            text.rjust(width) if right else text.ljust(width)
            for (text, _), (width, right) in zip(row, layout, strict=True)
        ).rstrip()
        for row in table
    )
    say("\n".join(lines))


def _cell(value: object) -> str:
    """Escaped before it is measured, and on one line."""
    return f"{value:,}" if isinstance(value, int) else printable(str(value)).replace("\n", "\\n").replace("\t", "\\t")
