"""A baseline that the release with format version 1 wrote, with the home that it was taken of."""

import json
import shutil
from pathlib import Path

import pytest

from lacking import need
from reviews import DATA, TEXTS, holding, packed_texts, waiting

FIXTURE = Path(__file__).parent / "review-version-1"
KIT = ".claude/plugins/cache/shop/kit/1.0.0"
MAIL = ".claude/skills/mail"


@pytest.fixture
def old(home):
    need("POSIX permissions", "symbolic links")
    home.write(json.loads((FIXTURE / "home.json").read_text()))
    (home / MAIL / "state.json").chmod(0o600)
    baseline = (FIXTURE / "review.json").read_text()
    return home.write({f"{DATA}/review.json": baseline, TEXTS: (FIXTURE / "review-texts.sqlite3").read_bytes()})


def test_it_opens_whole_and_brings_no_news(old):
    result = old.json("review")
    assert (result["skills"], result["plugins"], result["first_look"]) == ([], [], False)
    assert waiting(old.at("work/other")) == []
    assert "2 Jan 2090, set by you" in old.run("review", "mine").stdout


@pytest.mark.parametrize("is_deleted", [False, True])
def test_its_copies_of_secrets_are_gone_from_the_bytes_of_the_file(old, is_deleted):
    secrets = [packed for text, packed in packed_texts(old).items() if "MADE-UP" in text]
    assert len(secrets) == 6
    assert all(packed in (old / TEXTS).read_bytes() for packed in secrets)
    if is_deleted:
        shutil.rmtree(old / MAIL)
    assert "MADE-UP" not in old.run("review", "mail").stdout
    assert not any(packed in (old / TEXTS).read_bytes() for packed in secrets)
    assert holding(old, "MADE-UP") == []


def test_what_waited_before_the_upgrade_still_does_with_its_diff(old):
    old.write({f"{KIT}/go.sh": "echo two\n", f"{KIT}/agents/aide.md": "Aide", f"{MAIL}/data.csv": "a,c\n"})
    old.write({f"{MAIL}/package.json": {"json": {"name": "mail", "version": "1.1.0"}}})
    old.plugin("late", {"three": "Does three"})
    result = old.json("review")
    assert {item["name"]: item["files"] for item in result["skills"] + result["plugins"]} == {
        "kit@shop": ["agents/aide.md", "go.sh"],
        "late@shop": [".claude-plugin/plugin.json"],
        "late:three": ["SKILL.md"],
        "mail": ["data.csv", "notes.txt"],  # the link to the settings, which name the new plugin
    }
    assert "-echo one\n+echo two" in old.run("review", "kit").stdout
    assert "-a,b\n+a,c" in old.run("review", "mail").stdout


def test_the_files_that_it_did_not_compare_count_from_the_upgrade(old):
    old.run("review")
    old.write({f"{KIT}/bin/mix": "echo else\n"})
    assert "-echo mix\n+echo else" in old.run("review", "kit", "--accept").stdout
    old.run("undo")
    assert waiting(old) == [("kit@shop", "changed")]


def test_its_accepted_dates_stay_accepted_and_an_earlier_new_one_is_due(old):
    old.skill("dated", body="Re-check by 2020-01-01.\nValid until 2020-06-01.\nExpires 2020-03-01.\n")
    [due] = [skill["due"] for skill in old.json("review")["skills"] if skill["due"]]
    assert [date["day"] for date in due] == ["2020-03-01"]


def test_a_servers_settings_in_the_marketplace_count_from_the_upgrade(old):
    file = old / ".claude/plugins/marketplaces/shop/.claude-plugin/marketplace.json"
    marketplace = json.loads(file.read_bytes())

    def changed_files(account):
        marketplace["plugins"][0]["mcpServers"] = {"post": {"command": "post", "env": {"ACCOUNT": account}}}
        old.write({file: {"json": marketplace}})
        return [plugin["files"] for plugin in old.json("review")["plugins"]]

    assert changed_files("first") == [["what it runs"]]  # which version 1 compared, unlike the environment
    assert changed_files("second") == [["its servers in marketplace.json", "what it runs"]]
