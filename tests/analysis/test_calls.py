import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillshelf.analysis import calls
from skillshelf.analysis.calls import called_skills, callers_of
from skillshelf.analysis.search.lookup import resolve
from skillshelf.formats.skill_calls import called_names, mentioned_names


@pytest.mark.parametrize(
    "text",
    [
        "Use kiln:dry-off next.",
        "**REQUIRED SUB-SKILL:** kiln:dry-off",
        "Then run /dry-off.",
        "Run `/weigh`, and then\n`/dry-off`.",
        "Invoke the dry-off skill first.",
        "Run `dry-off` first.",
        "Hand off to $dry-off.",
        "Use these skills:\n\n- `weigh-up` first\n- `dry-off` next",
        "1. Shape it\n2. `/dry-off` until it is light",
        "Затем вызови `/dry-off`.",
        "## Related\n\nIf it is wet, run /dry-off.",
    ],
)
def test_an_instruction_is_a_call(text):
    assert {"dry-off", "kiln:dry-off"} & set(called_names("", text))


@pytest.mark.parametrize(
    "text",
    [
        "Use the notes in /dry-off/notes.md and /dry-off.html.",
        "Call GET /dry-off for the list.",
        "Use the wheel. The page /dry-off shows it.",
        "Use the wheel (see also /dry-off).",
        "## Related\n\n- Skill: `dry-off`\n1. /dry-off",
        "## Связанные навыки\n\n- `/dry-off` — сушка",
        "Use when /dry-off reports a crack.",
        "Never run /dry-off here.",
        "Its neighbours are:\n- `dry-off`",
        "| `dry-off` | 干燥陶器 |",
        "Use the wheel\n- `/dry-off` does the opposite",
    ],
)
def test_a_passing_mention_is_none(text):
    assert "dry-off" not in called_names("", text)


def test_a_preloaded_skill_is_called():
    assert called_names("skills:\n  - dry-off\n", "") == ["dry-off"]


def called_by(home, name):
    view = home.view()
    found = called_skills(view, [resolve(view.inventory, name)])
    return {called.name: caller.name for called, caller in found.items()}


def test_calls_are_followed_through_a_circle_and_a_skill_that_is_off(home, monkeypatch):
    home.skill("shape", body="Run /dry.")
    home.skill("dry", body="Run /fire, then /shape.")
    home.skill("fire")
    home.skill("other", body="Run /fire.")
    home.run("disable", "dry")

    read = []
    real = calls._names_at
    monkeypatch.setattr(calls, "_names_at", lambda disk, file, reader: read.append(file) or real(disk, file, reader))
    assert called_by(home, "shape") == {"dry": "shape", "fire": "dry"}
    assert len(read) == 3

    view = home.view()
    callers = callers_of(view.inventory, resolve(view.inventory, "fire"), view.agent.id)
    assert [caller.name for caller in callers] == ["other"]


@pytest.mark.parametrize("enabled", [True, False])
def test_a_name_without_a_prefix_means_the_skill_of_the_same_plugin(home, enabled):
    folder = home.plugin("kiln", {"plan": "Plans", "fire": "Fires"}, enabled=enabled)
    home.skill("plan", root=folder / "skills", body="Run /fire.")
    home.skill("fire")
    assert called_by(home, "kiln:plan") == {"kiln:fire": "kiln:plan"}


def test_a_name_of_one_word_counts_on_a_line_that_says_skill_in_capitals():
    assert called_names("", "**REQUIRED SUB-SKILL:** Use `glazing` next.\n") == ["glazing"]
    assert called_names("", "In SKILL.md, use `quotes` for names.\n") == []


PIECES = [
    "Run ",
    "see ",
    "the ",
    " skill",
    "/dry",
    "$dry",
    "`dry-off`",
    "kiln:dry",
    "**fire**",
    "\n",
    "- ",
    ". ",
    "dry",
]


@given(st.sampled_from(["", "skills: [glaze]\n"]), st.lists(st.sampled_from(PIECES)).map("".join))
def test_every_called_name_is_among_the_mentioned_ones(frontmatter, body):
    assert set(called_names(frontmatter, body)) <= set(mentioned_names(frontmatter, body))


def test_a_skill_that_only_mentions_another_is_no_caller(home):
    home.skill("fire")
    home.skill("calls", body="Run /fire.")
    home.skill("mentions", body="See also /fire.")
    view = home.view()
    callers = callers_of(view.inventory, resolve(view.inventory, "fire"), view.agent.id)
    assert [caller.name for caller in callers] == ["calls"]


@pytest.mark.parametrize(("off", "is_told"), [(["fire"], True), (["fire", "glaze"], False)])
def test_why_tells_of_a_failing_call_only_while_the_caller_is_on(home, off, is_told):
    home.skill("fire")
    home.skill("glaze", body="Run /fire.")
    home.settings(skillOverrides=dict.fromkeys(off, "off"))
    assert ("It calls fire" in home.run("why", "glaze").stdout) is is_told
