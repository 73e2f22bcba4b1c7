"""The router's notes in the logs, in the shapes that the real clients wrote when driven by a stand-in model."""

import time

import pytest

from logs import Rollout, Transcript, age, built_ins
from skillshelf.analysis.search.note import matches_note, pins_note
from skillshelf.model.logs import Conversation
from skillshelf.model.notes import Offer

METADATA = "internal_chat_message_metadata_passthrough"


@pytest.fixture(autouse=True)
def _skills(home):
    for root in (".claude/skills", ".agents/skills"):
        for name in ("socks", "hats"):
            home.skill(name, extra=f"name: {name}\n", root=root)
    home.write({".claude/settings.json": "{}", ".claude/projects/app": {"dir": True}, ".local/share": {"dir": True}})
    home.write({".codex/config.toml": ""})


def file_of(home, name):
    return str(home / ".agents/skills" / name / "SKILL.md")


def note(*names, home=None, kind=matches_note):
    """With a home, it is worded as for Codex."""
    paths = {name: file_of(home, name) if home else "" for name in names}
    return kind([Offer(name, "Does a thing", path, path, True, False) for name, path in paths.items()]).text


def hook(transcript, text, **fields):
    attachment = {"type": "hook_additional_context", "content": [text], "hookEvent": "UserPromptSubmit"}
    return transcript.line(type="attachment", attachment=attachment, **fields)


def message(rollout, text, role="developer", kind="hooks.additional_context"):
    content = [{"type": "input_text", "text": text}]
    metadata = {METADATA: {"content_item_kinds": [kind]}}
    return rollout.line("response_item", type="message", role=role, content=content, **metadata)


def session(home, **meta):
    rollout = Rollout(home)
    rollout.path.unlink()
    return rollout.line("session_meta", cwd=str(home.project), **meta).next_turn()


def counts(home, agent="claude-code"):
    agents = {found["id"]: found for found in home.json("router", "status")["agents"]}
    return agents[agent]["offered"], agents[agent]["chosen"]


def test_a_skill_counts_once_in_each_conversation(home):
    first = hook(Transcript(home), note("socks", "hats")).chosen("socks").chosen("socks")
    hook(first, note("socks")).chosen("socks")
    hook(Transcript(home), note("socks"))
    assert counts(home) == (3, 1)
    assert counts(home, "codex") == (0, 0)


def test_only_a_later_load_by_the_model_in_that_conversation_is_a_choice(home):
    transcript = hook(Transcript(home), note("hats"), days_ago=2).chosen("socks", days_ago=1)
    hook(transcript, note("socks")).typed("socks").refused("socks")
    Transcript(home).chosen("socks")
    assert counts(home) == (2, 0)
    transcript.chosen("socks")
    assert counts(home) == (2, 1)


def test_pins_are_no_offer_even_with_a_first_prompt(home):
    hook(Transcript(home), note("hats", kind=pins_note)).chosen("hats")
    assert counts(home) == (0, 0)
    hook(Transcript(home), note("hats", kind=pins_note) + "\n\n" + note("socks")).chosen("hats")
    assert counts(home) == (1, 0)


def test_copies_count_once_even_if_one_starts_after_a_compaction(home):
    original = hook(Transcript(home), note("socks"))
    hook(original, note("socks")).chosen("socks")
    lines = original.path.read_bytes().splitlines(keepends=True)
    for start in (0, 1):
        copy = Transcript(home)
        copy.path.write_bytes(b"".join(lines[start:]))
        hook(copy, note("socks")).chosen("socks")
    assert counts(home) == (1, 1)


def test_counts_outlive_the_logs_and_the_index_and_keep_no_prompt(home):
    transcript = hook(Transcript(home).says("/tmp holds my zebra"), note("socks")).chosen("socks", arguments="zebra")
    assert counts(home) == (1, 1)
    data = home / ".local/share/skillshelf"
    assert not any(b"zebra" in path.read_bytes() for path in data.rglob("*") if path.is_file())
    transcript.path.unlink()
    for path in data.glob("index.sqlite3*"):
        path.unlink()
    assert counts(home) == (1, 1)


def test_text_that_only_looks_like_a_note_is_none(home):
    quoted = {"type": "hook_additional_context", "content": [note("socks")]}
    transcript = Transcript(home).says(note("socks")).says(note("socks"), isMeta=True)
    transcript.says([{"type": "tool_result", "content": note("socks")}], toolUseResult={"attachment": quoted})
    hook(transcript, f"Another hook quotes the prompt:\n\n{note('socks')}").chosen("socks")

    text = note("socks", home=home)
    rollout = message(message(Rollout(home), text, role="user"), text, kind="generic.developer_instructions")
    rollout.line("response_item", type="function_call_output", output=text).reads(file_of(home, "socks"))
    assert counts(home) == counts(home, "codex") == (0, 0)
    assert not home.view().history().described


def test_codex_chooses_by_reading_the_file_unless_the_user_typed_it(home):
    rollout = message(Rollout(home), note("socks", "hats", home=home))
    rollout.typed("hats", file_of(home, "hats")).reads(file_of(home, "hats"))
    assert counts(home, "codex") == (2, 0)
    rollout.next_turn().reads(file_of(home, "socks"))
    assert counts(home, "codex") == (2, 1)


def test_a_fork_of_codex_goes_on_from_a_history_that_its_log_lacks(home):
    message(session(home, id="first"), note("socks", "hats", home=home))
    message(session(home, id="second", forked_from_id="first"), note("socks", home=home))
    session(home, id="third", forked_from_id="second").reads(file_of(home, "hats"))
    session(home, id="other").reads(file_of(home, "socks"))
    assert counts(home, "codex") == (2, 1)


@pytest.mark.parametrize("kind", [matches_note, pins_note])
def test_a_note_shows_a_description(home, kind):
    hook(Transcript(home).lists(["- hats", "- socks"]), note("socks", kind=kind))
    for shown, name in (("not-chosen", "socks"), ("not-shown", "hats")):
        skills = home.json("list", "--agent", "claude-code", "--show", shown)["skills"]
        assert name in [skill["name"] for skill in skills]
    assert [subject.name for subject, _ in home.view().history().described] == ["socks"]


def test_a_note_before_the_catalog_leaves_the_self_check_alone(home):
    age(home)
    transcript = hook(Transcript(home), note("socks", kind=pins_note))
    transcript.lists(["- hats: Does a thing", "- socks: Does a thing", *built_ins()])
    hook(transcript, note("absent"))
    assert home.json("selfcheck", "--agent", "claude-code")["matches"] is True


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_the_demos_logs_can_hold_a_note(home, agent):
    view = home.view(agent)
    socks = next(placement for placement in view.setup.placements if placement.name == "socks")
    text = note("socks", "hats", home=home if agent == "codex" else None)
    past = [Conversation(time.time() - 60 * n, str(home.project), socks, typed=n == 1, note=text) for n in (1, 2)]
    home.write(view.agent.sample_logs(view.inventory.workspace, past))
    assert counts(home, agent) == (4, 1)
