"""Rebuilds a file's earlier bytes from its later ones, without keeping a copy: settings can hold secrets."""

import hashlib
import re

from skillshelf.model.plan import Patch

_WORD = re.compile(rb"[^\s,:={}\[\]]+|.", re.DOTALL)


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def make_patch(base: bytes, wanted: bytes) -> Patch:
    """Any word that the base still has is only pointed at, so the patch spells out just what was removed."""
    places = {found[0]: found.start() for found in reversed(list(_WORD.finditer(base)))}
    patch: Patch = []
    for word in _WORD.findall(wanted):
        last = patch[-1] if patch else ""
        if isinstance(last, list) and base.startswith(word, last[1]):
            last[1] += len(word)
        elif word in places:
            patch.append([places[word], places[word] + len(word)])
        else:
            patch.append(word.decode("latin-1"))
    return patch


def patched(base: bytes, patch: Patch) -> bytes:
    return b"".join(part.encode("latin-1") if isinstance(part, str) else base[part[0] : part[1]] for part in patch)
