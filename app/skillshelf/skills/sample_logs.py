"""The protocol for making up an agent's logs, from which the demo gets its usage."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from skillshelf.skills.agent import Part
from skillshelf.skills.catalog import Catalog
from skillshelf.skills.placement import Placement
from skillshelf.skills.workspace import Workspace


class Conversation(NamedTuple):
    """It uses one skill."""

    moment: float
    project: str
    skill: Placement
    typed: bool
    catalog: Catalog | None = None  # what it was sent, if its log is to say

    def log(self, lines: Iterable[dict[str, Any]]) -> str:
        stamp = datetime.fromtimestamp(self.moment, UTC).isoformat().replace("+00:00", "Z")
        return "".join(json.dumps({"timestamp": stamp, **line}, separators=(",", ":")) + "\n" for line in lines)


class SampleLogs(Part, ABC):
    module = "sample_logs"

    @abstractmethod
    def files(self, workspace: Workspace, conversations: Sequence[Conversation]) -> Mapping[str, str]:
        """What the client would have written, by path. The conversations come oldest first."""
