"""Where Claude Code finds its plugins, and the order of their commands, as seen in the real client."""

import os
import shutil

import pytest

from homes import skill_text
from skillshelf.model.choices import Choice

CACHE = "CLAUDE_CODE_PLUGIN_CACHE_DIR"
SEED = "CLAUDE_CODE_PLUGIN_SEED_DIR"


def names(home, **environment):
    catalog = home.shelf(environment=environment).view(Choice("claude-code")).catalog
    return [entry.placement.name for entry in catalog.own]


@pytest.fixture
def moved(home):
    """Makes a plugin whose whole store lies in ~/store, with records that name the old place."""
    home.plugin("kit", {"glaze": "Glazes"}, version="1.0.0")
    (home / ".claude/plugins").rename(home / "store")


def test_the_cache_variable_counts_in_the_environment_and_the_user_s_settings_but_not_a_project_s(home):
    home.plugin("kit", {"glaze": "Glazes"})
    (home / "store").mkdir()
    for name in ("installed_plugins.json", "known_marketplaces.json"):
        (home / ".claude/plugins" / name).rename(home / "store" / name)
    home.write({"work/app/.claude/settings.json": {"json": {"env": {CACHE: "~/store"}}}})
    assert names(home) == []
    assert names(home, **{CACHE: "~/store"}) == ["kit:glaze"]

    home.settings(env={CACHE: "~/store"}, enabledPlugins={"kit@shop": True})
    assert names(home) == ["kit:glaze"]


@pytest.mark.usefixtures("moved")
def test_a_seed_loads_once_the_client_has_recorded_its_marketplace(home):
    seeds = {SEED: os.pathsep.join(["~/nothing", "~/store"])}
    assert names(home, **seeds) == []
    assert names(home, **seeds, CLAUDE_CODE_SYNC_PLUGIN_INSTALL="1") == ["kit:glaze"]

    # The client then also records a copy in its own cache, which it never makes.
    shutil.copytree(home / "store", home / ".claude/plugins", ignore=shutil.ignore_patterns("cache", "marketplaces"))
    assert names(home, **seeds) == ["kit:glaze"]

    (home / "store/cache/shop/kit/1.0.0").rename(home / "store/cache/shop/kit/0.9.0")
    assert names(home, **seeds) == ["kit:glaze"]


@pytest.mark.usefixtures("moved")
def test_the_client_s_own_copy_beats_a_seed_s(home):
    home.plugin("kit", {"own": "Is installed"}, version="1.0.0")
    assert names(home, **{SEED: "~/store"}) == ["kit:own"]


def test_a_plugin_s_commands_sort_by_path_with_each_folder_s_own_files_together(home):
    order = ["b/a", "c/d/e", "c/g", "m-b", "m", "z", "s-t/a", "s/_/y", "s/a", "s/z", "s/B/x"]
    copy = home.plugin("kit", {})
    home.write({copy / f"commands/{path}.md": skill_text("Runs") for path in order})
    assert names(home) == [f"kit:{path.replace('/', ':')}" for path in order]


@pytest.mark.parametrize("model", ["claude-sonnet-5-6", "claude-haiku-5-5"])
def test_the_models_behind_the_aliases_are_known(home, model):
    view = home.settings(env={"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "400000"}).view(model=model)
    assert model in view.agent.models
    assert view.window.budget == 30_000
