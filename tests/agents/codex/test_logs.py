"""The uses that Codex's logs show, and what is learned from the catalogs in them."""

import shutil

import pytest

from logs import Rollout, Transcript, age
from skillshelf.usage.self_check import DifferenceCause

ROOT = ".agents/skills"
CONFIG = "[skills.bundled]\nenabled = false\n"
BARE = ["- notes: (file: r0/notes/SKILL.md)", "- pdf: (file: r0/pdf/SKILL.md)"]
DESCRIBED = [line.replace(": (", ": Does a thing (") for line in BARE]


@pytest.fixture(autouse=True)
def pdf(home):
    home.skill("notes", root=ROOT)
    file = home.skill("pdf", root=ROOT)
    home.write({".codex/config.toml": CONFIG})
    age(home)
    return file


def used(home):
    return [(skill["name"], skill["typed"], skill["chosen"]) for skill in home.json("usage")["skills"]]


def check(home):
    return home.json("selfcheck", "--agent", "codex")


def test_a_skill_counts_once_a_turn_and_the_catalog_is_no_use(home, pdf):
    log = Rollout(home).lists(BARE, home / ROOT).typed("pdf", pdf).reads(pdf)
    log.next_turn().reads(pdf).reads("../../.agents/skills/pdf/SKILL.md")
    log.next_turn().reads("~/.agents/skills/pdf/SKILL.md").reads(home / ROOT / "notes/SKILL.md", exit_code=1)
    assert used(home) == [("pdf", 1, 2)]


def test_an_archived_conversation_counts_once(home, pdf):
    log = Rollout(home).typed("pdf", pdf)
    used(home)
    home.write({".codex/archived_sessions": {"dir": True}})
    shutil.move(log.path, home / ".codex/archived_sessions")
    assert used(home) == [("pdf", 1, 0)]


def test_a_shared_skill_has_the_uses_of_every_agent_even_when_off(home, pdf):
    home.write({".claude/skills/pdf": {"link": "../../.agents/skills/pdf"}})
    Rollout(home).reads(home / ".claude/skills/pdf/SKILL.md")
    assert home.json("list", "--agent", "claude-code", "--show", "no-use")["skills"] == []
    Transcript(home).typed("pdf")
    assert used(home) == [("pdf", 1, 1)]
    home.run("disable", "pdf")
    assert [(s["enabled"], s["uses"]) for s in home.json("list")["skills"] if s["name"] == "pdf"] == [(False, 2)]


def test_the_same_catalog_matches_and_teaches_the_fixed_text(home):
    Rollout(home).lists(BARE, home / ROOT, model="gpt-5.5", tail="### How to\nMade up.\n")
    assert check(home)["matches"]
    assert "How to" not in home.view("codex").catalog.text
    text = home.view("codex", "gpt-5.5").catalog.text
    assert text.startswith("<skills_instructions>\n## Skills\nA made-up introduction.\n### Skill roots\n")
    assert text.endswith(f"{BARE[1]}\n### How to\nMade up.\n</skills_instructions>")


def test_the_mode_is_learned_and_a_setting_beats_it(home):
    Rollout(home, version="0.172.0").lists(DESCRIBED, home / ROOT)
    assert home.lines("codex") == DESCRIBED
    home.write({".codex/config.toml": CONFIG + "[features]\nomit_skill_descriptions = true\n"})
    assert home.lines("codex") == BARE


def test_a_mode_that_a_setting_since_removed_chose_is_not_learned(home):
    Rollout(home).lists(DESCRIBED, home / ROOT)
    home.write({".codex/config.toml": CONFIG})
    assert home.lines("codex") == BARE
    assert {line["cause"] for line in check(home)["differences"]} == {DifferenceCause.FILES}


def test_an_account_skill_is_learned_and_a_deleted_one_is_not(home):
    remote = "- far: (cloud resource: skill://far)"
    Rollout(home).lists([*BARE, "- zap: (file: r0/zap/SKILL.md)", remote], home / ROOT)
    assert home.lines("codex") == [*BARE, remote]
    assert [line["name"] for line in check(home)["differences"]] == ["zap"]


def test_one_conversation_does_not_set_the_default_model(home):
    Rollout(home).lists(BARE, home / ROOT, model="gpt-6.2-sol")
    Rollout(home, source={"subagent": "review"}).lists(BARE, home / ROOT, model="gpt-6.2-sol")
    assert home.view("codex").window.budget == 5440
    Rollout(home).lists(BARE, home / ROOT, model="gpt-6.2-sol")
    assert home.view("codex").window.budget == 10_000


def test_a_smaller_budget_than_expected_is_reported(home):
    Rollout(home).lists(BARE[:1], home / ROOT)
    assert "a budget of at most" in check(home)["warnings"][0]


STRAY = "- other: (file: r0/.hidden/other/SKILL.md)"


def test_an_unexplained_entry_is_no_match_and_takes_room_only_in_its_project(home):
    file = home.skill("other", root=f"{ROOT}/.hidden")
    age(home)
    before = home.view("codex").catalog.used
    Rollout(home).lists([BARE[0], STRAY, BARE[1]], home / ROOT)
    assert [(line["name"], line["cause"]) for line in check(home)["differences"]] == [
        ("other", DifferenceCause.UNEXPLAINED)
    ]
    assert home.lines("codex") == [BARE[0], STRAY, BARE[1]]
    assert home.view("codex").catalog.used == before + 11
    assert home.names("work/other", "codex") == ["notes", "pdf"]
    assert home.json("why", "other", "--agent", "codex")["headline"] == "It is unexplained."
    assert home.run("disable", "other", "--agent", "codex").exit_code == 1
    file.unlink()
    assert home.lines("codex") == BARE


def test_an_unexplained_entry_lasts_until_its_project_shows_otherwise(home):
    home.skill("other", root=f"{ROOT}/.hidden")
    age(home)
    Rollout(home).lists([BARE[0], STRAY, BARE[1]], home / ROOT)
    assert STRAY in home.lines("codex")
    Rollout(home).lists(BARE, home / ROOT)
    assert (home.lines("codex"), check(home)["matches"]) == (BARE, True)


def test_an_entry_that_a_setting_since_removed_may_explain_takes_no_room(home):
    home.skill("other", root=f"{ROOT}/.hidden")
    age(home)
    Rollout(home).lists([BARE[0], STRAY, BARE[1]], home / ROOT)
    home.write({".codex/config.toml": CONFIG})
    assert home.lines("codex") == BARE


def test_what_a_profile_sets_is_not_learned_as_the_default(home):
    home.write({".codex/work.config.toml": 'model = "gpt-6.2-sol"\n[features]\nomit_skill_descriptions = false\n'})
    age(home)
    for _ in range(2):
        Rollout(home).lists(DESCRIBED, home / ROOT, model="gpt-6.2-sol")
    assert (home.lines("codex"), home.view("codex").window.budget) == (BARE, 5440)


def test_a_catalog_with_compressed_paths_is_read(home):
    home.write(
        {".codex/config.toml": CONFIG + "[features]\ncompress_skill_paths = true\nomit_skill_descriptions = false\n"}
    )
    age(home)
    Rollout(home).lists(["- notes [r0]: Does a thing", "- pdf [r0]: Does a thing"], home / ROOT)
    assert check(home)["matches"]
    assert home.json("why", "pdf", "--agent", "codex")["cause"] == "visible and never chosen"
