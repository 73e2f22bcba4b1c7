"""The user's own changes in a draft: switches, descriptions and a budget."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drafts import plan_shown, session_of, skills
from skillshelf.actions.changing import Consent
from skillshelf.actions.drafts import (
    choose_budget,
    choose_scope,
    discard,
    draft_description,
    draft_switches,
    stored_draft,
    take_out,
    want,
)
from skillshelf.actions.fit import apply_draft, plan_draft
from skillshelf.analysis.search.lookup import resolve
from skillshelf.formats.frontmatter import split_fences, strict_fields
from skillshelf.model.draft import DraftSwitch
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import SkillKey
from skillshelf.model.plan import Target
from skillshelf.plans.edits.descriptions import redescribed, written_description
from switch_homes import every_kind, listed

FILE = ".claude/skills/a/SKILL.md"


def catalog_texts(view):
    return [[catalog.text for catalog in one.catalogs] for one in (view, *view.other_agents)]


@pytest.mark.parametrize("here", [False, True])
def test_the_catalogs_shown_are_those_after_apply(home, here):
    tree = every_kind(home).tree()
    session = session_of(home)
    choose_scope(session, here)
    draft_switches(session, skills(session, "folder"), Target.NAME_ONLY)
    draft_switches(session, skills(session, "solo:only"), Target.OFF)
    draft_description(session, *skills(session, "shared"), 'Short: "quoted" # and\nмир')
    choose_budget(session, "9,000")
    after = plan_draft(session).chosen.after
    predicted = catalog_texts(after)
    assert '- shared: Short: "quoted" # and мир' in after.catalog.text
    assert (after.window.budget >= 9000, home.tree()) == (True, tree)

    assert apply_draft(session).number
    assert catalog_texts(home.view()) == predicted


def test_apply_is_one_change_with_every_agents_switches_and_one_undo_brings_the_draft_back(home):
    tree = every_kind(home).tree()
    session = session_of(home)
    codex = session_of(home, "codex")
    draft_switches(session, skills(session, "folder", "zinc:wash"), Target.OFF)
    draft_switches(codex, skills(codex, "shared"), Target.OFF)
    choose_budget(session, "12,000")
    draft_description(session, *skills(session, "stored"), "Fewer words")
    draft = stored_draft(session)

    outcome = apply_draft(session, Consent(shown=plan_shown(session).fingerprint))
    assert (outcome.number, outcome.succeeded) == (1, True)
    assert not {("claude-code", "folder"), ("codex", "shared")} & listed(home)
    assert ("claude-code", "shared") in listed(home)
    assert home.view().window.budget in range(12_000, 12_500)
    assert "- stored: Fewer words" in home.lines()
    assert stored_draft(session).is_empty

    assert home.run("undo").exit_code == 0
    assert (home.tree(), stored_draft(session)) == (tree, draft)


def test_apply_refuses_a_plan_that_was_not_the_one_shown(home):
    tree = every_kind(home).tree()
    session = session_of(home)
    draft_switches(session, skills(session, "folder"), Target.OFF)
    seen = plan_shown(session).fingerprint
    draft_switches(session, skills(session, "stored"), Target.OFF)
    with pytest.raises(RefusalError, match="no longer the one that was shown"):
        apply_draft(session, Consent(shown=seen))
    assert home.tree() == tree


def test_a_skill_that_is_gone_is_named_and_the_rest_goes_on(home):
    session = session_of(every_kind(home))
    draft_switches(session, skills(session, "folder", "stored"), Target.OFF)
    (home / ".claude/skills/stored").unlink()
    outcome = apply_draft(session)
    assert (outcome.plan.skipped, outcome.succeeded) == ((("stored", "It is no longer on disk."),), False)
    assert ("claude-code", "folder") not in listed(home)


def test_a_switch_contradicts_only_one_that_shares_an_agent_with_it():
    def contradict(first, second):
        switch = DraftSwitch("", SkillKey("a"), "a", Target.OFF, first)
        return switch.contradicts(switch._replace(agent=second))

    assert [contradict(*pair) for pair in (("x", "x"), ("x", ""), ("", "x"), ("x", "y"))] == [True, True, True, False]


def test_the_later_choice_for_a_skill_counts(home):
    home.settings().skill("a")
    session = session_of(home)
    want(session, skills(session, "a"))
    for target in (Target.OFF, Target.NAME_ONLY):
        draft_switches(session, skills(session, "a"), target)
    draft = stored_draft(session)
    assert (draft.wishes, [switch.target for switch in draft.switches]) == ((), [Target.NAME_ONLY])
    want(session, skills(session, "a"))
    assert stored_draft(session).switches == ()


def test_each_project_has_a_draft_of_its_own(home):
    home.know("work/other").settings().skill("a")
    ours = session_of(home)
    theirs = session_of(home, project="work/other")
    for session in (ours, theirs):
        draft_switches(session, skills(session, "a"), Target.OFF)
    discard(ours)
    assert stored_draft(ours).is_empty
    (switch,) = stored_draft(theirs).switches
    take_out(theirs, switch.id)
    assert stored_draft(theirs).is_empty


@pytest.mark.parametrize("amount", ["0", "-5", "1.5", "lots", "9" * 12, "9" * 5000], ids=lambda amount: amount[:13])
def test_a_budget_that_cannot_be_set_stays_out_of_the_draft(home, amount):
    session = session_of(home.settings())
    with pytest.raises(RefusalError):
        choose_budget(session, amount)
    assert stored_draft(session).is_empty


@pytest.mark.parametrize("agent", ["claude-code", "codex", "copilot", "gemini", "opencode"])
def test_a_switch_is_applied_in_every_agent_and_in_no_other(home, agent):
    before = listed(every_kind(home, others=True))
    session = session_of(home, agent)
    draft_switches(session, skills(session, "shared"), Target.OFF)
    assert apply_draft(session).succeeded
    assert before - listed(home) == {(agent, "shared")}


def test_a_damaged_draft_is_named_and_left_alone(home):
    file = home / ".local/share/skillshelf/what-if.json"
    home.write({file: '{"version": 1, "projects": {"{HOME}/work/app": [[1]]}}'})
    written = file.read_bytes()
    for action in (discard, apply_draft):
        with pytest.raises(RefusalError, match=r"what-if\.json"):
            action(session_of(home))
    assert file.read_bytes() == written


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "---\ndescription: >\n  Old\n\n  note: text\nname: a\n---\nBody",
            '---\ndescription: "New"\nname: a\n---\nBody',
        ),
        ('---\r\nx: 1\r\n"description": Old\r\n---\r\nBody', '---\r\nx: 1\r\n"description": "New"\r\n---\r\nBody'),
        ("\ufeff---\n  description: Old\n  x: 1\n---\n", '\ufeff---\n  description: "New"\n  x: 1\n---\n'),
        ("---\nm:\n  description: Inner\n---\n", '---\ndescription: "New"\nm:\n  description: Inner\n---\n'),
        ("Only a body", '---\ndescription: "New"\n---\nOnly a body'),
    ],
)
def test_a_new_description_changes_only_that_field(home, before, after):
    inventory = home.write({FILE: before}).view().inventory
    assert redescribed(inventory.disk, resolve(inventory, "a"), "New").decode() == after


def test_any_text_is_read_back_as_it_was_typed(home):
    inventory = home.write({FILE: "---\nname: a\ndescription: Old\n---\n"}).view().inventory

    @given(st.text(st.characters(categories=("L", "N", "P", "S", "Z"))))
    def check(text):
        block, _ = split_fences(redescribed(inventory.disk, resolve(inventory, "a"), text).decode())
        assert strict_fields(block) == {"name": "a", "description": text.replace("\r\n", "\n").strip()}

    check()


def test_a_description_in_a_draft_gets_the_agents_own_reading(home):
    home.settings().skill("a", "Old", extra="when_to_use: Always\n")
    session = session_of(home)
    (skill,) = skills(session, "a")
    assert written_description(session.view.inventory.disk, skill) == "Old"
    draft_description(session, skill, "New")
    assert plan_draft(session).chosen.catalog.text == "- a: New - Always"
