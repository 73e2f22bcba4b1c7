"""The parts of a skill that the client runs or pre-approves."""

import json
import re
from collections.abc import Iterator
from typing import Any

from skillshelf.agents.claude_code.fields import FIELDS
from skillshelf.agents.claude_code.frontmatter import read_frontmatter
from skillshelf.agents.claude_code.javascript import to_string
from skillshelf.model.checks import WhatItRuns
from skillshelf.model.disk import Disk, Reader

# A mark that follows any other character, as in `#REF!` or `x`, is prose. U+FEFF is white space to JavaScript.
_INLINE = re.compile(r"(?<![^\s\ufeff])!`([^`]+)`")
_FENCED = re.compile(r"```!(.*?)```", re.DOTALL)
_TOOL = re.compile(r"(?:[^\s,(]|\([^)]*\)?)+")


def _parse_runs(content: bytes) -> WhatItRuns:
    fields, body, _ = read_frontmatter(content.decode("utf-8-sig", "replace"))
    found = sorted((*_INLINE.finditer(body), *_FENCED.finditer(body)), key=lambda match: match.start())
    return WhatItRuns(
        substitutions=[command for match in found if (command := match[1].strip())],
        hooks=list(_hooks(fields.get("hooks"))),
        tools=[tool for item in _as_list(fields.get("allowed-tools")) for tool in _TOOL.findall(to_string(item))],
    )


def _hooks(events: Any) -> Iterator[str]:
    """A shape that is not understood is shown whole, so that a review misses nothing."""
    for event, groups in events.items() if isinstance(events, dict) else [("hooks", events)]:
        for group in _as_list(groups):
            is_group = isinstance(group, dict) and "hooks" in group
            when = f"{event} ({to_string(group['matcher'])})" if is_group and group.get("matcher") else event
            for hook in _as_list(group["hooks"]) if is_group else [group]:
                is_command = isinstance(hook, dict) and "command" in hook and "args" not in hook
                yield f"{when}: {hook['command'] if is_command else json.dumps(hook, ensure_ascii=False)}"


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


_RUNS = Reader("claude-code runs", WhatItRuns, _parse_runs, FIELDS.limit)


def what_it_runs(disk: Disk, file: str) -> WhatItRuns:
    return disk.read(file, _RUNS)
