"""Reads uses, catalogs and the router's notes from the client's conversation logs, which it calls rollouts."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from skillshelf.agents.codex.client import codex_home
from skillshelf.agents.codex.logs.catalog_text import parse_catalog, parse_line
from skillshelf.agents.codex.logs.shell_reads import skills_read
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.formats.jsonc import value_at
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import join
from skillshelf.model.logs import (
    Context,
    Described,
    Event,
    Logs,
    Noted,
    SameConversation,
    SentCatalog,
    SentEntry,
    Use,
    moment_of,
    notes_in,
    text_of,
)
from skillshelf.model.notes import NOTE_MARK

# The message by which the client hands over a skill that the user typed.
_TYPED = re.compile(r"<skill>\n<name>(?P<name>[^\n]{1,256})</name>\n<path>(?P<path>[^\n\0]{1,4096})</path>")
METADATA = "internal_chat_message_metadata_passthrough"
FROM_HOOK = "hooks.additional_context"  # among the kinds of content that a message's metadata lists


class Rollouts(Logs):
    """Turns the lines of a rollout into events."""

    marks = (
        b'"session_meta"',
        b'"turn_context"',
        b'"host_skills"',
        b"<skill>",
        SKILL_FILE.encode(),
        NOTE_MARK.encode(),
    )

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
                yield from _start_session(session, moment, context)
            case "turn_context", dict(turn):
                for key in ("turn_id", "cwd", "model"):
                    context[key] = text_of(turn.get(key))
            case "world_state", {"state": {"host_skills": {"body": str(body)}} as state}:
                yield from _catalog(body, state, moment, context)
            case "response_item", {"role": "user", "content": [{"text": str(text)}, *_]}:
                if typed := _TYPED.match(text):
                    metadata = line["payload"].get(METADATA)
                    use = _use(typed["path"], metadata, moment, context)
                    yield use._replace(typed=True, name=typed["name"])
            case "response_item", {"role": "developer", "content": [{"text": str(text)}, *_]}:
                if _is_from_hook(line["payload"]):
                    yield from _notes(text, moment, context)
            case "event_msg", {"type": "item_completed", "item": {"parsed_cmd": list()} as command} as completion:
                for path in skills_read(command):
                    yield _use(path, completion, moment, context)


def _start_session(session: dict[str, Any], moment: float, context: Context) -> Iterator[SameConversation]:
    """Notes in the context what a log's first line says, and yields the tie of a fork to its parent."""
    if "project" in context:
        return  # a fork repeats its parent's first line after its own
    context["project"] = text_of(session.get("cwd"))
    context["version"] = text_of(session.get("cli_version"))
    source = session.get("source")
    context["subagent"] = isinstance(source, dict) and "subagent" in source
    context["session"] = text_of(session.get("id")) or str(moment)
    if parent := text_of(session.get("forked_from_id")):
        context["conversation"] = context["session"]  # its model has the offers that are in the parent's log
        yield SameConversation(moment, context["session"], parent)


def _is_from_hook(message: dict[str, Any]) -> bool:
    """Tells a hook's text from the other developer messages, such as the user's own instructions."""
    kinds = value_at(message, METADATA, "content_item_kinds")
    return isinstance(kinds, list) and FROM_HOOK in kinds


def _notes(hook_text: str, moment: float, context: Context) -> Iterator[Noted]:
    """Yields what the router's notes described and offered."""
    for note in notes_in(hook_text):
        entries = []
        for line in note.lines:
            if parts := parse_line(line):
                entries.append(SentEntry(name=parts.name, line=line, text=parts.text, file=parts.path))
        offered_in = ""
        if note.is_offer:
            offered_in = text_of(context.get("session")) or str(moment)
            context["conversation"] = offered_in
        yield Noted(moment, context.get("project", ""), entries, offered_in)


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
    conversation = context.get("conversation", "")
    return Use(key=key, moment=moment, project=project, typed=False, file=path, conversation=conversation)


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
