"""What every route starts from: the view that the URL selects, links that keep it, and rendering."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Generic, NamedTuple, TypeVar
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
from skillshelf.web.rendering import environment

SELECTORS = ("agent", "project", "model", "window")
Item = TypeVar("Item")
Section = Mapping[str, Any] | None  # the context of a part that is shown on another page; None hides it
_OF_SKILLS_ALONE = ("/", "/skills", "/catalog", "/history")  # these wait only for the first step of the first scan
_DOWNLOAD_ENDINGS = (".txt", ".csv", ".json", "/export")
_TYPES = {"json": "application/json", "csv": "text/csv"}


class Slice(NamedTuple, Generic[Item]):
    """One page of a long list."""

    items: Sequence[Item]
    number: int
    last: int
    total: int
    parameter: str  # that holds the number in the address


class GoneError(HTTPException):
    """What a page was about is not there. The page goes on following the disk, as it may come back."""

    def __init__(self, page: "Page", title: str, detail: str) -> None:
        super().__init__(404, detail)
        self.page, self.title = page, title


class Page(Session):
    def __init__(self, request: Request) -> None:
        self.request = request
        self.root: str = request.scope["root_path"]  # it holds the token, and leads every link
        self.path = request.url.path.removeprefix(self.root)
        self.shelf = request.app.state.shelf
        self.revision = self.shelf.revision  # read first: a change during rendering must cause another
        if request.method == "GET":  # a request that changes something is always carried out
            self._stop_if_unchanged()
            self._stop_if_scanning()
        self.query = {key: value for key, value in request.query_params.items() if value and key != "seen"}
        self.warnings = [notice for notice in [self.shelf.database.notice] if notice]
        self.projects = self.shelf.projects()
        if self.query.get("project", "") not in ("", *self.projects):
            self.warnings.append("That project is no longer known, so this is the one skillshelf started in.")
        self.view = self.shelf.view(self._choice(), self.projects.get(self.query.get("project", "")))
        self.shorten = self.shelf.workspace.shorten

    def _stop_if_unchanged(self) -> None:
        """Answers a poll with nothing, if the revision that its page shows is still the current one."""
        if self.request.query_params.get("seen") == self.revision:
            raise HTTPException(204)

    def _stop_if_scanning(self) -> None:
        """Shows the first scan's progress in place of a whole page that needs a step which is not done."""
        is_whole_page = "hx-request" not in self.request.headers and not self.path.endswith(_DOWNLOAD_ENDINGS)
        steps_needed = 1 if self.path in _OF_SKILLS_ALONE else len(STEPS)
        if is_whole_page and self.request.app.state.first_scan.is_running(steps_needed):
            raise StillScanningError

    def _choice(self) -> Choice:
        start: Choice = self.request.app.state.choice
        present = [agent.id for agent in self.shelf.view(start).inventory.present]
        agent = self.query.get("agent", start.agent)
        if agent not in (start.agent, *present):
            self.warnings.append("That agent is not on this machine.")
            agent = start.agent
        if agent not in (None, start.agent or present[0]):
            start = Choice()  # the model given at start belongs to another agent
        try:
            tokens = parse_window(self.query["window"]) if "window" in self.query else start.tokens
        except RefusalError as refusal:
            self.warnings.append(str(refusal))
            tokens = start.tokens
        return Choice(agent, self.query.get("model", start.model), tokens)

    def url(self, path: str, **query: object) -> str:
        """A link that keeps the agent, project, model and window."""
        return self.link(path, {key: self.query.get(key) for key in SELECTORS} | query)

    def link(self, path: str, query: Mapping[str, object]) -> str:
        kept = urlencode({key: value for key, value in query.items() if value}, errors="replace")
        return f"{self.root}{path}?{kept}" if kept else self.root + path

    def listing(self, show: str, catalog: Catalog | None = None, **query: object) -> str:
        """A link to the user's skills that a number counts, in the catalog that it was counted in."""
        if catalog and catalog.window != self.view.window:
            query = {"window": catalog.window.tokens and catalog.window.label} | query
        return self.url("/skills", **{"show": show, "own": 1} | query)

    def here(self, **changes: object) -> str:
        return self.link(self.path, self.query | changes)

    @property
    def subject(self) -> str:
        """Tells one choice of agent, project, model and window from another."""
        return short_id(self.url(""))

    def skill(self, skill_id: str) -> Skill:
        skill = self.view.inventory.by_id.get(skill_id) or renamed_skill(self, skill_id)
        if not skill:
            raise GoneError(self, "This skill is not here", "It is no longer on disk, or is in another project.")
        return skill

    @property
    def shown_skill(self) -> Skill:
        """For sections of the skill page: the skill that it is about."""
        return self.skill(self.request.path_params["skill_id"])

    def slice(self, items: Sequence[Item], size: int, parameter: str = "page") -> Slice[Item]:
        last = max(1, -(-len(items) // size))
        asked = self.query.get(parameter, "")[:9]
        number = min(max(1, int(asked)), last) if asked.isdecimal() else 1
        return Slice(items[(number - 1) * size : number * size], number, last, len(items), parameter)

    def sections(self, slot: str) -> Iterator[Markup]:
        for template, section in self.request.app.state.sections[slot]:
            if (context := section(self)) is not None:
                yield Markup(self._html(template, context))

    def render(self, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
        # A file name need not be valid Unicode.
        return HTMLResponse(self._html(template, context).encode("utf-8", "replace"), status)

    def changed(self, template: str, **context: Any) -> HTMLResponse:
        """The answer to a change: a toast, and word to the page to show the new state at once."""
        response = self.render(template, **context)
        response.headers["HX-Trigger"] = "refresh"
        return response

    def tell(self, message: str) -> HTMLResponse:
        return self.changed("parts/message.html", message=message)

    def answer(self, outcome: Outcome, fixed: str = "", /, **fields: str) -> HTMLResponse:
        """The result of a change, or the plan with a button that repeats the request, with `fields`, to apply it.

        `fixed` names the skill that it was for, whose line the result then leads to.
        """
        if outcome.number or (outcome.plan.is_empty and outcome.succeeded and not outcome.plan.projects):
            return self.changed("parts/outcome.html", outcome=outcome, fixed=fixed)
        effects = other_effects(self.view, outcome.plan)
        return self.render("parts/confirm.html", outcome=outcome, other_effects=effects, fields=fields)

    def _html(self, template: str, context: Mapping[str, Any]) -> str:
        return environment().get_template(template).render(page=self, root=self.root, view=self.view, **context)


def confirmed(shown: str) -> Consent:
    """For a change that is shown first. The plan's fingerprint then comes back as `shown`."""
    return Consent(dry_run=not shown, shown=shown or None)


Text = Annotated[str, Form()]
CurrentPage = Annotated[Page, Depends(Page)]


def download(content: bytes, name: str, extension: str) -> Response:
    """The name may be any text."""
    file = quote(re.sub(r"\W+", "-", name).strip("-"))
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{file}.{extension}"}
    return Response(content, media_type=_TYPES[extension], headers=headers)
