"""On generated homes, with the real simulation as the judge."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from homes import NO_BUILT_INS, PROJECT
from skillshelf.model.choices import Choice
from skillshelf.model.draft import Draft, Options, Way
from skillshelf.model.placement import State
from skillshelf.model.plan import Target
from skillshelf.plans.fit.goal import Goal
from skillshelf.plans.fit.planner import Planner
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import SwitchRequest

SKILLS = st.lists(
    st.tuples(
        st.sampled_from(["a", "bb", "loop", "long-name", "e", "ffff", "g", "a-very-long-name", "i", "j"]),
        st.integers(0, 3),  # where it is
        st.sampled_from([4, 15, 40, 41, 90, 160]),  # the length of its description
        st.sampled_from([0, 0, 3, 9]),  # its uses
    ),
    min_size=5,
    max_size=12,
    unique_by=lambda skill: skill[:2],
)
ROOTS = {
    "claude-code": [".claude/skills", f"{PROJECT}/.claude/skills", "zinc", "tin"],
    "codex": [".codex/skills", ".agents/skills", f"{PROJECT}/.agents/skills", ".codex/plugins/cache/shop/tin/1/skills"],
    "copilot": [".copilot/skills", ".agents/skills", f"{PROJECT}/.github/skills", f"{PROJECT}/.agents/skills"],
}


def build(home, agent, skills, budget):
    roots, usage, environment = ROOTS[agent].copy(), {}, {}
    if agent == "claude-code":
        roots[2:] = [f"{home.plugin(name, {})}/skills" for name in roots[2:]]
    for name, place, length, uses in skills:
        home.skill(name, ("слово x " * 20)[:length].strip(), f"name: {name}\n", root=roots[place])
        key = f"{ROOTS[agent][place]}:{name}" if place > 1 else name
        usage |= {key: {"usageCount": uses, "lastUsedAt": "{DAYS_AGO:1}"}} if uses else {}
    if agent == "claude-code":
        values = NO_BUILT_INS | {"enabledPlugins": {"zinc@shop": True, "tin@shop": True}}
        home.write({".claude/settings.json": {"json": values}, ".claude.json": {"json": {"skillUsage": usage}}})
        environment = {"SLASH_COMMAND_TOOL_CHAR_BUDGET": str(budget)}
    elif agent == "codex":
        config = f'[skills]\nmax_context_tokens = {budget}\n[skills.bundled]\nenabled = false\n[plugins."tin@shop"]\n'
        config += "[features]\nomit_skill_descriptions = false\n"
        manifest = ".codex/plugins/cache/shop/tin/1/.codex-plugin/plugin.json"
        home.write({".codex/config.toml": config, manifest: {"json": {"name": "tin"}}})
    else:
        home.write({".copilot": {"dir": True}})
        environment = {"SKILL_CHAR_BUDGET": str(budget * 2)}
    return home.shelf(environment=environment)


def is_reached_without(view, fit, left_out):
    requests = [request for step in fit.steps if step is not left_out for request in step.requests]
    after = view.after(plan_switches(view.inventory, requests))
    return all(after.state(skill) is State.DESCRIBED for skill in fit.goal.skills)


@pytest.mark.parametrize("agent", ROOTS)
@settings(max_examples=60)
@given(skills=SKILLS, budget=st.integers(40, 400), data=st.data())
def test_a_plan_reaches_its_goal_with_no_step_to_spare_or_none_can(new_home, agent, skills, budget, data):
    with new_home() as home:
        view = build(home, agent, skills, budget).view(Choice(agent))
        listed = [view.inventory.by_file[entry.placement.file] for entry in view.catalog.entries]
        own = [skill for skill in listed if not skill.built_in]
        pins = [own[n] for n in data.draw(st.lists(st.integers(0, len(own) - 1), min_size=1, max_size=3, unique=True))]
        draft = Draft(Options(view.inventory.workspace.project))
        fit = Planner(view, draft, Goal(tuple(pins)), plan_router=None).fit(Way.TRIM)
        if fit.obstacle:
            assert fit.plan.is_empty
            assert fit.short > 0
            others = [s for s in view.inventory.skills if s.enabled and s not in pins]
            barest = view.after(
                plan_switches(view.inventory, [SwitchRequest(skill, Target.OFF, agent) for skill in others])
            )
            assert any(barest.state(pin) is not State.DESCRIBED for pin in pins)
            return
        after = view.after(fit.plan)
        assert [after.state(pin) for pin in pins] == [State.DESCRIBED] * len(pins)
        assert after.window.budget == view.window.budget
        assert [step.name for step in fit.steps if is_reached_without(view, fit, step)] == []
