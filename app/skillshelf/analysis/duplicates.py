"""Skills that are there more than once."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.analysis.rows import Row, row_for
from skillshelf.analysis.view import View
from skillshelf.skills.disk import Reader
from skillshelf.skills.errors import UnreadableError
from skillshelf.skills.placement import State


class Digest(NamedTuple):
    value: str


def _digest(content: bytes) -> Digest:
    """Line ends and a byte-order mark are how a file was saved, not what it says."""
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n").rstrip()
    return Digest(hashlib.blake2b(text.encode(), digest_size=16).hexdigest())


_DIGEST = Reader("digest", Digest, _digest)


class Cluster(NamedTuple):
    kind: str  # identical or same-name
    members: Sequence[Row]

    @property
    def waste(self) -> int:
        """The budget that all but the dearest copy ask for."""
        costs = [member.cost for member in self.members]
        return sum(costs) - max(costs)


def find_clusters(view: View) -> Sequence[Cluster]:
    """The most wasteful first. Files that never load, such as marketplace clones, are nobody's duplicate."""
    by_digest: dict[str, list[Row]] = defaultdict(list)
    by_name: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for skill in view.inventory.skills:
        if not skill.has_file or skill.placements[0].state is State.NOT_LOADED:
            continue
        try:
            digest = view.inventory.disk.read(skill.file, _DIGEST).value
        except UnreadableError:
            continue
        row = row_for(view, skill)
        by_digest[digest].append(row)
        by_name[skill.name.rpartition(":")[2]][digest].append(row)
    clusters = [Cluster("identical", rows) for rows in by_digest.values() if len(rows) > 1]
    for versions in by_name.values():
        if len(versions) > 1:
            clusters.append(Cluster("same-name", [row for rows in versions.values() for row in rows]))
    return sorted(clusters, key=lambda cluster: (-cluster.waste, cluster.members[0].skill.name))
