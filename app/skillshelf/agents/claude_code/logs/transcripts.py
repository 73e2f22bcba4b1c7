"""The client's transcripts. Their format is internal, so whatever is unknown is skipped."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from skillshelf.agents.claude_code.client import CLIENT
from skillshelf.agents.claude_code.json_files import sequence
from skillshelf.agents.claude_code.places import config_folder
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import join
from skillshelf.model.logs import (
    Context,
    Described,
    Event,
    Logs,
    Refusal,
    SentCatalog,
    SentEntry,
    Use,
    moment_of,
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
    marks = (
        b'"Skill"', b"command-", b'"skill_listing"', b'"modelId"', b'"additionalWorking', b'"content":"/',
        b'"is_error":true', b'"is_error": true', b'"compact_boundary"',
    )  # fmt: skip

    def folders(self, workspace: Workspace) -> Sequence[str]:
        return [join(config_folder(workspace), "projects")]

    def events(self, line: dict[str, Any], context: Context) -> Iterator[Event]:
        if (moment := moment_of(line)) is None:
            return
        # `cwd` follows the shell from folder to folder; the first one is the project.
        project = context["project"] = context.get("project") or text_of(line.get("cwd"))
        match line:
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                for key, name in _chosen(blocks):
                    context["calls"] = dict([*context.get("calls", {}).items(), (key, name)][-_OPEN_CALLS:])
                    yield Use(f"{key or line.get('uuid') or moment} {name}", moment, project, False, name)
            case {"type": "user", "message": {"content": content}}:
                yield from _from_user(line, content, moment, context)
            case {"commandRun": {"command": str(name)}, "commandOutcome": {"kind": "failed"}}:
                yield Refusal(
                    f"{line.get('parentUuid')} {name}", moment, _SUBSTITUTION_FAILED in str(line.get("content"))
                )
            case {"type": "system", "subtype": "compact_boundary"}:
                context["compacted"] = True
            case {"attachment": {"type": "model", "identity": {"modelId": str(model)}}}:
                context["model"] = model
            case {"attachment": {"type": "environment", "snapshot": {"additionalWorkingDirectories": list(added)}}}:
                context["added"] = [folder for folder in added if isinstance(folder, str)]
            case {"attachment": {"type": "skill_listing", "content": str(content)} as listing}:
                entries = split_listing(content, [text_of(name) for name in sequence(listing.get("names"))])
                # One after a compaction is marked as initial too, but it depends on what the conversation has done.
                if entries and listing.get("isInitial") and not (line.get("isSidechain") or context.get("compacted")):
                    version, model = text_of(line.get("version")), context.get("model", "")
                    yield SentCatalog(moment, project, version, model, entries, added=context.get("added", ()))
                else:
                    yield Described(moment, project, entries)


def _from_user(line: dict[str, Any], content: Any, moment: float, context: Context) -> Iterator[Event]:
    """Tool results and preloaded skills are logged as the user's, too."""
    for block in sequence(content):
        match block:
            case {"type": "tool_result", "is_error": True, "tool_use_id": str(key)} if key in context.get("calls", {}):
                failed = text_of(block.get("content")).startswith(_SUBSTITUTION_FAILED)
                yield Refusal(f"{key} {context['calls'][key]}", moment, failed)
    blocks = (block.get("text") for block in sequence(content) if isinstance(block, dict))
    text, start = text_of(content) or next(filter(None, map(text_of, blocks)), ""), line.get("uuid") or moment
    if line.get("isMeta") and not line.get("sourceToolUseID") and (found := _PRELOADED.match(text)):
        # It is logged as the subagent's file names it, which can be without its plugin's prefix.
        base = _BASE_FOLDER.match(next(filter(None, map(text_of, blocks)), ""))
        file = join(base[1], SKILL_FILE) if base else ""
        yield Use(f"{start} {found[1]}", moment, context["project"], False, found[1], file)
    elif not line.get("isSidechain") and (name := _typed(line, text, context)):
        yield Use(f"{start} {name}", moment, context["project"], True, name)


def _chosen(blocks: list[Any]) -> Iterator[tuple[str, str]]:
    for block in blocks:
        match block:
            case {"type": "tool_use", "name": "Skill", "input": {"skill": str(name)}} if len(name) <= _NAME_LIMIT:
                yield text_of(block.get("id")), name.strip().removeprefix("/")


def _typed(line: dict[str, Any], text: str, context: Context) -> str:
    if text.startswith(_CAVEAT):
        context["caveat"] = text_of(line.get("uuid"))
    found = _TYPED.match(text)
    # The client's own commands, such as /clear, are logged like skills, but with their name first.
    if found and found[1] in _OWN_COMMANDS and text.startswith("<command-name>"):
        return ""
    # A skill with `context: fork` is logged as it was typed, straight after a caveat.
    if not found and context.get("caveat") and line.get("parentUuid") == context["caveat"]:
        found = _FORKED.match(text)
    return found[1] if found and not line.get("isMeta") else ""


def split_listing(content: str, names: Sequence[str]) -> list[SentEntry]:
    """By names and not by lines, as a built-in's text can hold newlines. Empty if the two disagree."""
    content, starts = f"\n{content}", [-1]
    for name in names:
        start = content.find(f"\n- {name}", starts[-1] + 1)
        while start >= 0 and not content.startswith((": ", " (", "\n"), end := start + len(name) + 3):
            if end == len(content):
                break
            start = content.find(f"\n- {name}", end)
        if start < 0:
            return []
        starts.append(start)
    entries = []
    for name, start, end in zip(names, starts[1:], [*starts[2:], len(content)], strict=False):
        line = content[start + 1 : end]
        head = _AFTER_NAME.match(line, len(name) + 2)
        entries.append(SentEntry(name, line, line[head.end() :] if head else ""))
    return entries
