import subprocess

import pytest

from skillshelf.analysis.packs import pack_of, without_credential
from skillshelf.model.choices import Choice


def packs(home, **workspace):
    inventory = home.shelf(**workspace).view(Choice()).inventory
    return {s.name: pack_of(inventory, s) for s in inventory.skills if s.has_file and s.placements[0].source.root}


def clone(folder, remote):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    for command in (["init", "-q"], ["remote", "add", "origin", remote], ["commit", "-qm", "A", "--allow-empty"]):
        subprocess.run(["git", "-C", folder, *identity, *command], check=True)
    return subprocess.check_output(["git", "-C", folder, "rev-parse", "HEAD"], text=True)[:7]


def lock(**skills):
    return {"json": {"version": 3, "skills": skills}}


def test_each_installer_gives_a_pack_and_the_users_own_skill_has_none(home):
    home.settings().plugin("kit", {"one": "Does one"})
    home.skill("mine")
    home.skill("shared", root=".agents/skills")
    home.skill("local", root="work/app/.claude/skills")
    home.skill("stamped", extra="metadata:\n  github-repo: https://example.com/c/gh\n  github-ref: refs/tags/v2\n")
    home.skill("cloned", root="src/pack/skills")
    commit = clone(home / "src/pack", "https://me:secret@example.com/d/git.git")
    record = {"source": "a/user", "installedAt": "2026-01-02T03:04:05Z", "updatedAt": "2026-02-03T00:00:00Z"}
    home.write(
        {
            ".claude/skills/shared": {"link": "../../.agents/skills/shared"},
            ".claude/skills/cloned": {"link": "{HOME}/src/pack/skills/cloned"},
            ".agents/.skill-lock.json": lock(shared=record),
            "work/app/skills-lock.json": lock(local={"source": "b/project"}, mine={"source": "b/project"}),
        }
    )
    found = packs(home)
    assert {name: pack and pack.name for name, pack in found.items()} == {
        "mine": None,
        "shared": "a/user",
        "local": "b/project",
        "stamped": "c/gh",
        "cloned": "d/git",
        "kit:one": "kit@shop",
    }
    assert (found["shared"].installed, found["shared"].updated) == ("2026-01-02", "2026-02-03")
    assert (found["stamped"].version, found["cloned"].version) == ("v2", commit)
    assert "secret" not in repr(found)
    home.run("disable", "shared")
    assert packs(home)["shared"].name == "a/user"


def test_the_lock_is_found_in_the_state_folder(home):
    home.skill("one")
    home.write({"state/skills/.skill-lock.json": lock(one={"source": "a/b"})})
    assert packs(home, environment={"XDG_STATE_HOME": str(home / "state")})["one"].name == "a/b"


def test_a_namesake_of_an_installed_skill_and_the_users_own_repositories_are_no_pack(home):
    home.skill("one", "Installed", root=".agents/skills")
    home.skill("one", "Written by the user")
    home.write({".agents/.skill-lock.json": lock(one={"source": "a/b"})})
    clone(home.path, "git@example.com:me/dotfiles.git")
    assert packs(home) == {"one": None}


@pytest.mark.parametrize("content", ["{", "[]", '{"skills": []}', '{"skills": {"one": 1}}', "[" * 100_000])
def test_a_damaged_lock_leaves_the_pack_unknown(home, content):
    home.skill("one")
    assert packs(home.write({".agents/.skill-lock.json": content})) == {"one": None}


@pytest.mark.parametrize(
    "address",
    [
        "https://example.com/a/b.git",
        "https://token@example.com/a/b/",
        "https://me:se/c@ret@example.com/a/b",
        "https://example.com/a/b?token=secret",
        "git@example.com:a/b.git",
        "ssh://git@example.com/a/b",
    ],
)
def test_an_address_is_shown_without_its_credential(address):
    assert without_credential(address) == "example.com/a/b"


def test_a_plugin_has_its_marketplace_version_and_dates(home):
    cache = home.settings().plugin("kit", {"one": "Does one"})
    record = {"scope": "user", "installPath": str(cache), "version": "1.0.0", "installedAt": "2026-01-02T00:00:00Z"}
    records = {"version": 2, "plugins": {"kit@shop": [record | {"lastUpdated": "2026-03-04T00:00:00Z"}]}}
    home.write({".claude/plugins/installed_plugins.json": {"json": records}})
    assert packs(home)["kit:one"].details == "plugin from example/shop, 1.0.0, installed 2026-01-02, updated 2026-03-04"


def test_commands_list_sum_up_and_switch_by_pack(home):
    home.settings().skill("mine", "M")
    home.skill("one", "A")
    home.skill("two", "B")
    home.write({".agents/.skill-lock.json": lock(one={"source": "a/kit"}, two={"source": "a/kit"})})
    assert {s["name"]: s["pack"] for s in home.json("list")["skills"]} == {"mine": None, "one": "a/kit", "two": "a/kit"}
    assert [s["name"] for s in home.json("list", "--pack", "none")["skills"]] == ["mine"]
    first = home.json("list", "--by-pack")["packs"][0]
    assert (first["name"], first["skills"], first["cost"]) == ("a/kit", 2, 2 * len("- one: A\n"))
    assert first["share"] == first["cost"] / home.json("catalog")["budget"]
    assert "Choose from:\n  a/kit" in home.run("disable", "--pack", "other").stderr
    home.run("disable", "--pack", "kit")
    assert home.names() == ["mine"]
    home.run("enable", "--pack", "a/kit")
    assert home.names() == ["mine", "one", "two"]
