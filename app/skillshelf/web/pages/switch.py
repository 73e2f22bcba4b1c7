from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.actions.changing import Consent
from skillshelf.actions.switching import keys_by_id, switch
from skillshelf.model.plan import Target
from skillshelf.web.page import CurrentPage, Text, confirmed

router = APIRouter()
Ids = Annotated[list[str] | None, Form()]


@router.post("/switch")
def post_switch(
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

    One skill is switched at once, unless that does more than was asked. Anything more is answered with its plan.
    On means as it was before it went off, unless `exact` is set.
    """
    ids = " ".join([*(skill or ()), *(plugin or ())])
    keys, target = keys_by_id(page, ids.split()), Target.BACK_ON if to is Target.ON and not exact else to
    consent = confirmed(shown) if plugin or len(keys) > 1 else Consent(shown=shown or None, cautious=True)
    outcome = switch(page, keys, target, only or None, bool(here), consent)
    return page.answer(outcome, skill=ids, to=to, only=only, here=here, exact=exact)
