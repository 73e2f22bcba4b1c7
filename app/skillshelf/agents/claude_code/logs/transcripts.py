"""Reads the client's transcripts. Their format is internal, so whatever is unknown is skipped."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from skillshelf.agents.claude_code.client import CLIENT
from skillshelf.agents.claude_code.json_files import mapping, sequence
from skillshelf.agents.claude_code.places import config_folder
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import join
from skillshelf.model.logs import (
    Context,
    Described,
    Event,
    Logs,
    Noted,
    Refusal,
    SameConversation,
    SentCatalog,
    SentEntry,
    Use,
    moment_of,
    notes_in,
    text_of,
)

# Anchored, because a prompt or a tool's result can quote the tag.
_TYPED = re.compile(r"\s*(?:<command-message>[^<]*</command-message>\s*)?<command-name>/([^<\n]{1,256})</command-name>")
_PRELOADED = re.compile(
    r"<command-message>[^<]*</command-message>\s*<command-name>([^<\n]{1,256})</command-name>\s*<skill-format>true<"
)
_BASE_FOLDER = re.compile(r"Base directory for this skill: ([^\n\0]{1,4096})\n")
_SUBSTITUTION_FAILED = "Shell command "
_OPEN_CALLS = 20  # how many are remembered, to tell which skill an error belongs to
_CAVEAT = "<local-command-caveat>"
_FORKED = re.compile(r"/([\w.:-]{1,256})(?:\s|$)")
_OWN_COMMANDS = set(CLIENT.commands) - {built_in.name for built_in in CLIENT.built_ins}
_NAME_LIMIT = 256
_AFTER_NAME = re.compile(r"(?: \([^\s()]+\))?(?:: |\Z)")


class Transcripts(Logs):
    """Finds uses, refusals, catalogs and the router's notes in the lines of a transcript."""

    marks = (
        b'"Skill"',
        b"command-",
        b'"skill_listing"',
        b'"modelId"',
        b'"additionalWorking',
        b'"content":"/',
        b'"is_error":true',
        b'"is_error": true',
        b'"compact_boundary"',
        b'"hook_additional_context"',
    )

    def folders(self, workspace: Workspace) -> Sequence[str]:
        return [join(config_folder(workspace), "projects")]

    def events(self, line: dict[str, Any], context: Context) -> Iterator[Event]:
        moment = moment_of(line)
        if moment is None:
            return
        # `cwd` follows the shell from folder to folder; the first one is the project.
        if not context.get("project"):
            context["project"] = text_of(line.get("cwd"))
        match line:
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                yield from _chosen_by_model(line, blocks, moment, context)
            case {"type": "user", "message": {"content": content}}:
                # Tool results and preloaded skills are logged as the user's, too.
                yield from _refused_calls(content, moment, context)
                yield from _started_by_message(line, content, moment, context)
            case {"commandRun": {"command": str(name)}, "commandOutcome": {"kind": "failed"}}:
                failed = _SUBSTITUTION_FAILED in str(line.get("content"))
                yield Refusal(f"{line.get('parentUuid')} {name}", moment, failed)
            case {"type": "system", "subtype": "compact_boundary"}:
                context["compacted"] = True
            case {"attachment": {"type": "model", "identity": {"modelId": str(model)}}}:
                context["model"] = model
            case {"attachment": {"type": "environment", "snapshot": {"additionalWorkingDirectories": list(added)}}}:
                context["added"] = [folder for folder in added if isinstance(folder, str)]
            case {"attachment": {"type": "skill_listing", "content": str(content)} as listing}:
                names = [text_of(name) for name in sequence(listing.get("names"))]
                entries = split_listing(content, names)
                yield _listing_event(line, entries, bool(listing.get("isInitial")), moment, context)
            case {"attachment": {"type": "hook_additional_context", "content": list(texts)}}:
                for text in texts:
                    yield from _notes(line, text_of(text), moment, context)


def _notes(line: dict[str, Any], hook_text: str, moment: float, context: Context) -> Iterator[Event]:
    """Yields what the router's notes described and offered.

    A conversation is known by the line of its first offer, as a copy keeps that id and gets a new session id.
    """
    for note in notes_in(hook_text):
        entries = [_noted_entry(text) for text in note.lines]
        if not note.is_offer:
            yield Noted(moment, context["project"], entries)
            continue
        line_id = text_of(line.get("uuid")) or str(moment)
        conversation = context.setdefault("conversation", line_id)
        yield Noted(moment, context["project"], entries, offered_in=conversation)
        if line_id != conversation:  # a copy that is made after a compaction can start at any of them
            yield SameConversation(moment, conversation, line_id)


def _noted_entry(line: str) -> SentEntry:
    name, _, text = line.removeprefix("- ").partition(": ")
    return SentEntry(name, line, text)


def _listing_event(
    line: dict[str, Any], entries: list[SentEntry], is_initial: bool, moment: float, context: Context
) -> Event:
    """Returns a whole catalog for the listing that a conversation starts with. Any other only describes skills."""
    # One after a compaction is marked as initial too, but it depends on what the conversation has done.
    starts_conversation = is_initial and not line.get("isSidechain") and not context.get("compacted")
    if not entries or not starts_conversation:
        return Described(moment, context["project"], entries)
    return SentCatalog(
        moment=moment,
        project=context["project"],
        version=text_of(line.get("version")),
        model=context.get("model", ""),
        entries=entries,
        added=context.get("added", ()),
    )


def _chosen_by_model(line: dict[str, Any], blocks: list[Any], moment: float, context: Context) -> Iterator[Use]:
    """Yields a use for each call of the Skill tool."""
    for block in blocks:
        match block:
            case {"type": "tool_use", "name": "Skill", "input": {"skill": str(skill)}} if len(skill) <= _NAME_LIMIT:
                call_id = text_of(block.get("id"))
                name = skill.strip().removeprefix("/")
                _remember_call(context, call_id, name)
                start = call_id or line.get("uuid") or moment
                use = Use(f"{start} {name}", moment, context["project"], typed=False, name=name)
                yield use._replace(conversation=context.get("conversation", ""))


def _remember_call(context: Context, call_id: str, name: str) -> None:
    calls = [*context.get("calls", {}).items(), (call_id, name)]
    context["calls"] = dict(calls[-_OPEN_CALLS:])


def _refused_calls(content: Any, moment: float, context: Context) -> Iterator[Refusal]:
    """Yields a refusal for each error that answers a remembered call."""
    calls = context.get("calls", {})
    for block in sequence(content):
        match block:
            case {"type": "tool_result", "is_error": True, "tool_use_id": str(call_id)} if call_id in calls:
                failed = text_of(block.get("content")).startswith(_SUBSTITUTION_FAILED)
                yield Refusal(f"{call_id} {calls[call_id]}", moment, failed)


def _started_by_message(line: dict[str, Any], content: Any, moment: float, context: Context) -> Iterator[Use]:
    """Yields the use of a skill that was preloaded into a subagent, or that the user typed."""
    texts = _texts(content)
    text = next(texts, "")
    start = line.get("uuid") or moment
    is_from_client = line.get("isMeta") and not line.get("sourceToolUseID")
    if is_from_client and (preloaded := _PRELOADED.match(text)):
        # The name is as the subagent's file has it, which can be without its plugin's prefix. The folder settles it.
        name = preloaded[1]
        base_folder = _BASE_FOLDER.match(next(texts, ""))
        file = join(base_folder[1], SKILL_FILE) if base_folder else ""
        yield Use(f"{start} {name}", moment, context["project"], typed=False, name=name, file=file)
    elif not line.get("isSidechain") and (name := _typed_name(line, text, context)):
        yield Use(f"{start} {name}", moment, context["project"], typed=True, name=name)


def _texts(content: Any) -> Iterator[str]:
    """Yields the texts of a message, whose content is one text or a list of blocks."""
    if text := text_of(content):
        yield text
    for block in sequence(content):
        if text := text_of(mapping(block).get("text")):
            yield text


def _typed_name(line: dict[str, Any], text: str, context: Context) -> str:
    """Returns the name of the skill that the user typed in this message, or an empty text."""
    if text.startswith(_CAVEAT):
        context["caveat"] = text_of(line.get("uuid"))
    if line.get("isMeta"):
        return ""
    if typed := _TYPED.match(text):
        # The client's own commands, such as /clear, are logged like skills, but with their name first.
        is_own_command = typed[1] in _OWN_COMMANDS and text.startswith("<command-name>")
        return "" if is_own_command else typed[1]
    # A skill with `context: fork` is logged as it was typed, straight after a caveat.
    follows_caveat = context.get("caveat") and line.get("parentUuid") == context["caveat"]
    if follows_caveat and (forked := _FORKED.match(text)):
        return forked[1]
    return ""


def split_listing(content: str, names: Sequence[str]) -> list[SentEntry]:
    """Returns the entries of a catalog, or none if its text and its names disagree.

    It splits by names and not by lines, as a built-in's text can hold newlines.
    """
    content = f"\n{content}"
    bounds = []  # the place of the newline before each entry, and then the end
    start = -1
    for name in names:
        start = _find_entry(content, name, start + 1)
        if start < 0:
            return []
        bounds.append(start)
    bounds.append(len(content))

    entries = []
    for name, (start, end) in zip(names, pairwise(bounds), strict=True):
        line = content[start + 1 : end]
        separator = _AFTER_NAME.match(line, len("- ") + len(name))
        text = line[separator.end() :] if separator else ""
        entries.append(SentEntry(name, line, text))
    return entries


def _find_entry(content: str, name: str, start: int) -> int:
    """Returns the place of the newline before the next entry of exactly this name, or -1."""
    opening = f"\n- {name}"
    place = content.find(opening, start)
    while place >= 0:
        name_end = place + len(opening)
        if name_end == len(content) or content.startswith((": ", " (", "\n"), name_end):
            return place
        place = content.find(opening, name_end)
    return -1
