"""Compares the versions of an agent's client."""

import re

_RELEASE = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,9})+")


def is_newer(version: str, than: str) -> bool:
    """Returns whether the first is a later release. A text that starts with no release number never is."""
    numbers = _numbers(version)
    other_numbers = _numbers(than)
    return bool(other_numbers) and numbers > other_numbers


def _numbers(version: str) -> list[int]:
    found = _RELEASE.match(version)
    return [int(part) for part in found[0].split(".")] if found else []
