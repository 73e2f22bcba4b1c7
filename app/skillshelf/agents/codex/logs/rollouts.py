"""Reads the uses of skills and the catalogs from the client's conversation logs, which it calls rollouts."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from skillshelf.agents.codex.client import codex_home
from skillshelf.agents.codex.logs.catalog_text import parse_catalog
from skillshelf.agents.codex.logs.shell_reads import skills_read
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import join
from skillshelf.model.logs import Context, Described, Event, Logs, SentCatalog, Use, moment_of, text_of

# The message by which the client hands over a skill that the user typed.
_TYPED = re.compile(r"<skill>\n<name>(?P<name>[^\n]{1,256})</name>\n<path>(?P<path>[^\n\0]{1,4096})</path>")


class Rollouts(Logs):
    """Turns the lines of a rollout into events."""

    marks = (b'"session_meta"', b'"turn_context"', b'"host_skills"', b"<skill>", SKILL_FILE.encode())

    def folders(self, workspace: Workspace) -> Sequence[str]:
        home = codex_home(workspace)
        return [join(home, "sessions"), join(home, "archived_sessions")]

    def events(self, line: dict[str, Any], context: Context) -> Iterator[Event]:
        """Yields a line's events, and notes in the context what later lines need."""
        moment = moment_of(line)
        if moment is None:
            return
        match line.get("type"), line.get("payload"):
            case "session_meta", dict(session):
                _note_session(session, context)
            case "turn_context", dict(turn):
                for key in ("turn_id", "cwd", "model"):
                    context[key] = text_of(turn.get(key))
            case "world_state", {"state": {"host_skills": {"body": str(body)}} as state}:
                yield from _catalog(body, state, moment, context)
            case "response_item", {"role": "user", "content": [{"text": str(text)}, *_]}:
                if typed := _TYPED.match(text):
                    metadata = line["payload"].get("internal_chat_message_metadata_passthrough")
                    use = _use(typed["path"], metadata, moment, context)
                    yield use._replace(typed=True, name=typed["name"])
            case "event_msg", {"type": "item_completed", "item": {"parsed_cmd": list()} as command} as completion:
                for path in skills_read(command):
                    yield _use(path, completion, moment, context)


def _note_session(session: dict[str, Any], context: Context) -> None:
    if "project" in context:
        return  # a fork repeats its parent's first line after its own
    context["project"] = text_of(session.get("cwd"))
    context["version"] = text_of(session.get("cli_version"))
    source = session.get("source")
    context["subagent"] = isinstance(source, dict) and "subagent" in source


def _use(path: str, record: object, moment: float, context: Context) -> Use:
    """Returns the model's use of a skill file, with a key that is the same for one skill throughout a turn."""
    project = context.get("project", "")
    if not path.startswith("~"):
        working_directory = context.get("cwd") or project
        path = os.path.join(working_directory, path)
    turn = _turn_id(record) or context.get("turn_id") or moment
    # The key leaves links unresolved, as they can change before a log is read again.
    folder = os.path.dirname(os.path.normpath(path))
    key = f"{turn} {os.path.basename(folder)}"
    return Use(key=key, moment=moment, project=project, typed=False, file=path)


def _turn_id(record: object) -> str:
    if isinstance(record, dict):
        return text_of(record.get("turn_id"))
    return ""


def _catalog(body: str, state: dict[str, Any], moment: float, context: Context) -> Iterator[Event]:
    """Yields the catalog that a conversation or a subagent was sent, if it was sent one."""
    if state["host_skills"].get("includeInstructions") is False:
        return
    catalog = parse_catalog(body)
    if catalog is None:
        return

    project = context.get("project", "")
    if context.get("subagent"):
        yield Described(moment, project, catalog.entries)
        return
    yield SentCatalog(
        moment=moment,
        project=project,
        version=context.get("version", ""),
        model=_model_in(state) or context.get("model", ""),
        entries=catalog.entries,
        head=catalog.head,
        tail=catalog.tail,
    )


def _model_in(state: dict[str, Any]) -> str:
    model = state.get("model")
    if isinstance(model, dict):  # as it is for the newer models
        model = model.get("model")
    return text_of(model)
