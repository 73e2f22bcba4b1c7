"""What the hooks say: notes for the model, and alerts for the user. It imports little, as the hooks import it."""

from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.model.tokens import estimated_tokens

# What a hook is for. These are also the names of the commands that add them.
ROUTER = "router"
ALERTS = "alerts"
START_EVENT = "SessionStart"
PROMPT_EVENT = "UserPromptSubmit"
CHECK_KEY = "skillshelf_check"  # in an event that only checks the hook, and in the answer to it
# Neither PYTHONPATH nor a file in the project can then take the place of skillshelf's own code.
PYTHON_OPTIONS = ("-E", "-P")

PROMPT_TOKENS = 300  # about what a note costs on a prompt that matches
NOTE_MARK = "[skillshelf]"  # each note starts with it, so that the agents' logs can be searched for notes
MATCHES_LEAD = (
    f"{NOTE_MARK} These skills may suit this request. Your list of skills lacks their descriptions. "
    "Load one as usual if it helps; otherwise ignore this note."
)
PINS_LEAD = (
    f"{NOTE_MARK} Your list of skills lacks the descriptions of these skills, which the user has pinned. "
    "Load one as usual whenever it suits a request."
)


class Offer(NamedTuple):
    """A skill that the agent would let its model load, as the router would name it."""

    name: str  # as the agent calls it
    description: str  # one line of plain text
    file: str  # the real path; empty for a skill that has no file
    shown_path: str  # empty for an agent whose model loads a skill by its name
    is_cut: bool  # the catalog lacks some or all of the description
    is_pinned: bool
    sent_length: int = 0  # the characters of the description that the catalog has

    @property
    def id(self) -> str:
        """Returns what tells it from the other skills of a conversation."""
        return self.shown_path or self.name


class Note(NamedTuple):
    """A line of instruction, then a line for each offer. With no offer it is empty."""

    text: str = ""
    offers: tuple[Offer, ...] = ()

    @property
    def estimated_tokens(self) -> int:
        return estimated_tokens(len(self.text.encode("utf-8", "replace")))


class Alert(NamedTuple):
    """One piece of news that needs the user."""

    kind: str
    text: str  # a sentence
    command: str  # what to run
    id: str  # the same for as long as it is the same news


def alerts_line(alerts: Sequence[Alert]) -> str:
    """Returns one line on the alerts: the first in full, and a count of the rest."""
    first = alerts[0]
    line = f"{first.text} Run `{first.command}`."
    if len(alerts) > 1:
        return f"{line} `skillshelf status --all` lists {len(alerts) - 1:,} more."
    return line
