"""Gives every route its start: the view that the URL selects, links that keep it, and rendering."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any
from urllib.parse import quote, urlencode

from fastapi import Depends, Form, HTTPException, Request
from fastapi.responses import HTMLResponse, Response
from markupsafe import Markup

from skillshelf.actions.changing import Consent, Outcome, other_effects
from skillshelf.actions.looking import renamed_skill
from skillshelf.actions.serving import STEPS, StillScanningError
from skillshelf.actions.session import Session
from skillshelf.model.catalog import Catalog
from skillshelf.model.choices import Choice, parse_window
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import short_id
from skillshelf.plans.effect import can_change_catalog
from skillshelf.plans.undo import is_redone_by_undo
from skillshelf.web.parts.lists import Item, Slice, excerpt
from skillshelf.web.parts.plans import plan_details, remarks_of
from skillshelf.web.parts.routing import should_offer_alerts, turns_hooks_on, with_notes_folded
from skillshelf.web.rendering import environment, html_response

SELECTORS = ("agent", "project", "model", "window")
Section = Mapping[str, Any] | None  # the context of a part that is shown on another page; None hides it
Text = Annotated[str, Form()]

_READY_AFTER_FIRST_STEP = ("/", "/skills", "/catalog", "/history")
_DOWNLOAD_ENDINGS = (".txt", ".csv", ".json", "/export")
_MEDIA_TYPES = {"json": "application/json", "csv": "text/csv"}
_PAGE_NUMBER_DIGITS = 9
_MISSED_SHOWN = 5


class GoneError(HTTPException):
    """What a page was about is not there. The page goes on following the disk, as it may come back."""

    def __init__(self, page: "Page", title: str, detail: str) -> None:
        super().__init__(404, detail)
        self.page = page
        self.title = title


class Page(Session):
    """The session of one request. Every template gets it as `page`, and its `view` and `root` too."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.root: str = request.scope["root_path"]  # it holds the token, and leads every link
        self.path = request.url.path.removeprefix(self.root)
        self.shelf = request.app.state.shelf
        self.revision = self.shelf.revision  # read first: a change during rendering must cause another
        if request.method == "GET":  # a request that changes something is always carried out
            self._stop_if_unchanged()
            self._stop_if_scanning()

        self.query = {name: value for name, value in request.query_params.items() if value}
        self.query.pop("seen", None)
        self.warnings: list[str] = []  # shown at the top of the page
        if self.shelf.database.notice:
            self.warnings.append(self.shelf.database.notice)
        self.projects: Mapping[str, str] = self.shelf.projects()  # folders, by id
        project = self._chosen_project()
        self.view = self.shelf.view(self._choice(), project)
        self.shorten = self.shelf.workspace.shorten

    def _stop_if_unchanged(self) -> None:
        """Answers a poll with nothing, if the revision that its page shows is still the current one."""
        if self.request.query_params.get("seen") == self.revision:
            raise HTTPException(204)

    def _stop_if_scanning(self) -> None:
        """Shows the first scan's progress in place of a whole page that needs a step which is not done."""
        is_for_part_of_page = "hx-request" in self.request.headers
        if is_for_part_of_page or self.path.endswith(_DOWNLOAD_ENDINGS):
            return
        steps_needed = 1 if self.path in _READY_AFTER_FIRST_STEP else len(STEPS)
        if self.request.app.state.first_scan.is_running(steps_needed):
            raise StillScanningError

    # What the URL selects

    def _chosen_project(self) -> str | None:
        """Returns the folder of the project in the URL, or None for the one that skillshelf started in."""
        project_id = self.query.get("project", "")
        if project_id and project_id not in self.projects:
            self.warnings.append("That project is no longer known, so this is the one skillshelf started in.")
        return self.projects.get(project_id)

    def _choice(self) -> Choice:
        """Returns the agent, model and window in the URL. For the rest, those that skillshelf started with hold."""
        defaults: Choice = self.request.app.state.choice
        present = [agent.id for agent in self.shelf.view(defaults).inventory.present]
        agent = self.query.get("agent", defaults.agent)
        if agent != defaults.agent and agent not in present:
            self.warnings.append("That agent is not on this machine.")
            agent = defaults.agent
        default_agent = defaults.agent or present[0]
        if agent and agent != default_agent:
            defaults = Choice()  # the model given at start belongs to another agent
        model = self.query.get("model", defaults.model)
        return Choice(agent, model, self._window_tokens(defaults.tokens))

    def _window_tokens(self, default: int | None) -> int | None:
        if "window" not in self.query:
            return default
        try:
            return parse_window(self.query["window"])
        except RefusalError as refusal:
            self.warnings.append(str(refusal))
            return default

    @property
    def subject(self) -> str:
        """Returns an id that tells one choice of agent, project, model and window from another."""
        return short_id(self.url(""))

    def ids(self, parameter: str) -> frozenset[str]:
        """Returns the ids that a parameter of the URL holds, with spaces between them."""
        return frozenset(self.query.get(parameter, "").split())

    def skill(self, skill_id: str) -> Skill:
        """Returns the skill with that id, or ends the request with a page that says it has gone."""
        skill = self.view.inventory.by_id.get(skill_id) or renamed_skill(self, skill_id)
        if not skill:
            raise GoneError(self, "This skill is not here", "It is no longer on disk, or is in another project.")
        return skill

    @property
    def shown_skill(self) -> Skill:
        """Returns the skill that a skill's page is about, for that page's sections."""
        return self.skill(self.request.path_params["skill_id"])

    def page_number(self, parameter: str = "page") -> int:
        """Returns the page of a list that the URL asks for, counted from 1."""
        typed = self.query.get(parameter, "")[:_PAGE_NUMBER_DIGITS]
        if not typed.isdecimal():
            return 1
        return max(1, int(typed))

    def slice(self, items: Sequence[Item], size: int, parameter: str = "page") -> Slice[Item]:
        """Returns the page of the list that the URL asks for, or its last one if there are fewer."""
        last = max(1, math.ceil(len(items) / size))
        number = min(self.page_number(parameter), last)
        start = (number - 1) * size
        return Slice(
            items=items[start : start + size],
            number=number,
            last=last,
            total=len(items),
            previous_url=self.here(**{parameter: number - 1}) if number > 1 else "",
            next_url=self.here(**{parameter: number + 1}) if number < last else "",
        )

    # Links. A parameter whose value is empty or None is left out.

    def url(self, path: str, **query: object) -> str:
        """Returns a link that keeps the agent, project, model and window."""
        selectors = {name: self.query.get(name) for name in SELECTORS}
        return self._link(path, selectors | query)

    def here(self, **changes: object) -> str:
        """Returns a link to this page that keeps its whole query, but for the changes."""
        return self._link(self.path, self.query | changes)

    def listing(self, show: str, catalog: Catalog | None = None, **query: object) -> str:
        """Returns a link to the user's skills that a number counts, in the catalog that it was counted in."""
        defaults: dict[str, object] = {"show": show, "own": 1}
        if catalog and catalog.window != self.view.window:
            defaults["window"] = catalog.window.label if catalog.window.tokens else None
        return self.url("/skills", **(defaults | query))

    def _link(self, path: str, query: Mapping[str, object]) -> str:
        given = {name: value for name, value in query.items() if value}
        if not given:
            return self.root + path
        return f"{self.root}{path}?{urlencode(given, errors='replace')}"

    # Responses

    def render(self, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
        return html_response(self._html(template, context), status)

    def sections(self, slot: str) -> Iterator[Markup]:
        """Yields the HTML of each section that web/app.py lists for a slot, unless it has nothing to show."""
        for template, prepare in self.request.app.state.sections[slot]:
            context = prepare(self)
            if context is not None:
                yield Markup(self._html(template, context))

    def changed(self, template: str, **context: Any) -> HTMLResponse:
        """Returns a toast about a change, with word to the page to show the new state at once."""
        response = self.render(template, **context)
        response.headers["HX-Trigger"] = "refresh"
        return response

    def tell(self, message: str) -> HTMLResponse:
        """Returns a toast of one message about a change."""
        return self.changed("parts/message.html", message=message)

    def answer(self, outcome: Outcome, fixed: str = "", /, **fields: str) -> HTMLResponse:
        """Returns the result of a change, or its plan with a button that repeats the request to apply it.

        That button posts `fields`. `fixed` names the skill that the change was for, whose line the result leads to.
        """
        plan = outcome.plan
        had_nothing_to_do = plan.is_empty and outcome.succeeded and not plan.projects
        if outcome.number or had_nothing_to_do:
            return self._result_toast(outcome, fixed)
        return self._plan_toast(outcome, fields)

    def _result_toast(self, outcome: Outcome, fixed: str) -> HTMLResponse:
        plan = outcome.plan
        can_affect_catalog = not plan.is_empty and can_change_catalog(plan)
        offers_redo = False
        if plan.undoes and outcome.number:
            history = self.history
            offers_redo = is_redone_by_undo(history, history.find(outcome.number))
        remarks = remarks_of(plan, self.shorten, outcome.pin_warning, is_applied=True)
        if turns_hooks_on(plan):
            remarks = with_notes_folded(self.view, remarks)
        return self.changed(
            "parts/outcome.html",
            outcome=outcome,
            headline=f"{plan.title}: {outcome.verdict}" if outcome.number else plan.title,
            effect=outcome.effect.sentence(done=True) if can_affect_catalog else "",
            missed=excerpt(outcome.missed, _MISSED_SHOWN),
            remarks=remarks,
            fixed=fixed,
            offers_redo=offers_redo,
            offers_alerts=should_offer_alerts(self.view, plan),
        )

    def _plan_toast(self, outcome: Outcome, fields: Mapping[str, str]) -> HTMLResponse:
        plan = outcome.plan
        return self.render(
            "parts/confirm.html",
            plan=plan,
            details=plan_details(outcome, self.shorten, other_effects(self.view, plan)),
            skips_some_here=bool(fields.get("here") and plan.skipped),
            fields=fields,
        )

    def _html(self, template: str, context: Mapping[str, Any]) -> str:
        return environment().get_template(template).render(page=self, root=self.root, view=self.view, **context)


CurrentPage = Annotated[Page, Depends(Page)]


def confirmed(shown: str) -> Consent:
    """Returns the consent for a change whose plan is always shown first. `shown` is then that plan's fingerprint."""
    return Consent(dry_run=not shown, shown=shown or None)


def cautious(shown: str) -> Consent:
    """Returns the consent for a change that is made at once, unless it would do more than was asked."""
    return Consent(shown=shown or None, cautious=True)


def download(content: bytes, name: str, extension: str) -> Response:
    """Returns a file for the browser to save. The name may be any text."""
    stem = re.sub(r"\W+", "-", name).strip("-")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(stem)}.{extension}"}
    return Response(content, media_type=_MEDIA_TYPES[extension], headers=headers)
