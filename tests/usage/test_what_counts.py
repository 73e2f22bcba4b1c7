"""The lines here have the shapes that the real clients wrote when driven by a stand-in model."""

import pytest

from logs import Rollout, Transcript
from skillshelf.agents.claude_code.logs.transcripts import Transcripts

FAILED = 'Shell command permission check failed for pattern "!`tool`": This command requires approval'
TEXT = "---\nname: pdf\ndescription: Does a thing\n---\n"


def used(home):
    return {skill["name"]: skill["uses"] for skill in home.json("usage")["skills"]}


def test_a_refused_call_is_no_use_and_is_not_called_unchosen(home):
    home.skill("pdf")
    Transcript(home).lists(["- pdf: Does a thing"]).refused("pdf").refused("absent", "Unknown skill: absent")
    assert used(home) == {}
    verdict = home.run("usage", "pdf").stdout
    assert "1 call did not start it" in verdict
    assert "did not choose" not in verdict
    assert home.json("list", "--show", "not-chosen")["skills"] == []


def test_a_refusal_that_is_read_later_takes_back_only_its_own_call_and_outlives_the_log(home):
    home.skill("pdf")
    transcript = Transcript(home).chosen("pdf")
    call = {"type": "tool_use", "id": "late", "name": "Skill", "input": {"skill": "pdf"}}
    transcript.line(type="assistant", message={"content": [call]})
    assert used(home) == {"pdf": 2}
    for key in ("late", "of another tool"):
        transcript.says([{"type": "tool_result", "content": "No", "is_error": True, "tool_use_id": key}])
    assert used(home) == {"pdf": 1}
    transcript.path.unlink()
    for path in (home / ".local/share/skillshelf").glob("index.sqlite3*"):
        path.unlink()
    assert used(home) == {"pdf": 1}


def test_logs_that_were_read_before_refusals_counted_are_read_again(home, monkeypatch):
    home.skill("pdf")
    Transcript(home).refused("pdf")
    with monkeypatch.context() as earlier:
        earlier.setattr(Transcripts, "marks", (b'"Skill"',))
        earlier.setattr("skillshelf.index.usage_store._READING", "")
        assert home.shelf().logbook.history().tallies
    assert used(home) == {}


def test_a_call_that_a_substitution_stopped_is_no_use_though_the_client_counts_it(home):
    home.skill("pdf")
    transcript = Transcript(home).refused("pdf", FAILED).says("<command-name>/pdf</command-name>", uuid="typed")
    outcome = {"commandRun": {"command": "pdf"}, "commandOutcome": {"kind": "failed"}}
    transcript.line(type="system", parentUuid="typed", content=f"<local-command-stderr>{FAILED}", **outcome)
    home.write({".claude.json": {"json": {"skillUsage": {"pdf": {"usageCount": 2, "lastUsedAt": "{DAYS_AGO:0}"}}}}})
    assert [(skill["uses"], skill["last_used"]) for skill in home.json("list")["skills"]] == [(0, None)]


def test_a_skill_preloaded_into_a_subagent_is_used_even_without_its_prefix(home):
    folder = home.plugin("kit", {"pdf": "D"}) / "skills/pdf"
    tags = "<command-message>pdf</command-message>\n<command-name>pdf</command-name>\n<skill-format>true</skill-format>"
    blocks = [{"type": "text", "text": text} for text in (tags, f"Base directory for this skill: {folder}\n\nSteps.")]
    Transcript(home, isSidechain=True).says(blocks, isMeta=True).says(blocks)  # the second is only a prompt
    assert used(home) == {"kit:pdf": 1}


@pytest.mark.parametrize(
    ("script", "output", "exit_code", "uses"),
    [
        ("pwd && cat {file}", TEXT, 0, 1),
        ("cat '{file}'; echo x | tr x y; git status", TEXT, 0, 1),
        ("cd {folder} && sed -n 1,200p SKILL.md && python3 -c 1", TEXT, 0, 1),
        ("cat {file} && false", TEXT, 1, 1),
        ("cat README.md {file}", TEXT, 0, 1),
        ("pwd\ncat $HOME/.agents/skills/pdf/SKILL.md 2>/dev/null || true", TEXT, 0, 1),
        ("false && cat {file}", "", 1, 0),
        ("pwd; cat {file}; true", "cat: {file}: No such file or directory", 0, 0),
        ("pwd; wc -l {file}; git add {file}", "", 0, 0),
        ("pwd; cat draft > {file}; sed -i s/a/b/ {file}", "", 0, 0),
        ("cat > notes <<END\ncat {file}\nEND", "", 0, 0),
        ("echo 'cat {file}", "", 0, 0),
    ],
)
def test_a_read_inside_a_compound_command(home, script, output, exit_code, uses):
    file = home.skill("pdf", root=".agents/skills")
    script, output = (text.format(file=file, folder=file.parent) for text in (script, output))
    item = {"parsed_cmd": [{"type": "unknown", "cmd": script}], "aggregated_output": output, "exit_code": exit_code}
    Rollout(home).line("event_msg", type="item_completed", item=item)
    assert used(home) == ({"pdf": 1} if uses else {})
