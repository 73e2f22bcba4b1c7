import json
import os

import pytest

from homes import PROJECT
from switch_homes import git, repository

OWN = f"{PROJECT}/.claude/skills"


def test_git_still_refuses_to_remove_a_worktree_with_a_parked_draft(home):
    git(repository(home), "worktree", "add", "--quiet", "../second")
    home.skill("draft", root="work/second/.claude/skills")
    assert home.at("work/second").json("disable", "draft")["moves"]
    git(home, "worktree", "remove", "../second", check=False)
    git(home.at("work/second"), "clean", "-fdX")
    assert (home / "work/second/.claude/skills-disabled/draft/SKILL.md").exists()


@pytest.mark.parametrize(
    ("rules", "moves"),
    [
        ("", True),
        (".claude/\n", True),
        (".env\n", True),
        (".claude/*\n!.claude/skills/\n", False),
        ("*-disabled/\n", False),
        (".claude/skills/\n", False),
        ("/.claude/skills/*/.env\n", False),
    ],
)
def test_untracked_stays_untracked_and_ignored_stays_ignored(home, rules, moves):
    def ignored():
        listing = git(home, "ls-files", "--others", "--ignored", "--exclude-standard").split()
        return sorted(os.path.basename(name) for name in listing if "draft" in name)

    repository(home).skill("draft", root=OWN)
    files = {".env": "KEY=1", ".gitignore": "cache\n", "cache": "x"}
    home.write({f"{PROJECT}/.gitignore": rules} | {f"{OWN}/draft/{name}": text for name, text in files.items()})
    before, exclude = ignored(), (home.project / ".git/info/exclude").read_bytes()
    assert bool(home.json("disable", "draft")["moves"]) == moves
    assert (home.names(), ignored(), (home.project / ".git/info/exclude").read_bytes()) == ([], before, exclude)


def test_a_merge_does_not_overwrite_a_settings_file_that_we_made(home):
    local = home.project / ".claude/settings.local.json"
    repository(home).skill("mend")
    git(home, "checkout", "--quiet", "-b", "team")
    git(home.write({local: "{}"}), "add", "--force", ".")
    git(home, "commit", "--quiet", "--message", "Team")
    git(home, "checkout", "--quiet", "main")
    home.run("disable", "mend", "--here")
    git(home, "merge", "team", check=False)
    assert json.loads(local.read_text()) == {"skillOverrides": {"mend": "off"}}
