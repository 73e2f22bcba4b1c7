"""Where a fact or a change holds."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

_PHRASES = {
    "folder": "in the folder {}",
    "repository": "in the repository {}, with its packages and worktrees",
    "everywhere": "in every project",
}


class Scope(NamedTuple):
    kind: Literal["everywhere", "repository", "folder"]
    path: str = ""  # of the folder, or of the repository's main checkout

    def phrase(self, shorten: Callable[[str], str]) -> str:
        return _PHRASES[self.kind].format(shorten(self.path))


EVERYWHERE = Scope("everywhere")


def widest(scopes: Iterable[Scope]) -> Scope:
    return max(scopes, key=lambda scope: (list(_PHRASES).index(scope.kind), -len(scope.path)), default=EVERYWHERE)
