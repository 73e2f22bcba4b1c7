"""Makes up transcripts for the demo, and the usage counts that go with them."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from skillshelf.agents.claude_code.client import CLIENT
from skillshelf.agents.claude_code.logs.transcripts import Transcripts
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.catalog import Entry
from skillshelf.model.disk import join
from skillshelf.model.logs import Conversation
from skillshelf.model.notes import PROMPT_EVENT
from skillshelf.model.placement import State

_FILLER = "A stand-in, as long as the text that is built into the client. "


def made_up_logs(workspace: Workspace, conversations: Sequence[Conversation]) -> Mapping[str, str]:
    """Returns the text of each file, by its path."""
    folder = Transcripts().folders(workspace)[0]
    files = {}
    for conversation in conversations:
        path = os.path.join(folder, os.path.basename(conversation.project), f"{conversation.moment}.jsonl")
        common = {"cwd": conversation.project, "version": CLIENT.version}
        files[path] = conversation.log(common | line for line in _lines(conversation))
    files[join(workspace.home, ".claude.json")] = json.dumps({"skillUsage": _usage(conversations)})
    return files


def _usage(conversations: Sequence[Conversation]) -> dict[str, dict[str, int]]:
    counts = Counter(conversation.skill.name for conversation in conversations)
    usage = {}
    for conversation in conversations:
        name = conversation.skill.name
        usage[name] = {"usageCount": counts[name], "lastUsedAt": int(conversation.moment * 1000)}
    return usage


def _lines(conversation: Conversation) -> Iterator[dict[str, Any]]:
    """Yields the catalog and the note, if the conversation has them, and then the use of its skill."""
    if catalog := conversation.catalog:
        listing = {
            "content": "\n".join(map(_line, catalog.sent)),
            "names": [entry.placement.name for entry in catalog.sent],
        }
        yield {"type": "attachment", "attachment": {"type": "model", "identity": {"modelId": catalog.window.model}}}
        yield {"type": "attachment", "attachment": {"type": "skill_listing", "isInitial": True, **listing}}
    if conversation.note:
        note = {"type": "hook_additional_context", "content": [conversation.note], "hookEvent": PROMPT_EVENT}
        yield {"type": "attachment", "attachment": note}
    name = conversation.skill.name
    if conversation.typed:
        tags = f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>"
        yield {"type": "user", "message": {"role": "user", "content": tags}}
    else:
        call = {"type": "tool_use", "name": "Skill", "input": {"skill": name}}
        yield {"type": "assistant", "message": {"role": "assistant", "content": [call]}}


def _line(entry: Entry) -> str:
    """Returns the entry's line. A built-in gets filler of the right length."""
    if not entry.built_in or entry.state is not State.DESCRIBED:
        return entry.line
    too_long = f"- {entry.placement.name}: {_FILLER * entry.cost}"
    return too_long[: entry.cost - len(".\n")] + "."
