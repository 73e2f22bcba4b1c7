"""Cuts a list of lines to a limit as the client does."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from skillshelf.agents.codex.windows import BYTES_PER_TOKEN, CHARACTERS
from skillshelf.disk.walk import SKILL_FILE

Cost = Callable[[str], int]  # of one line with its newline


class SkillLine(NamedTuple):
    """Holds the parts of one line of the catalog."""

    name: str
    text: str
    path: str
    kind: str = "file"
    alias: str = ""  # shown in place of the path, where the name tells the rest of that

    def render(self, kept: int | None = None) -> str:
        """Returns the line with the first `kept` characters of its text, or with all of them."""
        text = self.text[:kept]
        if self.alias:
            if text:
                return f"- {self.name} [{self.alias}]: {text}"
            return f"- {self.name} [{self.alias}]"
        if text:
            return f"- {self.name}: {text} ({self.kind}: {self.path})"
        return f"- {self.name}: ({self.kind}: {self.path})"


def usual_path(alias: str, name: str) -> str:
    """Returns the path that a line stands for when it shows only an alias and a name."""
    _, _, unprefixed_name = name.rpartition(":")
    return f"{alias}/{unprefixed_name}/{SKILL_FILE}"


def byte_length(text: str) -> int:
    if text.isascii():
        return len(text)
    return len(text.encode("utf-8", "surrogatepass"))


def token_cost(line: str) -> int:
    """Returns the tokens of a line and its newline, rounded up."""
    return (byte_length(line) + BYTES_PER_TOKEN) // BYTES_PER_TOKEN


def character_cost(line: str) -> int:
    """Returns the characters of a line and its newline."""
    return len(line) + 1


def cost_in(unit: str) -> Cost:
    """Returns the function that prices a line in a budget's unit."""
    return character_cost if unit == CHARACTERS else token_cost


def fit(lines: Sequence[SkillLine], limit: int, cost: Cost) -> list[int | None]:
    """Returns how many characters of each line's text are kept, with None for a line that is dropped."""
    bare_costs = [cost(line.render(0)) for line in lines]
    if sum(bare_costs) <= limit:
        return list(_share_out(lines, limit, cost))
    return _keep_bare_lines(bare_costs, limit)


def _keep_bare_lines(bare_costs: Sequence[int], limit: int) -> list[int | None]:
    """Keeps each line in turn, with no text, if what is left can pay for it."""
    kept: list[int | None] = []
    left = limit
    for bare_cost in bare_costs:
        if bare_cost <= left:
            kept.append(0)
            left -= bare_cost
        else:
            kept.append(None)
    return kept


def _share_out(lines: Sequence[SkillLine], limit: int, cost: Cost) -> list[int]:
    """Sweeps the list again and again, giving each line one more character if what is left can pay for it."""

    def total_cost(length: int) -> int:
        return sum(cost(line.render(length)) for line in lines)

    # Until a line is first refused, every sweep lifts all lines alike. A binary search skips those sweeps.
    longest = max((len(line.text) for line in lines), default=0)
    common_length = bisect_right(range(longest + 1), limit, key=total_cost) - 1
    kept = [min(common_length, len(line.text)) for line in lines]
    left = limit - total_cost(common_length)

    growing = [index for index, line in enumerate(lines) if kept[index] < len(line.text)]
    while growing:
        still_growing = []
        for index in growing:
            line = lines[index]
            extra_cost = cost(line.render(kept[index] + 1)) - cost(line.render(kept[index]))
            if extra_cost > left:
                continue  # what is left only shrinks, so this line is finished
            left -= extra_cost
            kept[index] += 1
            if kept[index] < len(line.text):
                still_growing.append(index)
        growing = still_growing
    return kept
