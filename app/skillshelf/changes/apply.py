"""Carries out a plan: all of it, or none."""

import contextlib
import os

from skillshelf.changes.rename import rename_without_replacing
from skillshelf.skills import parking
from skillshelf.skills.disk import ancestors
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.plan import Move, Plan


def apply_plan(plan: Plan) -> None:
    done: list[Move] = []
    for move in plan.moves:
        try:
            _move(move.source, move.destination)
        except OSError as error:
            for earlier in reversed(done):
                _move(earlier.destination, earlier.source)
            raise RefusalError(
                f"Could not move {move.source} to {move.destination}: {error.strerror}. Nothing was changed."
            ) from error
        done.append(move)


def _move(source: str, destination: str) -> None:
    try:
        os.makedirs(os.path.dirname(destination), exist_ok=True)
        rename_without_replacing(source, destination)
    finally:
        _remove_empty_parking(source)
        _remove_empty_parking(destination)


def _remove_empty_parking(path: str) -> None:
    with contextlib.suppress(OSError):
        for folder in ancestors(os.path.dirname(path)):
            if parking.unparked(folder + os.sep) == folder + os.sep:
                return
            os.rmdir(folder)
