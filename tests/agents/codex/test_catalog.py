"""Codex's rules that a recorded catalog cannot show: states, reasons, windows and problems."""

import os
import posixpath

import pytest

from homes import skill_text
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import SourceKind, State
from skillshelf.model.plan import Target

SHARED = ".agents/skills"
PARKED = ".agents/skills-disabled"
ADMIN = "ProgramData/OpenAI/Codex" if os.name == "nt" else "etc/codex"
NO_SYSTEM = "[skills.bundled]\nenabled = false\n"
DESCRIBED = "[features]\nomit_skill_descriptions = false\n"
TEXT = skill_text("Does a thing")


def configure(home, top="", tables=DESCRIBED + NO_SYSTEM):
    return home.write({".codex/config.toml": f"{top}\n{tables}"})


def skills(*routes, root=SHARED):
    return {f"{root}/{route}/SKILL.md": TEXT for route in routes}


def placements(home):
    """Returns each placement that has a file, by the path from the home to the skill's folder."""
    setup = home.view("codex").setup
    found = {}
    for placement in (*setup.placements, *setup.passed_over()):
        if placement.path:
            folder = os.path.relpath(os.path.dirname(placement.path), home.path)
            found[folder.replace(os.sep, "/")] = placement
    return found


def test_the_default_catalog_has_no_descriptions_and_names_the_setting(home):
    view = configure(home, tables=NO_SYSTEM).write(skills("a")).view("codex")
    (entry,) = view.catalog.entries
    assert (entry.state, entry.lost_text) == (State.NAME_ONLY, "Does a thing")
    assert "omit_skill_descriptions = false under [features] in ~/.codex/config.toml" in view.setup.notes[0]
    assert configure(home).view("codex").setup.notes == ()


def test_the_note_names_the_project_config_when_that_decides(home):
    configure(home, tables=DESCRIBED + '[projects."{HOME}/work/app"]\ntrust_level = "trusted"\n')
    home.write({"work/app/.codex/config.toml": "[features]\nomit_skill_descriptions = true\n"})
    assert "~/work/app/.codex/config.toml" in home.view("codex").setup.notes[0]


def test_the_text_is_the_whole_block_with_a_placeholder_for_the_introduction(home):
    configure(home).write(skills("a", "b"))
    assert home.view("codex").catalog.text.splitlines() == [
        "<skills_instructions>",
        "## Skills",
        "[OpenAI's introduction, 261 characters]",
        "### Skill roots",
        f"- `r0` = `{(home / SHARED).as_posix()}`",
        "### Available skills",
        "- a: Does a thing (file: r0/a/SKILL.md)",
        "- b: Does a thing (file: r0/b/SKILL.md)",
        "</skills_instructions>",
    ]


def test_no_visible_skill_means_no_block_and_no_room_means_an_empty_list(home):
    assert configure(home).view("codex").catalog.text == ""
    configure(home, tables=NO_SYSTEM + "[skills]\nmax_context_tokens = 1\n").write(skills("a"))
    assert home.view("codex").catalog.text.endswith("### Available skills\n</skills_instructions>")


@pytest.mark.parametrize(
    ("model", "top", "expected"),
    [
        (None, "", {"200k": 4000, "272k": 5440, "872k": 17_440}),
        (None, 'model = "openai/gpt-6.1-sol-high"', {"200k": 4000, "500k": 10_000, "872k": 17_440}),
        ("gpt-5.5", "", {"200k": 4000, "272k": 5440}),
        ("unheard-of", "model_context_window = 1000000", {"200k": 4000, "272k": 5440}),
        (None, "model_context_window = 0", {"no window": 8000, "200k": 4000, "872k": 17_440}),
        (None, "skills.max_context_tokens = 50000", {"200k": 10_000, "272k": 10_000, "872k": 10_000}),
    ],
)
def test_the_compared_windows_stop_at_the_models_maximum(home, model, top, expected):
    view = configure(home, top, "").view("codex", model)
    assert [(c.window.label, c.window.budget) for c in view.catalogs] == list(expected.items())
    assert view.catalog in view.catalogs
    assert "no more than" in view.catalogs[-1].window.basis


def test_every_window_has_the_same_entries_in_the_same_order(home):
    view = configure(home).write(skills(*(f"skill-{n}" for n in range(500)))).view("codex")
    small, _, large = view.catalogs
    assert len(small.sent) < len(large.sent) == 500
    assert [entry.placement for entry in small.entries] == [entry.placement for entry in large.entries]


@pytest.mark.parametrize(
    ("files", "folder", "state", "reason"),
    [
        ({"a/SKILL.md": "\ufeff" + TEXT}, "a", State.REJECTED, "byte-order mark"),
        ({"a/SKILL.md": TEXT.encode("utf-16")}, "a", State.REJECTED, "not UTF-8"),
        ({"a/SKILL.md": TEXT.replace("\n", "\r")}, "a", State.REJECTED, "CR alone"),
        ({"a/SKILL.md": "---\nname: a\n---\n"}, "a", State.REJECTED, "no description"),
        ({"a/SKILL.md": "---\nname: a\ndescription: 'it's'\n---\n"}, "a", State.REJECTED, "on line 3"),
        ({"a/SKILL.md": skill_text("D", f"name: {'n' * 65}\n")}, "a", State.REJECTED, "65 characters"),
        ({"a/text.md": TEXT, "a/SKILL.md": {"link": "text.md"}}, "a", State.NOT_LOADED, "itself a link"),
        ({"a/skill.md": TEXT}, "a", State.NOT_LOADED, "named skill.md"),
        ({"1/2/3/4/5/6/7/SKILL.md": TEXT}, "1/2/3/4/5/6/7", State.NOT_LOADED, "more than 6 folders"),
        ({".off/a/SKILL.md": TEXT}, ".off/a", State.NOT_LOADED, "starts with a dot"),
        ({"a": {"link": "gone"}}, "a", State.NOT_LOADED, "leads nowhere"),
        ({"a/SKILL.md": TEXT, "b": {"link": "a"}}, "b", State.SHADOWED, "already loaded"),
        (
            {"a/SKILL.md": TEXT, "a/agents/openai.yaml": "policy: {products: [atlas]}"},
            "a",
            State.NOT_LOADED,
            "products",
        ),
    ],
)
def test_a_file_that_is_not_listed_says_why_and_hides_no_other(home, files, folder, state, reason):
    configure(home).write({f"{SHARED}/{name}": content for name, content in files.items()} | skills("fine"))
    found = placements(home)
    assert (found[f"{SHARED}/{folder}"].state, found[f"{SHARED}/fine"].state) == (state, State.DESCRIBED)
    assert reason in found[f"{SHARED}/{folder}"].reason


def test_plugins_that_do_not_load_say_why(home):
    cache = ".codex/plugins/cache/shop"
    for version in ("on/1.9.0", "on/1.10.0", "off/1", "unnamed/1"):
        manifest = {f"{cache}/{version}/.codex-plugin/plugin.json": {"json": {"name": version.split("/")[0]}}}
        home.write(manifest | skills("a", root=f"{cache}/{version}/skills"))
    configure(home, tables=DESCRIBED + '[plugins."on@shop"]\n[plugins."off@shop"]\nenabled = false\n')
    found = {path.removeprefix(f"{cache}/").removesuffix("/skills/a"): p for path, p in placements(home).items()}
    assert {version: (p.state, p.reason) for version, p in found.items()} == {
        "on/1.10.0": (State.DESCRIBED, ""),
        "on/1.9.0": (State.NOT_LOADED, "It is in a cached plugin version that is not the one in use."),
        "off/1": (State.NOT_LOADED, "off@shop is switched off in ~/.codex/config.toml."),
        "unnamed/1": (State.NOT_LOADED, "Its plugin is in the cache, but no config.toml names it."),
    }
    assert found["on/1.10.0"].source.plugin == "on@shop"


def test_the_last_rule_that_matches_decides(home):
    rules = [("name", "a", "false"), ("path", f"~/{SHARED}/a/SKILL.md", "true"), ("name", "b", "false")]
    entries = "".join(f'[[skills.config]]\n{key} = "{value}"\nenabled = {on}\n' for key, value, on in rules)
    a, b = placements(configure(home, tables=DESCRIBED + entries).write(skills("a", "b"))).values()
    assert (a.state, b.state, b.parked) == (State.DESCRIBED, State.OFF, False)
    assert b.reason == "A [[skills.config]] entry in ~/.codex/config.toml switches it off by name."


def test_unpacked_system_skills_replace_the_bundled_table(home):
    system = ".codex/skills/.system"
    configure(home, tables=DESCRIBED).write(skills("newer", root=system))
    assert [entry.placement.name for entry in home.view("codex").catalog.sent][:2] == ["imagegen", "openai-docs"]
    home.write({f"{system}/.codex-system-skills.marker": "1\n"})
    (entry,) = home.view("codex").catalog.sent
    assert (entry.placement.name, entry.built_in, entry.sent_text) == ("newer", True, "Does a thing")


def test_admin_skills_come_before_the_projects_and_the_users(home):
    configure(home).write(skills("a") | skills("b", root=f"work/app/{SHARED}") | skills("c", root=f"os/{ADMIN}/skills"))
    setup = home.shelf(system_root=str(home / "os")).view(Choice("codex")).setup
    assert [p.source.kind for p in setup.placements if p.path] == [
        SourceKind.MANAGED,
        SourceKind.PROJECT,
        SourceKind.PERSONAL,
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("oops", "not valid TOML"),
        (b"model = '\xff'", "not valid TOML"),
        ('[[skills.config]]\nname = "a"', "needs enabled"),
        ("skills.max_context_tokens = 0", "above 0"),
        ("skills = 5", "skills must be a table"),
        ('[plugins."a@b"]\nenabled = "no"', "plugins.a@b.enabled must be true or false"),
        ('profile = "work"', "no longer supported"),
    ],
)
def test_a_config_that_stops_the_client_is_a_problem(home, content, cause):
    view = home.write({".codex/config.toml": content} | skills("a")).view("codex")
    (problem,) = view.setup.problems
    assert problem.path == str(home / ".codex/config.toml")
    assert "will not start" in problem.cause
    assert cause in problem.cause
    assert len(view.catalog.own) == 1


@pytest.mark.parametrize(
    "content",
    ["\ufeff" + DESCRIBED, DESCRIBED.replace("\n", "\r\n"), "features = {\n omit_skill_descriptions = false,\n}"],
)
def test_a_config_loads_as_people_save_it(home, content):
    view = home.write({".codex/config.toml": content} | skills("a")).view("codex")
    assert (view.setup.problems, view.catalog.described) == ((), 1)


@pytest.mark.parametrize(
    ("filler", "routes", "loaded", "limit"),
    [
        ({f"a/n/{n}": {"dir": True} for n in range(1994)}, ["a", "z", "z/x", "z/x/1", "z/x/2"], 4, "2,000 folders"),
        ({f"a/{n}": "" for n in range(19_993)}, ["a", "b", "c", "d", "e"], 2, "20,000 files"),
    ],
)
def test_skills_past_the_walks_limits_are_lost_and_named(home, filler, routes, loaded, limit):
    configure(home).write({f"{SHARED}/{name}": content for name, content in filler.items()} | skills(*routes))
    found = list(placements(home).values())
    assert [p.state for p in found] == [State.DESCRIBED] * loaded + [State.NOT_LOADED] * (len(routes) - loaded)
    assert limit in found[-1].reason
    assert limit in home.view("codex").setup.problems[0].cause


def test_the_entry_is_what_a_move_can_take(home):
    configure(home).write(skills("group/a", "outer", "outer/inner") | skills("one/x", "two/x", "two/y", root="else"))
    home.write({f"{SHARED}/{name}": {"link": f"../../else/{name}"} for name in ("one", "two")})
    home.write({f"{SHARED}/SKILL.md": TEXT})
    assert {posixpath.relpath(path, SHARED): p.entry.replace(os.sep, "/") for path, p in placements(home).items()} == {
        ".": "SKILL.md",
        "group/a": "group/a",
        "outer": "outer",
        "outer/inner": "outer/inner",
        "one/x": "one",
        "two/x": "two/x",
        "two/y": "two/y",
    }


def test_a_parked_skill_returns_with_what_it_was_parked_in(home):
    configure(home).write(skills("group/a", "outer", "outer/inner", root=PARKED) | skills("x", "y", root="else"))
    home.write({f"{PARKED}/pack": {"link": "../../else"}, f"{PARKED}/broken": {"link": "gone"}})
    found = placements(home)
    assert {(p.state, p.parked) for p in found.values()} == {(State.OFF, True)}
    assert {posixpath.relpath(path, PARKED): p.entry.replace(os.sep, "/") for path, p in found.items()} == {
        "group/a": "group/a",
        "outer": "outer",
        "outer/inner": "outer",
        "pack/x": "pack",
        "pack/y": "pack",
        "broken": "broken",
    }


def test_a_skill_and_its_links_go_off_and_come_back_together(home):
    configure(home).write(skills("a", "b"))
    home.write({".codex/skills/a": {"link": f"../../{SHARED}/a"}, f"{SHARED}/twin": {"link": "a"}})
    before = home.lines("codex")
    assert home.run("disable", "a").exit_code == 0
    assert [entry.placement.name for entry in home.view("codex").catalog.sent] == ["b"]
    parked = [p for p in placements(home).values() if p.parked]
    assert [p.file for p in parked] == [str(home / PARKED / "a/SKILL.md")] * 3
    assert home.run("enable", "a").exit_code == 0
    assert home.lines("codex") == before


def rule(name, enabled):
    return f'[[skills.config]]\nname = "{name}"\nenabled = {enabled}\n'


def with_profile(home, name="work"):
    return home.shelf(environment={"SKILLSHELF_CODEX_PROFILE": name}).view(Choice("codex"))


def test_a_profile_lies_between_the_users_config_and_the_projects(home):
    trust = '[projects."{HOME}/work/app"]\ntrust_level = "trusted"\n'
    configure(home, tables=NO_SYSTEM + trust + rule("a", "false") + rule("c", "false")).write(skills("a", "b", "c"))
    home.write({".codex/work.config.toml": 'model = "gpt-5.5"\n' + DESCRIBED + rule("b", "false") + rule("c", "true")})
    view = with_profile(home)
    assert (view.window.model, view.catalog.sent[0].line) == ("gpt-5.5", "- c: Does a thing (file: r0/c/SKILL.md)")
    a, b, c = view.setup.placements[-3:]
    assert (a.state, b.state, c.state) == (State.OFF, State.OFF, State.DESCRIBED)
    assert "work.config.toml" in b.reason
    assert "work.config.toml" not in a.reason + c.reason
    assert home.names(agent="codex") == ["b"]
    home.write({"work/app/.codex/config.toml": 'model = "gpt-6.2-sol"\n'})
    assert with_profile(home).window.model == "gpt-6.2-sol"
    assert "does not exist" in with_profile(home, "typo").setup.problems[0].cause


def test_a_switch_that_the_profile_outvotes_is_refused(home):
    view = with_profile(configure(home).write(skills("a") | {".codex/work.config.toml": rule("a", "true")}))
    with pytest.raises(RefusalError, match=r"Change it in ~/.codex/work.config.toml"):
        view.inventory.switches("codex").edits(view.catalog.sent[0].placement, Target.OFF, here=False)


def listed(slug, **more):
    """Returns one model as `codex debug models` prints it."""
    model = {"slug": slug, "visibility": "list", "priority": 5, "context_window": 3000, "max_context_window": 6000}
    return model | more


@pytest.mark.parametrize(
    ("top", "models", "model", "budget"),
    [
        ("", [listed("mine")], "mine", 60),
        ("model_context_window = 99999", [listed("mine")], "mine", 120),
        ("model_context_window = 9000", [listed("mine", max_context_window=None)], "mine", 180),
        ('model = "mine-x"', [listed("mine")], "mine-x", 60),
        ('model = "gpt-6.2-sol"', [listed("mine")], "gpt-6.2-sol", 5440),
        ("", [listed("mine", context_window=None)], "mine", 120),
        ("", [listed("mine", context_window=None, max_context_window=None)], "mine", 8000),
        ("", [listed("a"), listed("b", priority=2), listed("c", priority=1, visibility="hide")], "b", 60),
    ],
)
def test_a_list_of_models_replaces_the_clients_own(home, top, models, model, budget):
    configure(home, f'model_catalog_json = "models.json"\n{top}')
    view = home.write({".codex/models.json": {"json": {"models": models}}}).view("codex")
    assert (view.window.model, view.window.budget, view.setup.problems) == (model, budget, ())


@pytest.mark.parametrize("content", [{"dir": True}, "[]", '{"models": []}', '{"models": [1]}'])
def test_a_list_of_models_that_stops_the_client_is_named(home, content):
    view = configure(home, 'model_catalog_json = "models.json"').write({".codex/models.json": content}).view("codex")
    (problem,) = view.setup.problems
    assert problem.path == str(home / ".codex/models.json")
    assert "will not start" in problem.cause


def test_a_path_is_compressed_only_where_the_name_tells_it(home):
    configure(home, tables=DESCRIBED + "compress_skill_paths = true\n" + NO_SYSTEM).write(skills("a", "group/b"))
    assert home.lines("codex") == ["- a [r0]: Does a thing", "- b: Does a thing (file: r0/group/b/SKILL.md)"]
