"""Claude Code's rules that a recorded catalog does not show: budgets, reasons and broken files."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from homes import MANAGED, skill_text
from skillshelf.agents.claude_code.fields import read_fields
from skillshelf.agents.claude_code.fitting import Listing, forms_of, width
from skillshelf.formats.collation import _unicode_key, collated
from skillshelf.model.catalog import Window
from skillshelf.model.choices import Choice
from skillshelf.model.placement import Placement, Source, SourceKind, State


@pytest.mark.parametrize(
    ("model", "environment", "budget"),
    [
        (None, {}, 30_000),
        ("claude-sonnet-4-6", {}, 8000),
        ("claude-sonnet-4-6[1m]", {}, 40_000),
        ("claude-sonnet-4-5-20250929", {}, 8000),
        ("us.anthropic.claude-sonnet-4-6-v1:0", {}, 8000),
        ("claude-opus-5", {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "true"}, 6000),
        ("claude-sonnet-4-6[1m]", {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}, 8000),
        ("claude-opus-5", {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "500000"}, 30_000),
        ("unheard-of", {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "500000"}, 15_000),
        (None, {"ANTHROPIC_MODEL": "claude-sonnet-4-6"}, 8000),
        ("sonnet", {"ANTHROPIC_DEFAULT_SONNET_MODEL": "claude-sonnet-4-6"}, 8000),
        ("opus", {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "10,000"}, 10_000),
        ("opus", {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "0"}, 30_000),
    ],
)
def test_the_budget_is_the_one_the_client_used(home, model, environment, budget):
    assert home.shelf(environment=environment).view(Choice(model=model)).window.budget == budget


def test_the_built_ins_take_6448_columns(home):
    assert home.view().catalog.used == 6448


def test_managed_skills_come_first_and_added_ones_last(home):
    home.settings().skill("mine")
    home.skill("ours", root=f"system/{MANAGED}/.claude/skills")
    home.skill("extra", root="extra/.claude/skills")
    view = home.shelf(system_root=str(home / "system"), added=(str(home / "extra"),)).view(Choice())
    assert [entry.placement.name for entry in view.catalog.sent] == ["ours", "mine", "extra"]


def test_files_that_never_load_are_in_the_inventory_with_their_reason(home):
    home.settings().plugin("on", {"wash": "Washes"})
    home.plugin("off", {"dry": "Dries"}, enabled=False)
    home.skill("old", root=".claude/plugins/cache/shop/on/0.9.0/skills")
    home.skill("group/inner")
    home.write({".claude/skills/lower/skill.md": "x", ".claude/skills/loose.md": "x"})
    home.write({".claude/skills/dangling": {"link": "../../gone"}, ".claude/skills/loop": {"link": "loop"}})
    home.write({".claude/skills/big/SKILL.md": "x" * 1_000_100, ".claude/skills/pipe": {"dir": True}})
    os.mkfifo(home / ".claude/skills/pipe/SKILL.md")
    view = home.view()
    reasons = {s.name: s.placements[0].reason for s in view.inventory.skills if view.state(s) is State.NOT_LOADED}
    expected = {
        "off:dry": "switched off",
        "wash": "marketplace's clone",
        "dry": "marketplace's clone",
        "old": "not the installed one",
        "inner": "nested too deep",
        "lower": "named skill.md",
        "loose": "lies loose",
        "dangling": "link on the way to it is broken",
        "loop": "link on the way to it is broken",
        "big": "over the limit of 1,000,000",
        "pipe": "pipe",
    }
    assert {name: words for name, words in expected.items() if words in reasons[name]} == expected
    assert home.lines() == ["- on:wash: Washes"]


def test_an_unreadable_file_or_folder_is_named_and_hides_nothing_else(home):
    home.skill("fine")
    home.skill("secret").chmod(0)
    home.skill("closed").parent.chmod(0)
    done = home.spawn("list", "--json")
    (home / ".claude/skills/closed").chmod(0o700)
    assert "It cannot be read: Permission denied." in done.stdout
    assert '"name": "fine"' in done.stdout
    assert "~/.claude/skills/closed: The folder cannot be read: Permission denied." in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"disableBundledSkills": true // why\n}', "line 1"),
        ('{"disableBundledSkills": true, "skillListingBudgetFraction": 2}', "skillListingBudgetFraction must be"),
        ('{"disableBundledSkills": true, "model": 5}', "model must be text"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=["comment", "fraction", "model", "nesting"],
)
def test_a_settings_file_that_the_client_ignores_is_named(home, text, cause):
    view = home.write({".claude/settings.json": text}).view()
    (problem,) = view.setup.problems
    assert cause in problem.cause
    assert len(view.catalog.sent) == 13


def test_the_index_keeps_no_account_details_and_no_settings(home):
    home.settings(env={"TOKEN": "hunter2"}).skill("socks")
    usage = {"socks": {"usageCount": 3, "lastUsedAt": "{DAYS_AGO:1}"}}
    home.write({".claude.json": {"json": {"oauthAccount": "hunter2", "skillUsage": usage}}})
    assert home.json("list")["skills"][0]["uses"] == 3
    assert not [path for path in (home / ".local").rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


@pytest.mark.parametrize(
    ("frontmatter", "cause"),
    [
        ("a: " + "[" * 100 + "]" * 100, "nests deeper"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "aliases expand"),
        ("a: " + "x" * 200_000, "longer than"),
    ],
    ids=["nesting", "aliases", "size"],
)
def test_frontmatter_past_a_limit_is_refused(frontmatter, cause):
    assert cause in read_fields(f"---\n{frontmatter}\n---\n".encode()).error


@given(st.lists(st.sampled_from([*"-:#&*![]{}>|'\"\\ \t\n\r\0\x85é😀", "---", "description: ", "<<", "0x", "1e999"])))
def test_any_frontmatter_gives_one_clean_line(pieces):
    text = read_fields(f"---\n{''.join(pieces)}\n---\n".encode()).catalog_text("Skill")
    assert text
    assert text.isprintable()
    assert "<" not in text


@given(st.text("abc :#'\"é日", min_size=1).map(str.strip).filter(bool), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_line_ends_and_a_byte_order_mark_change_nothing(description, line_end, mark):
    content = skill_text(description).replace("\n", line_end).encode("utf-8-sig" if mark else "utf-8")
    assert read_fields(content).description == description


@given(st.lists(st.text("aAbZ09_-.: ", min_size=1, max_size=5)))
def test_the_quick_order_of_ascii_names_is_the_unicode_order(names):
    assert collated(names, str) == sorted(names, key=_unicode_key)


@given(
    st.lists(st.tuples(st.text("ab日", min_size=1, max_size=60), st.integers(0, 3)), min_size=1), st.integers(1, 600)
)
def test_fitting_keeps_every_name_and_wastes_no_room(skills, budget):
    source = Source(SourceKind.PERSONAL, "Personal")
    placements = [
        Placement("claude-code", f"s{n}", source, "", f"s{n}", text=text, uses=uses, last_used=0)
        for n, (text, uses) in enumerate(skills)
    ]
    catalog = Listing(forms_of(p, {}, 1536) for p in placements).catalog(Window("", 1, "", budget, "", 3, ""), now=0)
    assert [entry.placement for entry in catalog.sent] == placements
    assert catalog.used == width(catalog.text.replace("\n", " "))
    assert catalog.used <= budget or not catalog.described
    cut = [entry for entry in catalog.entries if entry.state is State.NAME_ONLY]
    assert all(catalog.used + entry.full_cost - entry.cost > budget for entry in cut)
