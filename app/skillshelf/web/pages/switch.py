from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.analysis.view import View
from skillshelf.plans.switching import plan_or_refuse
from skillshelf.plans.what_if import subjects
from skillshelf.plans.wishes import Wish
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.plan import Plan, Target
from skillshelf.switchboard import change, history, preview
from skillshelf.web.page import CurrentPage, Text

router = APIRouter()
Ids = Annotated[list[str] | None, Form()]


@router.post("/switch")
def switch(
    page: CurrentPage,
    to: Annotated[Target, Form()],
    skill: Ids = None,
    plugin: Ids = None,
    only: Text = "",
    here: Text = "",
    exact: Text = "",
    shown: Text = "",
) -> HTMLResponse:
    """Each `skill` or `plugin` holds one id or several, and `only` an agent's.

    One skill is switched at once. Anything more is answered with its plan, whose fingerprint comes back as `shown`.
    On means as it was before it went off, unless `exact` is set.
    """
    skill_ids, plugin_ids = (list(dict.fromkeys(" ".join(ids or ()).split())) for ids in (skill, plugin))
    target = Target.BACK_ON if to is Target.ON and not exact else to

    def make_plan(view: View) -> Plan:
        inventory = view.inventory
        if only and only not in (agent.id for agent in inventory.present):
            raise RefusalError("That agent is not on this machine. Nothing was changed.")
        known = subjects(inventory)
        if not known.keys() >= {*skill_ids, *plugin_ids}:
            raise RefusalError("A selected skill is no longer on disk. Nothing was changed.")
        wishes = [Wish(known[key], target, only or None, bool(here)) for key in skill_ids + plugin_ids]
        return plan_or_refuse(inventory, wishes, history(page.shelf).replaced)

    if (plugin_ids or len(skill_ids) > 1) and not shown:
        outcome = preview(page.view, make_plan(page.view))
        effects = (preview(other, outcome.plan).effect for other in page.view.other_agents)
        others = [effect for effect in effects if any(w.before.text != w.after.text for w in effect.windows)]
        fields = {"skill": " ".join(skill_ids), "plugin": " ".join(plugin_ids), "to": to}
        fields |= {"only": only, "here": here, "exact": exact}
        return page.render("parts/confirm.html", outcome=outcome, other_effects=others, fields=fields)
    return page.changed("parts/outcome.html", outcome=change(page.shelf, page.view, make_plan, shown or None))
