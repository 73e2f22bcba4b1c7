"""How the client cuts a list of lines to a limit."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from skillshelf.agents.codex.windows import BYTES_PER_TOKEN
from skillshelf.disk.walk import SKILL_FILE

Cost = Callable[[str], int]


class SkillLine(NamedTuple):
    name: str
    text: str
    path: str
    kind: str = "file"
    alias: str = ""  # shown in place of the path, where the name tells the rest of that

    def render(self, kept: int | None = None) -> str:
        """With the first `kept` characters of the text, or all of it."""
        text = self.text[:kept]
        if self.alias:
            return f"- {self.name} [{self.alias}]{': ' if text else ''}{text}"
        return f"- {self.name}: {text}{' ' if text else ''}({self.kind}: {self.path})"


def usual_path(alias: str, name: str) -> str:
    return f"{alias}/{name.rpartition(':')[2]}/{SKILL_FILE}"


def byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "surrogatepass"))


def token_cost(line: str) -> int:
    """Of a line and its newline, rounded up."""
    return (byte_length(line) + BYTES_PER_TOKEN) // BYTES_PER_TOKEN


def character_cost(line: str) -> int:
    return len(line) + 1


def fit(lines: Sequence[SkillLine], limit: int, cost: Cost) -> list[int | None]:
    """For each line, how many characters of its text are kept; None if the line is dropped."""
    bare = [cost(line.render(0)) for line in lines]
    if sum(bare) <= limit:
        return [*_share_out(lines, limit, cost)]
    kept: list[int | None] = []
    for price in bare:
        kept.append(0 if price <= limit else None)
        limit -= price if price <= limit else 0
    return kept


def _share_out(lines: Sequence[SkillLine], limit: int, cost: Cost) -> list[int]:
    """The client sweeps the list, giving each line one more character if what is left can pay for it."""

    def total(level: int) -> int:
        return sum(cost(line.render(level)) for line in lines)

    # Until a line is first refused, every sweep lifts all lines alike. Skip those sweeps.
    longest = max((len(line.text) for line in lines), default=0)
    level = bisect_right(range(longest + 1), limit, key=total) - 1
    kept = [min(level, len(line.text)) for line in lines]
    left = limit - total(level)
    # What is left only shrinks, so a line that was refused once is finished.
    growing = [n for n, line in enumerate(lines) if kept[n] < len(line.text)]
    while growing:
        sweep, growing = growing, []
        for n in sweep:
            rise = cost(lines[n].render(kept[n] + 1)) - cost(lines[n].render(kept[n]))
            if rise <= left:
                left -= rise
                kept[n] += 1
                if kept[n] < len(lines[n].text):
                    growing.append(n)
    return kept
