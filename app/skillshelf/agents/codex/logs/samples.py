"""Makes up rollout logs for the demo."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from skillshelf.agents.codex.client import CLIENT
from skillshelf.agents.codex.logs.rollouts import FROM_HOOK, METADATA, Rollouts
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import join
from skillshelf.model.logs import Conversation
from skillshelf.model.placement import Placement


def made_up_logs(workspace: Workspace, conversations: Sequence[Conversation]) -> Mapping[str, str]:
    """Returns the log that the client would have written for each conversation, by its path."""
    folder = Rollouts().folders(workspace)[0]
    logs = {}
    for conversation in conversations:
        path = join(folder, f"rollout-{conversation.moment}.jsonl")
        logs[path] = conversation.log(_lines(conversation))
    return logs


def _lines(conversation: Conversation) -> Iterator[dict[str, Any]]:
    yield {"type": "session_meta", "payload": {"cwd": conversation.project, "cli_version": CLIENT.version}}
    if catalog := conversation.catalog:
        state = {"host_skills": {"body": catalog.text}, "model": {"model": catalog.window.model}}
        yield {"type": "world_state", "payload": {"state": state}}
    if conversation.note:
        yield _given_by_hook(conversation.note)
    if conversation.typed:
        yield _typed_by_user(conversation.skill)
    else:
        yield _read_by_model(conversation.skill)


def _given_by_hook(text: str) -> dict[str, Any]:
    message = {
        "type": "message",
        "role": "developer",
        "content": [{"type": "input_text", "text": text}],
        METADATA: {"content_item_kinds": [FROM_HOOK]},
    }
    return {"type": "response_item", "payload": message}


def _typed_by_user(skill: Placement) -> dict[str, Any]:
    text = f"<skill>\n<name>{skill.name}</name>\n<path>{skill.file}</path>\n</skill>"
    content = [{"type": "input_text", "text": text}]
    return {"type": "response_item", "payload": {"type": "message", "role": "user", "content": content}}


def _read_by_model(skill: Placement) -> dict[str, Any]:
    command = {"type": "CommandExecution", "parsed_cmd": [{"type": "read", "path": skill.file}], "exit_code": 0}
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": command}}
