"""Made-up transcripts, and the usage counts that go with them."""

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
from skillshelf.model.placement import State

_FILLER = "A stand-in, as long as the text that is built into the client. "


def made_up_logs(workspace: Workspace, conversations: Sequence[Conversation]) -> Mapping[str, str]:
    folder, files = Transcripts().folders(workspace)[0], {}
    for c in conversations:
        path = os.path.join(folder, os.path.basename(c.project), f"{c.moment}.jsonl")
        files[path] = c.log({"cwd": c.project, "version": CLIENT.version, **line} for line in _lines(c))
    counts = Counter(c.skill.name for c in conversations)
    usage = {
        c.skill.name: {"usageCount": counts[c.skill.name], "lastUsedAt": int(c.moment * 1000)} for c in conversations
    }
    return files | {join(workspace.home, ".claude.json"): json.dumps({"skillUsage": usage})}


def _lines(conversation: Conversation) -> Iterator[dict[str, Any]]:
    if catalog := conversation.catalog:
        listing = {"content": "\n".join(map(_line, catalog.sent)), "names": [e.placement.name for e in catalog.sent]}
        yield {"type": "attachment", "attachment": {"type": "model", "identity": {"modelId": catalog.window.model}}}
        yield {"type": "attachment", "attachment": {"type": "skill_listing", "isInitial": True, **listing}}
    name = conversation.skill.name
    if conversation.typed:
        tags = f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>"
        yield {"type": "user", "message": {"role": "user", "content": tags}}
    else:
        call = {"type": "tool_use", "name": "Skill", "input": {"skill": name}}
        yield {"type": "assistant", "message": {"role": "assistant", "content": [call]}}


def _line(entry: Entry) -> str:
    if not entry.built_in or entry.state is not State.DESCRIBED:
        return entry.line
    return f"- {entry.placement.name}: {_FILLER * entry.cost}"[: entry.cost - len(".\n")] + "."
