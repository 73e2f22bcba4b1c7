import os
import re

import pytest

from copies import only_cluster, prose
from homes import PROJECT
from skillshelf.analysis.search.lookup import resolve
from switch_homes import hook, named

BODY = prose(1)


def advice(home):
    cluster = next(cluster for cluster in home.json("duplicates")["clusters"] if cluster["kind"] != "same-name")
    return {skill["name"]: skill["advice"] for skill in cluster["skills"]}


def used(home, **counts):
    usage = {name.replace("_", ":"): {"usageCount": n, "lastUsedAt": "{DAYS_AGO:1}"} for name, n in counts.items()}
    home._extend(".claude.json", "skillUsage", usage)


@pytest.mark.parametrize(
    ("everywhere", "project", "expected"),
    [(False, PROJECT, "needed"), (True, "work/other", "needed"), (True, "", "spare")],
)
def test_a_personal_copy_is_spare_only_if_the_plugin_is_on_in_every_project(home, everywhere, project, expected):
    home.know("work/other").skill("mocks", "Mocks")
    home.plugin("kit", {"mocks": "Mocks", "dry": "Dries"}, enabled=everywhere)
    used(home, kit_mocks=9)
    if project:
        home.write({f"{project}/.claude/settings.json": {"json": {"enabledPlugins": {"kit@shop": not everywhere}}}})
    assert advice(home)["mocks"] == expected


def test_a_copy_that_is_misread_is_not_kept_for_its_length(home):
    home.skill("good", body=BODY)
    broken = home.skill("broken", body=BODY + " One more line.")
    broken.write_text("\n" + broken.read_text())
    assert advice(home) == {"good": "keep", "broken": "spare"}


@pytest.mark.parametrize("evidence", ["version", "time"])
def test_an_outdated_copy_is_not_kept(home, evidence):
    versions = [f"metadata:\n  version: {number}\n" * (evidence == "version") for number in ("1.9", "1.10")]
    old = home.skill("old", extra=versions[0], body=BODY + " One more line.")
    home.skill("new", extra=versions[1], body=BODY)
    if evidence == "time":
        os.utime(old, (1e9, 1e9))
    assert advice(home) == {"new": "keep", "old": "spare"}


def test_a_copy_in_use_is_not_spare_beside_an_unused_one(home):
    home.skill("shared", root=".agents/skills", body=BODY)
    home.write({".codex": {"dir": True}, ".claude/skills/shared": {"link": "../../.agents/skills/shared"}})
    home.skill("mine", body=BODY)
    assert advice(home)["mine"] == "spare"
    used(home, mine=50)
    assert advice(home)["mine"] == "needed"


def test_of_two_identical_texts_the_one_with_its_scripts_is_kept(home):
    home.skill("a", body=BODY)
    home.write({home.skill("longer", body=BODY).with_name("run.py"): "print()"})
    assert advice(home) == {"longer": "keep", "a": "spare"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Then run /tidy-up.", "needed"),
        ("Use the `tidy-up` skill.", "needed"),
        ("Invoke the tidy-up skill first.", "needed"),
        ("Open docs/tidy-up/notes.md, and tidy-up the room.", "spare"),
    ],
)
def test_a_copy_that_another_skill_calls_by_name_is_needed(home, text, expected):
    for name in ("a", "tidy-up"):
        home.skill(name, body=BODY)
    home.skill("caller", "Calls", body=text)
    assert advice(home)["tidy-up"] == expected


def keep(client, home, name):
    """Opens the plan, and gives the function that applies it."""
    client.app.state.shelf.reconcile()
    form = {"skill": resolve(home.view().inventory, name).id, "cluster": only_cluster(home).id}
    tree, page = home.tree(), client.post("/duplicates/keep", data=form).text
    assert home.tree() == tree
    return lambda: client.post("/duplicates/keep", data=form | {"shown": re.search(r'"shown" value="(\w+)', page)[1]})


def test_keeping_a_copy_leaves_the_hooks_of_the_spare_ones_plugin_on(home, client):
    home.skill("a", "Same")
    home.write({home.plugin("kit", {"b": "Same"}) / "hooks/hooks.json": {"json": hook("true")}})
    keep(client, home, "a")()
    assert (home.names(), [plugin.on for plugin in home.view().inventory.plugins.values()]) == (["a"], [True])


def test_a_plan_is_refused_once_the_kept_copy_has_gone_off(home, client):
    for name in "abc":
        home.skill(name)
    apply = keep(client, home, "a")
    home.run("disable", "a")
    assert (apply().status_code, home.names()) == (409, ["b", "c"])


def test_a_gemini_extensions_copy_is_not_offered(home):
    extension = ".gemini/extensions/kit"
    home.write({f"{extension}/gemini-extension.json": {"json": {"name": "kit"}}})
    for root, name in ((".gemini", "same"), (extension, "same"), (extension, "other")):
        named(home, name, f"{root}/skills")
    assert "spare" not in [skill["advice"] for skill in home.json("duplicates")["clusters"][0]["skills"]]


@pytest.mark.parametrize(
    "files",
    [
        {"work/other/.claude/skills/ship/SKILL.md": "First run /tidy-up."},
        {".claude/CLAUDE.md": "Always run /tidy-up first."},
        {".claude/agents/helper.md": "---\nname: helper\nskills:\n  - tidy-up\n---\nHelps."},
    ],
)
def test_a_call_from_another_project_an_instruction_or_a_subagent_counts(home, files):
    for name in ("a", "tidy-up"):
        home.skill(name, body=BODY)
    assert advice(home.know("work/other").write(files))["tidy-up"] == "needed"
