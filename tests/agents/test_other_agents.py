"""Copilot CLI, Gemini CLI, OpenCode and Cursor. Each recorded case holds the entries that the real client sent."""

import json
import os
import re
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from homes import PROJECT, Home
from skillshelf.agents import known_agents
from skillshelf.agents.copilot.fitting import fit
from skillshelf.analysis.search.lookup import resolve
from skillshelf.disk import scan
from skillshelf.formats.jsonc import parse_jsonc
from skillshelf.formats.xml_catalog import any_window, length, xml_entry
from skillshelf.model.choices import Choice
from skillshelf.model.placement import Placement, Source, SourceKind, State

CASES = Path(__file__).parent / "cases"
CONFIG_FOLDERS = {"copilot": ".copilot", "gemini": ".gemini", "opencode": ".config/opencode", "cursor": ".cursor"}
ENTRY = re.compile(r"<name>(.*?)</name>\s*<description>(.*)</description>\s*<location>(.*)</location>", re.DOTALL)
every_agent = pytest.mark.parametrize("agent", CONFIG_FOLDERS)


def add(home, name, root=".agents/skills", description="Does a thing", folder=None):
    return home.skill(folder or name, description, f"name: {name}\n", root)


def own(home, agent):
    """Returns the agent's placements that have a file, by the entry that a switch would move."""
    return {placement.entry: placement for placement in home.view(agent).setup.placements if placement.path}


def as_recorded(entry, home):
    """Returns an entry in the form that the recorded cases hold."""
    if entry.state is State.NAME_ONLY:
        return {"name": entry.line}
    if entry.built_in:
        return {"name": entry.placement.name, "built_in": entry.cost - entry.bare_cost}
    line = entry.line.replace(str(home.path), "{HOME}")
    line = re.sub(r"\{HOME\}[^<]*", lambda path: path[0].replace(os.sep, "/"), line)
    fields = ENTRY.search(line).groups()
    return dict(zip(("name", "description", "location"), fields, strict=True))


@pytest.mark.parametrize(
    "path",
    sorted(path for agent in CONFIG_FOLDERS for path in CASES.glob(f"{agent}/*.json")),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_the_entries_are_those_the_client_sent(path, tmp_path):
    case = json.loads(path.read_bytes())
    with closing(Home(tmp_path.resolve() / "home")) as home:
        home.write({case["cwd"]: {"dir": True}} | case["files"])
        catalog = home.shelf(case["cwd"], environment=case["env"]).view(Choice(case["agent"])).catalog
        entries = [as_recorded(entry, home) for entry in catalog.sent]
    if case["agent"] == "gemini":  # which does not sort
        assert sorted(entries, key=str) == sorted(case["expected"], key=str)
    else:
        assert entries == case["expected"]


@every_agent
def test_an_agent_is_present_only_with_its_own_folder(home, agent):
    add(home, "shared")
    home.settings()
    assert known_agents()[agent] not in home.view().inventory.present
    home.write({CONFIG_FOLDERS[agent]: {"dir": True}})
    assert known_agents()[agent] in home.view().inventory.present


@every_agent
def test_a_parked_skill_and_a_parked_link_to_it_are_off_and_one_file(home, agent):
    file = add(home, "pdf", ".agents/skills-disabled")
    link = f"{CONFIG_FOLDERS[agent]}/skills-disabled/linked"
    home.write({link: {"link": "{HOME}/.agents/skills/pdf"}, ".agents/skills": {"dir": True}})
    found = own(home, agent)
    assert set(found) == {"pdf", "linked"}
    assert {(p.name, p.file, p.state, p.parked) for p in found.values()} == {("pdf", str(file), State.OFF, True)}


@pytest.mark.parametrize("agent", ["copilot", "opencode", "cursor"])
def test_a_nested_skill_is_moved_by_its_path_below_the_root(home, agent):
    add(home, "on", folder="group/on")
    add(home, "off", ".agents/skills-disabled", folder="group/off")
    parked = {entry.replace(os.sep, "/"): p.parked for entry, p in own(home, agent).items()}
    assert parked == {"group/on": False, "group/off": True}


@every_agent
def test_bad_files_and_link_loops_hide_no_other_skill(home, agent):
    add(home, "good")
    links = {"gone": "../nowhere", "itself": "itself", "around": "."}
    home.write({f".agents/skills/{name}": {"link": target} for name, target in links.items()})
    home.write(
        {".agents/skills/binary/SKILL.md": b"\xff\xfe\x00", ".agents/skills/deep/SKILL.md": "---\na: " + "[" * 999}
    )
    found = own(home, agent)
    assert found.pop("good").state in (State.DESCRIBED, State.LOADED)
    assert set(found) == {"gone", "itself", "binary", "deep"}
    assert all(placement.reason for placement in found.values())


def test_past_the_folder_limit_the_shallow_skills_stay_and_the_root_is_named(home, monkeypatch):
    monkeypatch.setattr(scan, "FOLDER_LIMIT", 5)
    home.write({f".agents/skills/a/node_modules/{n}": {"dir": True} for n in range(9)})
    add(home, "z")
    assert list(own(home, "opencode")) == ["z"]
    assert [problem.path for problem in home.view("opencode").setup.problems] == [str(home / ".agents/skills")]


@pytest.mark.parametrize(
    ("agent", "frontmatter", "cause"),
    [
        ("copilot", "description: Use when: asked", "not valid YAML"),
        ("copilot", "description: " + "x" * 1025, "1,025 characters"),
        ("copilot", "description: D\nargument-hint: [file]", "argument-hint is not text"),
        ("copilot", "name: _a\ndescription: D", "must start with"),
        ("gemini", "description: D", "no name"),
        ("gemini", "name: a", "no description"),
        ("opencode", "name: a\ndescription: D\nargument-hint: [a] [b]", "not valid YAML"),
    ],
)
def test_a_rejection_names_its_cause(home, agent, frontmatter, cause):
    home.write({".agents/skills/a/SKILL.md": f"---\n{frontmatter}\n---\n"})
    assert own(home, agent)["a"].state is State.REJECTED
    assert cause in own(home, agent)["a"].reason


@pytest.mark.parametrize(
    ("agent", "file", "settings"),
    [
        ("copilot", ".copilot/settings.json", {"disabledSkills": ["pdf"]}),
        ("gemini", ".gemini/settings.json", {"skills": {"disabled": ["PDF"]}}),
        ("opencode", ".config/opencode/opencode.json", {"permission": {"skill": {"p*": "deny"}}}),
    ],
)
def test_a_setting_that_switches_off_is_named_and_so_is_a_broken_file(home, agent, file, settings):
    add(home, "pdf")
    home.write({file: b"\xef\xbb\xbf// Mine\r\n" + json.dumps(settings).encode()})
    placement = own(home, agent)["pdf"]
    assert (placement.state, placement.parked) == (State.OFF, False)
    assert f"~/{file}" in placement.reason
    home.write({file: "{oops"})
    assert own(home, agent)["pdf"].state is State.DESCRIBED
    assert [problem.path for problem in home.view(agent).setup.problems] == [str(home / file)]


def test_opencode_predicts_no_winner_among_files_of_one_name(home):
    home.write({".config/opencode": {"dir": True}})
    files = [add(home, "pdf", description="Short"), add(home, "pdf", ".claude/skills", "The longer one")]
    view = home.view("opencode")
    assert [view.state(view.inventory.by_file[str(file)]) for file in files] == [State.LOADED] * 2
    (entry,) = view.catalog.own
    assert ENTRY.search(entry.line).groups() == ("pdf", "[one of 2 descriptions]", "[one of 2 files]")
    assert entry.cost - entry.bare_cost == len("The longer one")
    assert "conflict over 1 name: pdf" in view.setup.notes[0]


def test_a_link_is_no_conflict_in_opencode(home):
    add(home, "pdf")
    home.write({".claude/skills/pdf": {"link": "../../.agents/skills/pdf"}})
    view = home.view("opencode")
    assert ([entry.contested for entry in view.catalog.own], view.setup.notes) == ([False], ())


@pytest.mark.parametrize(
    ("rules", "state", "notes"),
    [
        ({}, State.DESCRIBED, 1),
        ({"{HOME}/work/other": "TRUST_PARENT"}, State.DESCRIBED, 0),
        ({"{HOME}": "TRUST_FOLDER", "{HOME}/work": "DO_NOT_TRUST"}, State.NOT_LOADED, 0),
    ],
)
def test_gemini_loads_a_project_unless_it_is_distrusted(home, rules, state, notes):
    add(home, "ours", f"{PROJECT}/.gemini/skills")
    home.write({".gemini/trustedFolders.json": {"json": rules}})
    assert (own(home, "gemini")["ours"].state, len(home.view("gemini").setup.notes)) == (state, notes)


def test_gemini_says_why_it_passes_over_a_nested_skill(home):
    home.write({".gemini": {"dir": True}})
    add(home, "deep", folder="group/deep")
    placement = resolve(home.view("gemini").inventory, "deep").placement("gemini")
    assert placement.state is State.NOT_LOADED
    assert "only skills/NAME/SKILL.md" in placement.reason


def test_with_no_budget_the_cost_is_the_length_of_the_text(home):
    add(home, "customize-opencode", description="Mine, in place of the built-in 😀")
    add(home, "pdf")
    catalog = home.view("opencode").catalog
    assert catalog.used == catalog.needed == length(catalog.text)


def test_cursor_lists_its_four_roots_and_no_catalog(home):
    for root in (".cursor", ".agents", ".claude", ".codex", ".gemini"):
        add(home, root[1:], f"{root}/skills")
    states = {entry: placement.state for entry, placement in own(home, "cursor").items()}
    assert states == dict.fromkeys(("cursor", "agents", "claude", "codex"), State.LOADED)
    assert not home.view("cursor").catalog.known


@given(st.lists(st.text(max_size=300), max_size=12), st.integers(1, 2000))
def test_copilot_describes_the_longest_start_that_fits(descriptions, budget):
    placement = Placement("copilot", "a", Source(SourceKind.PERSONAL, ""), "", "")
    whole = [xml_entry(placement, description, "user", "") for description in descriptions]
    catalog = fit(whole, any_window(budget, ""))
    kept = catalog.described
    assert list(catalog.entries[:kept]) == whole[:kept]
    assert sum(length(entry.line) + 1 for entry in whole[:kept]) == catalog.used <= budget
    assert kept == len(whole) or catalog.used + whole[kept].cost > budget


@given(st.dictionaries(st.text('/*",}\\ a'), st.lists(st.text('/*",]\\\n a')), min_size=1))
def test_comments_and_trailing_commas_change_no_value(value):
    text = '/* " */ {// "\n' + json.dumps(value)[1:-1] + ", /* } */ }"
    assert parse_jsonc(text.encode()) == value


CONFIG = ".config/opencode/opencode.json"
DOWNLOADS = {CONFIG: {"json": {"skills": {"urls": ["https://example.com/skills"]}}}}


def opencode_names(home, **environment):
    catalog = home.shelf(environment=environment).view(Choice("opencode")).catalog
    return [entry.placement.name for entry in catalog.sent if not entry.built_in]


def test_opencodes_downloads_count_while_a_url_is_set(home):
    for name, below in (("one", ""), ("nested", "/one/sub"), ("dotted", "/one/.dot")):
        add(home, name, f".cache/opencode/skills{below}")
    add(home, "moved", "cache/opencode/skills")
    assert opencode_names(home.write({CONFIG: "{}"})) == []
    assert opencode_names(home.write(DOWNLOADS)) == ["nested", "one"]
    assert "lists only what they offer" in home.view("opencode").setup.notes[0]
    assert opencode_names(home, XDG_CACHE_HOME=str(home / "cache")) == ["moved"]
    assert opencode_names(home.write({f"{PROJECT}/opencode.json": {"json": {"skills": {"urls": []}}}})) == []


def test_a_download_goes_off_by_a_rule_as_opencode_would_fetch_it_again(home):
    file = add(home.write(DOWNLOADS), "one", ".cache/opencode/skills")
    assert home.run("disable", "one").exit_code == 0
    assert (opencode_names(home), file.exists()) == ([], True)


@pytest.mark.parametrize(
    ("file", "name", "started", "denies"),
    [
        ("agent/team/lead.md", "", "team/lead", True),
        ("agents/team/build.md", "", "", False),
        ("agents/team/any.md", "name: build\n", "", True),
        ("agent/.hidden/any.md", "name: build\n", "", True),
        ("mode/team/any.md", "name: build\n", "", False),
    ],
)
def test_opencode_finds_its_agents_in_subfolders(home, file, name, started, denies):
    add(home, "mine")
    home.write({f".config/opencode/{file}": f"---\n{name}permission:\n  skill:\n    mine: deny\n---\n"})
    expected = [] if denies else ["mine"]
    assert opencode_names(home, SKILLSHELF_OPENCODE_AGENT=started) == expected
    assert opencode_names(home.write({CONFIG: {"json": {"default_agent": started} if started else {}}})) == expected


def test_an_agent_that_opencode_does_not_have_is_named(home):
    view = home.shelf(environment={"SKILLSHELF_OPENCODE_AGENT": "typo"}).view(Choice("opencode"))
    (problem,) = view.setup.problems
    assert problem.path == "SKILLSHELF_OPENCODE_AGENT"
    assert problem.cause == "No config or file defines the agent “typo”."


def test_outside_a_repository_opencode_looks_above_the_home(home):
    add(home, "above", "../.opencode/skills")
    for system_root, found in ((str(home.path.parent), True), (None, False)):
        setup = home.shelf("notes", system_root=system_root).view(Choice("opencode")).setup
        assert any(placement.name == "above" for placement in setup.placements) == found
