"""Notices when a run without the skill got at the skill's files in another way than by choosing it."""

import re

from skillshelf.model.placement import Placement
from skillshelf.model.trials import Heard, own_paths

_FRONTMATTER = re.compile(r"\A\ufeff?---.*?\n---", re.DOTALL)
_SHORTEST_LINE = 8  # characters; shorter ones are in any text
_TELLING_LINE = 40  # characters; a line so long is not met by chance


def reached_skill(heard: Heard, skill: Placement, skill_text: str) -> bool:
    """Tells whether a command named the skill's folder, a search hit one of its files, or its text was read."""
    commands = "\n".join(heard.commands.values()).replace("\\", "/")
    output = "\n".join(heard.tool_output)
    slashed_output = output.replace("\\", "/")
    for path in own_paths(skill):
        # The last two parts, such as skills/pdf, are in its absolute and its relative spellings alike.
        ending = re.escape("/".join(path.replace("\\", "/").split("/")[-2:]))
        if re.search(rf"{ending}(?![\w.-])", commands):
            return True
        if re.search(rf"{ending}(/[^\s:]+)?:(?! No such file)", slashed_output):  # as grep marks a line that it found
            return True
    return _quotes(output, skill_text)


def _quotes(output: str, skill_text: str) -> bool:
    """Tells whether the output holds a long line of the skill's body, or half of its lines."""
    body = _FRONTMATTER.sub("", skill_text)
    lines = {line.strip() for line in body.splitlines()}
    wordy_lines = [line for line in lines if len(line) >= _SHORTEST_LINE and re.search(r"\w", line)]
    quoted = [line for line in wordy_lines if line in output]
    if not quoted:
        return False
    return max(map(len, quoted)) >= _TELLING_LINE or 2 * len(quoted) >= len(wordy_lines)
