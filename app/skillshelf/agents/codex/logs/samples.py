"""Made-up rollout logs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from skillshelf.agents.codex.client import CLIENT
from skillshelf.agents.codex.logs.rollouts import Rollouts
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import join
from skillshelf.model.logs import Conversation


def made_up_logs(workspace: Workspace, conversations: Sequence[Conversation]) -> Mapping[str, str]:
    folder = Rollouts().folders(workspace)[0]
    return {join(folder, f"rollout-{c.moment}.jsonl"): c.log(_lines(c)) for c in conversations}


def _lines(conversation: Conversation) -> Iterator[dict[str, Any]]:
    yield {"type": "session_meta", "payload": {"cwd": conversation.project, "cli_version": CLIENT.version}}
    if catalog := conversation.catalog:
        state = {"host_skills": {"body": catalog.text}, "model": {"model": catalog.window.model}}
        yield {"type": "world_state", "payload": {"state": state}}
    skill = conversation.skill
    if conversation.typed:
        text = f"<skill>\n<name>{skill.name}</name>\n<path>{skill.file}</path>\n</skill>"
        content = [{"type": "input_text", "text": text}]
        yield {"type": "response_item", "payload": {"type": "message", "role": "user", "content": content}}
    else:
        item = {"type": "CommandExecution", "parsed_cmd": [{"type": "read", "path": skill.file}], "exit_code": 0}
        yield {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
