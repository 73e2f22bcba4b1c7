"""Builds one plan from rounds of switches, such as one for every project and then one for a project's exceptions."""

from collections.abc import Callable, Sequence

from skillshelf.model.inventory import Inventory
from skillshelf.model.plan import Plan
from skillshelf.plans.switching.draft import Replaced
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import SwitchRequest


def with_round(
    plan: Plan,
    inventory: Inventory,
    requests_on: Callable[[Inventory], Sequence[SwitchRequest]],
    replaced: Replaced | None = None,
    next_in: str = "",
) -> Plan:
    """Returns the plan, followed by the switches that `requests_on` asks for on its result.

    What the plan has skipped stays so. `replaced` and `next_in` are as in `plan_switches`.
    """
    after = inventory.after(plan)
    skipped_names = {skipped.name for skipped in plan.skipped}
    requests = [request for request in requests_on(after) if request.name not in skipped_names]
    if not requests:
        return plan
    return plan.then(plan_switches(after, requests, title=plan.title, replaced=replaced, next_in=next_in))
