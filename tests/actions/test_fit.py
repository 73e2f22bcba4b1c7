"""A draft from its first choice to Apply, Undo and the round after."""

import pytest

from drafts import OTHER, budget, described, goal_names, pack_ids, pin_names, plan_shown, session_of, skills, uses
from lacking import need
from logs import Rollout
from skillshelf.actions.changing import DRY_RUN
from skillshelf.actions.drafts import (
    choose_budget,
    choose_for_packs,
    choose_scope,
    choose_way,
    draft_description,
    draft_switches,
    stored_draft,
    want,
)
from skillshelf.actions.fit import apply_draft, plan_draft
from skillshelf.actions.pins import pin_states
from skillshelf.model.draft import Fate, Way
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Target

CHOSEN = [f"wanted-{number}" for number in range(5)]


@pytest.fixture
def crowded(home):
    """Two plugins and six idle skills. The five chosen ones come last of the user's own, and have no description."""
    for number in range(6):
        home.skill(f"idle-{number}", f"Idle {number} " * 14, body=f"idle {number}")
    for name in CHOSEN:
        home.skill(name, f"{name} " * 10, body=name)
    for plugin in ("kit", "set"):
        home.plugin(plugin, {f"tool-{number}": f"{plugin} {number} " * 15 for number in range(3)})
    budget(home, 750, enabledPlugins={"kit@shop": True, "set@shop": True})
    assert set(CHOSEN).isdisjoint(described(home))
    return home


def with_chosen(home, way, here=False):
    session = session_of(home)
    want(session, skills(session, *CHOSEN))
    choose_way(session, way)
    choose_scope(session, here)
    return session


def reaching_model(home):
    return sorted(pin.skill.name for pin in pin_states(session_of(home)) if pin.reaches_model)


@pytest.mark.parametrize("here", [False, True])
@pytest.mark.parametrize("way", Way)
def test_chosen_skills_stay_chosen_through_apply_undo_apply_and_a_second_round(crowded, way, here):
    if way is Way.ROUTER:
        need("Linux")
    tree = crowded.tree()
    session = with_chosen(crowded, way, here)
    draft = stored_draft(session)

    outcome = apply_draft(session)
    assert (outcome.number, outcome.succeeded) == (1, True)
    assert (goal_names(session), reaching_model(crowded)) == (CHOSEN, CHOSEN)

    assert crowded.run("undo").exit_code == 0
    assert (crowded.tree(), pin_names(crowded), stored_draft(session)) == (tree, [], draft)

    assert apply_draft(session).succeeded
    assert reaching_model(crowded) == CHOSEN

    applied = crowded.tree()
    assert plan_draft(session).proposed is None
    assert (apply_draft(session).number, crowded.tree()) == (None, applied)


@pytest.mark.parametrize("way", Way)
def test_a_draft_for_this_project_leaves_the_catalog_and_the_pins_of_another(crowded, way):
    if way is Way.ROUTER:
        need("Linux")
    crowded.know(OTHER)
    before = [catalog.text for catalog in session_of(crowded, project=OTHER).view.catalogs]
    outcome = apply_draft(with_chosen(crowded, way, here=True))
    other = session_of(crowded, project=OTHER)
    assert ([catalog.text for catalog in other.view.catalogs], goal_names(other)) == (before, [])
    assert any("every project" in caution for caution in outcome.plan.cautions) == (way is Way.ROUTER)


def test_a_dry_run_of_a_draft_changes_nothing(crowded):
    session = with_chosen(crowded, Way.TRIM)
    before = (crowded.tree(), stored_draft(session), [])
    assert not apply_draft(session, DRY_RUN).plan.is_empty
    assert (crowded.tree(), stored_draft(session), pin_names(crowded)) == before


def test_answers_that_only_pin_apply(crowded):
    tree = crowded.tree()
    session = session_of(crowded)
    want(session, skills(session, "idle-0"))
    outcome = apply_draft(session)
    assert (outcome.number, pin_names(crowded), crowded.tree()) == (1, ["idle-0"], tree)
    crowded.run("undo")
    assert pin_names(crowded) == []


def test_a_kept_pack_is_left_whole_in_this_round_and_the_next(home):
    home.plugin("kit", {f"skill-{number}": str(number) * 90 for number in range(3)})
    home.plugin("mid", {f"skill-{number}": f"m{number}" * 45 for number in range(6)})
    home.plugin("zed", {"first": "f" * 90, "second": "s" * 90})
    session = session_of(budget(home, 720, enabledPlugins=dict.fromkeys(["kit@shop", "mid@shop", "zed@shop"], True)))
    choose_for_packs(session, pack_ids(session, "kit@shop"), Fate.KEEP)
    for name in ("zed:first", "zed:second"):
        want(session, skills(session, name))
        choose_way(session, Way.TRIM)
        assert apply_draft(session).succeeded
        assert {name, "kit:skill-0", "kit:skill-1", "kit:skill-2"} <= set(described(home))


def test_a_way_that_cannot_work_changes_nothing(crowded):
    tree = budget(crowded, 100, enabledPlugins={"kit@shop": True}).tree()
    session = with_chosen(crowded, Way.TRIM)
    with pytest.raises(RefusalError, match="short of"):
        apply_draft(session)
    assert (crowded.tree(), pin_names(crowded), goal_names(session)) == (tree, [], CHOSEN)


def test_a_goal_that_is_missed_is_not_done(crowded):
    crowded.skill("typed", extra="disable-model-invocation: true\n")
    session = with_chosen(crowded, Way.BUDGET)
    want(session, skills(session, "typed"))
    outcome = apply_draft(session)
    assert ([missed.name for missed in outcome.missed], outcome.succeeded) == (["typed"], False)


def test_a_skill_that_is_taken_off_the_list_stays_off_until_it_is_pinned_again(crowded):
    uses(crowded, **{"idle-0": 3})
    crowded.run("pin", "idle-0")
    session = session_of(crowded)
    want(session, skills(session, "idle-0"), is_wanted=False)
    assert apply_draft(session).number
    assert (pin_names(crowded), goal_names(session_of(crowded))) == ([], [])

    crowded.run("pin", "idle-0")
    session = session_of(crowded)
    assert (goal_names(session), plan_shown(session).is_empty) == (["idle-0"], True)


@pytest.mark.parametrize(("here", "pins_left"), [(False, []), (True, ["idle-0"])])
def test_taking_a_skill_off_the_list_removes_every_pin_in_the_drafts_scope(crowded, here, pins_left):
    crowded.run("pin", "idle-0", "--here")
    crowded.run("pin", "idle-0")
    session = session_of(crowded)
    choose_scope(session, here)
    want(session, skills(session, "idle-0"), is_wanted=False)
    assert apply_draft(session).number
    assert (pin_names(crowded), goal_names(session), plan_shown(session).is_empty) == (pins_left, [], True)


def test_a_wish_that_only_another_agent_reads_outlasts_an_apply(crowded):
    crowded.skill("theirs", extra="name: theirs\n", root=".codex/skills")
    codex = session_of(crowded, "codex")
    want(codex, skills(codex, "theirs"))
    assert apply_draft(with_chosen(crowded, Way.TRIM)).succeeded
    assert goal_names(session_of(crowded, "codex")) == ["theirs"]


def test_another_agents_budget_in_the_draft_is_set_beside_the_raised_one(crowded):
    crowded.write({".codex/config.toml": ""})
    choose_budget(session_of(crowded, "codex"), "4000")
    assert apply_draft(with_chosen(crowded, Way.BUDGET)).succeeded
    assert (crowded.view("codex").window.budget, reaching_model(crowded)) == (4000, CHOSEN)


def test_a_skill_that_the_agent_does_not_read_cannot_be_chosen(crowded):
    crowded.skill("theirs", extra="name: theirs\n", root=".codex/skills")
    session = session_of(crowded)
    with pytest.raises(RefusalError, match="does not load theirs"):
        want(session, skills(session, "theirs"))


def test_a_use_in_codex_makes_no_goal_in_claude_code_and_still_spares_the_skill(crowded):
    need("symbolic links")
    file = crowded.skill("both", "Both " * 20, extra="name: both\n", root=".agents/skills")
    crowded.write({".claude/skills/both": {"link": "../../.agents/skills/both"}})
    Rollout(crowded).typed("both", file)
    assert (goal_names(session_of(crowded)), goal_names(session_of(crowded, "codex"))) == ([], ["both"])
    assert "both" not in [step.name for step in plan_draft(with_chosen(crowded, Way.TRIM)).chosen.steps]


def test_only_here_for_a_pack_and_a_skill_is_part_of_the_one_change(crowded):
    tree = crowded.know(OTHER).tree()
    names = crowded.names()
    session = session_of(crowded)
    choose_for_packs(session, pack_ids(session, "kit@shop"), Fate.ONLY_HERE)
    draft_switches(session, skills(session, "idle-0"), Target.ON, only_here=True)
    outcome = apply_draft(session)
    assert (outcome.number, outcome.succeeded, sorted(crowded.names())) == (1, True, sorted(names))
    assert set(names) - set(crowded.names(OTHER)) == {"idle-0", "kit:tool-0", "kit:tool-1", "kit:tool-2"}
    crowded.run("undo")
    assert crowded.tree() == tree


def test_an_agent_that_cannot_have_a_skill_only_here_says_what_it_can(home):
    home.skill("theirs", extra="name: theirs\n", root=".codex/skills")
    session = session_of(home, "codex")
    draft_switches(session, skills(session, "theirs"), Target.ON, only_here=True)
    outcome = apply_draft(session)
    assert (outcome.number, "on or off in every project" in outcome.plan.skipped[0].reason) == (None, True)


def test_shorter_descriptions_can_make_every_way_needless(crowded):
    session = session_of(crowded)
    want(session, skills(session, CHOSEN[0]))
    assert plan_draft(session).proposed
    for skill in skills(session, "idle-0", "idle-1", "idle-2"):
        draft_description(session, skill, "Short")
    assert plan_draft(session).proposed is None
    assert apply_draft(session).succeeded
    assert ("- idle-0: Short" in crowded.lines(), reaching_model(crowded)) == (True, CHOSEN[:1])


def test_a_way_that_was_chosen_after_apply_outlasts_the_undo(crowded):
    session = with_chosen(crowded, Way.TRIM)
    apply_draft(session)
    choose_way(session, Way.BUDGET)
    assert (crowded.run("undo").exit_code, stored_draft(session).options.way) == (0, Way.BUDGET)


def test_a_description_that_apply_had_to_skip_stays_in_the_draft(crowded):
    session = with_chosen(crowded, Way.BUDGET)
    for skill in skills(session, "idle-0", "idle-1"):
        draft_description(session, skill, f"Typed with care for {skill.name}")
    (crowded / ".claude/skills/idle-0").rename(crowded / "away")
    assert [skipped.name for skipped in apply_draft(session).plan.skipped] == ["idle-0"]
    assert [kept.text for kept in stored_draft(session).descriptions] == ["Typed with care for idle-0"]


def test_a_refused_budget_does_not_deny_the_pins(home):
    home.write({".codex/config.toml": ""}).skill("pots", extra="name: pots\n", root=".agents/skills")
    home.run("pin", "pots", "--agent", "codex")
    result = home.run("fit", "--budget", "9000", "--here", "--agent", "codex")
    assert (result.exit_code, "only for every project" in result.stdout, "pinned" in result.stdout) == (1, True, False)


def test_an_agent_that_is_not_installed_is_not_said_both_to_describe_a_skill_and_not_to_read_it(home):
    home.write({".codex/config.toml": ""}).skill("pots", extra="name: pots\n", root=".agents/skills")
    assert home.run("fit", "--keep", "pots", "--agent", "gemini").stdout == "Your 1 pinned skill is described.\n"
    refused = home.run("fit", "--keep", "pots", "--router", "--agent", "gemini")
    assert (refused.exit_code, refused.stdout.splitlines()[0]) == (1, "Your 1 pinned skill is described.")
