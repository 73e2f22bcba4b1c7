"""A plan's difference is that between its own two sides."""

import pytest

from skillshelf.analysis.search.lookup import resolve
from skillshelf.model.plan import Plan, Target
from skillshelf.plans.difference import difference
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import SwitchRequest


@pytest.mark.parametrize("target", [Target.OFF, Target.NAME_ONLY])
def test_only_the_switched_file_differs_and_an_empty_plan_on_the_result_changes_none(home, target):
    home.skill("fire")
    home.skill("glaze")
    view = home.view()
    before, agent = view.inventory, view.agent.id
    fire = resolve(before, "fire")
    plan = plan_switches(before, [SwitchRequest(fire, target)])

    for _ in range(2):
        assert difference(before, plan, agent).changed_files == [fire.file]
        assert difference(before.after(plan), Plan(""), agent).changed_files == []
