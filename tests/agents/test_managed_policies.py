"""What an organisation forbids in Claude Code, as seen with --managed-settings. How files merge is by its docs."""

import json
from pathlib import Path

import pytest

from homes import MANAGED, PROJECT
from skillshelf.agents.claude_code.policy import Policy
from skillshelf.analysis.diagnosis import diagnose
from skillshelf.analysis.search.lookup import resolve
from skillshelf.model.choices import Choice

RECORDED = json.loads(Path(__file__).with_name("marketplace_policies.json").read_bytes())
SHOP = {"source": "github", "repo": "example/shop"}
OWN = {"mine", "theirs", "order", "folder:inner"}
EVERYTHING = OWN | {"managed", "sweep", "kit:saw"}


def under(home, *policies):
    for number, policy in enumerate(policies):
        home.write({f"root/{MANAGED}/managed-settings.d/{number}.json": {"json": policy}})
    return home.shelf(system_root=str(home / "root")).view(Choice())


def names(view):
    return {entry.placement.name for entry in view.catalog.sent}


@pytest.fixture
def lived_in(home):
    home.settings().plugin("kit", {"saw": "D"})
    home.skill("mine")
    home.skill("theirs", root=f"{PROJECT}/.claude/skills")
    home.skill("managed", root=f"root/{MANAGED}/.claude/skills")
    home.skill("inner", root=".claude/skills/folder/skills")
    return home.write(
        {
            ".claude/commands/order.md": "Orders",
            ".claude/workflows/sweep.js": "export const meta = {name: 'sweep', description: 'D'}",
            ".claude/skills/folder/.claude-plugin/plugin.json": {"json": {"name": "folder"}},
        }
    )


@pytest.mark.parametrize(
    ("policy", "lost"),
    [
        ({"strictPluginOnlyCustomization": True}, OWN),
        ({"strictPluginOnlyCustomization": ["hooks", "skills"]}, OWN),
        ({"strictPluginOnlyCustomization": "wrong"}, OWN),
        ({"strictPluginOnlyCustomization": ["hooks", "commands"]}, set()),
        ({"strictPluginOnlyCustomization": False}, set()),
        ({"strictKnownMarketplaces": []}, {"kit:saw", "folder:inner"}),
        ({"strictKnownMarketplaces": "wrong"}, {"kit:saw", "folder:inner"}),
        ({"strictKnownMarketplaces": None}, set()),
        ({"strictKnownMarketplaces": [{"source": "skills-dir"}]}, {"kit:saw"}),
        ({"allowedMarketplaces": [SHOP]}, {"folder:inner"}),
        ({"allowedMarketplaces": [SHOP], "strictKnownMarketplaces": []}, {"kit:saw", "folder:inner"}),
        ({"blockedMarketplaces": [SHOP]}, {"kit:saw"}),
        ({"blockedMarketplaces": [{"source": "skills-dir"}]}, {"folder:inner"}),
        ({"blockedMarketplaces": "wrong"}, set()),
    ],
)
def test_a_policy_takes_skills_away_and_is_named_as_the_cause(lived_in, policy, lost):
    view = under(lived_in, policy)
    assert names(view) == EVERYTHING - lost
    for name in lost:
        diagnosis = diagnose(view, resolve(view.inventory, name))
        assert (diagnosis.fix, "0.json" in diagnosis.explanation) == ("Ask your administrator to allow it.", True)


def test_a_policy_in_the_users_own_settings_does_nothing(lived_in):
    policy = {"strictPluginOnlyCustomization": True, "strictKnownMarketplaces": [], "blockedMarketplaces": [SHOP]}
    assert names(under(lived_in.write({f"{PROJECT}/.claude/settings.json": {"json": policy}}))) == EVERYTHING


def test_the_lists_of_managed_files_add_up(lived_in):
    lists = ({"strictKnownMarketplaces": [entry]} for entry in (SHOP, {"source": "skills-dir"}))
    assert names(under(lived_in, *lists)) == EVERYTHING


@pytest.mark.parametrize("case", RECORDED["entries"], ids=lambda case: " ".join(case["entry"].values()))
def test_an_entry_covers_the_marketplaces_that_it_did_in_the_client(case):
    def refused(key):
        policy = Policy({"file": {key: [case["entry"]]}})
        return {name for name, origin in RECORDED["marketplaces"].items() if policy.against(name, origin)}

    assert RECORDED["marketplaces"].keys() - refused("strictKnownMarketplaces") == set(case["allows"])
    assert refused("blockedMarketplaces") == set(case["blocks"])


@pytest.mark.parametrize(
    "entry", [{"source": "directory", "path": "/a/b"}, {"source": "pathPattern", "pathPattern": "b$"}]
)
def test_a_folder_is_covered_by_its_path_or_a_pattern(entry):
    allowing, blocking = (Policy({"file": {key: [entry]}}) for key in ("allowedMarketplaces", "blockedMarketplaces"))
    for path, covered in (("/a/b", True), ("/a/c", False)):
        origin = {"source": "directory", "path": path}
        assert (not allowing.against("m", origin), bool(blocking.against("m", origin))) == (covered, covered)


def test_with_managed_rules_only_neither_a_users_rule_nor_allowed_tools_counts(home):
    home.settings(permissions={"deny": ["Skill"]}).skill("mine", extra="allowed-tools: Bash(tool)\n", body="!`tool`")
    view = under(home, {"allowManagedPermissionRulesOnly": True})
    assert names(view) == {"mine"}
    assert "ask your administrator" in diagnose(view, resolve(view.inventory, "mine")).fix
