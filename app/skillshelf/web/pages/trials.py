"""Shows the trial on a skill's page, and takes its forms."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Annotated, NamedTuple

from fastapi import APIRouter, FastAPI, Form, UploadFile
from fastapi.responses import HTMLResponse

from skillshelf.actions import trial_requests, trials
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.trials import Request
from skillshelf.model.wording import count
from skillshelf.trials.jobs import Job
from skillshelf.trials.results import Result
from skillshelf.web.page import CurrentPage, Page, Section, Text
from skillshelf.web.pages.trial_results import other_trials, shown_result, trial_url

_SEARCHED_LENGTH = 500  # characters of a request that go into the link to the search


@asynccontextmanager
async def _no_run_outlives(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.shelf.trials.stop()


router = APIRouter(prefix="/skills/{skill_id}/trial", lifespan=_no_run_outlives)
OptionalNumber = Annotated[int | None, Form()]


class KeptRequest(NamedTuple):
    """Holds one row of the list of requests."""

    request: Request
    hint: str  # what word matching makes of it; empty if the catalog is not known
    search_url: str
    remove_url: str


class Progress(NamedTuple):
    """Holds what the pages say of a trial that is running."""

    name: str
    finished: int
    planned: int
    page_url: str
    stop_url: str


def trial_section(page: Page) -> Section:
    """Returns the context of trials/section.html. The address's `trial` picks a result other than the latest."""
    skill = page.shown_skill
    try:
        kept = trials.kept_trials(page, skill)
        obstacle = trials.obstacle(page, skill)
    except RefusalError as refusal:
        kept = trials.Kept((), ())
        obstacle = str(refusal)

    job = page.shelf.trials.latest
    if job and job.key != skill.key:
        job = None
    progress = _progress(page, job) if job and job.is_running else None
    can_start = not obstacle and not progress

    result = _chosen_result(page, kept.results)
    again = _same_again(page, skill, result) if result and can_start else None
    return {
        "obstacle": obstacle,
        "problem": job.problem if job else "",
        "progress": progress,
        "result": shown_result(page, skill, result, kept.results) if result else None,
        "other_trials": other_trials(page, skill, result, kept.results),
        "again": again,
        "requests": _kept_requests(page, skill, kept.requests),
        # The fields' ids change with the list, so they are empty again once a request is added.
        "serial": len(kept.requests),
        "can_run": can_start and bool(kept.requests),
        "has_own_evals": bool(trial_requests.own_evals(page.view, skill)),
        "run_url": trial_url(page, skill.id),
        "add_url": trial_url(page, skill.id, "/requests"),
        "import_url": trial_url(page, skill.id, "/import"),
        "text_limit": trial_requests.TEXT_LIMIT,
        "repeats_limit": trials.REPEATS_LIMIT,
        "usual_repeats": trials.USUAL_REPEATS,
        "baseline_repeats": trials.BASELINE_REPEATS,
    }


def _chosen_result(page: Page, results: Sequence[Result]) -> Result | None:
    """Returns the result that the address names, or else the latest."""
    for result in results:
        if result.trial.id == page.query.get("trial"):
            return result
    return results[0] if results else None


def _same_again(page: Page, skill: Skill, result: Result) -> trials.Proposal | None:
    try:
        return trials.propose_again(page, skill, result.trial.id)
    except RefusalError:
        return None  # the form for a new trial gives the reason


def _kept_requests(page: Page, skill: Skill, requests: Sequence[Request]) -> list[KeptRequest]:
    hints = trial_requests.word_hints(page, skill, requests)
    rows = []
    for index, request in enumerate(requests):
        search = {"why": request.text[:_SEARCHED_LENGTH], "as": "request"}
        row = KeptRequest(
            request=request,
            hint=hints[index] if hints else "",
            search_url=page.url("/", **search),
            remove_url=trial_url(page, skill.id, f"/requests/{request.id}/remove"),
        )
        rows.append(row)
    return rows


def _progress(page: Page, job: Job) -> Progress:
    return Progress(
        name=job.name,
        finished=len(job.trial.runs),
        planned=job.trial.planned,
        page_url=page.url(f"/skills/{job.key.id}") + "#trial",
        stop_url=trial_url(page, job.key.id, "/stop"),
    )


def running_notice(page: Page) -> Section:
    """Returns the context of the notice that every other page shows, as the runs go on costing tokens."""
    job = page.shelf.trials.running
    if not job or page.request.path_params.get("skill_id") == job.key.id:
        return None
    return {"progress": _progress(page, job)}


@router.post("")
def run(
    page: CurrentPage,
    skill_id: str,
    runs: OptionalNumber = None,
    baseline: Text = "",
    again: Text = "",
    shown: Text = "",
) -> HTMLResponse:
    """Answers with the terms, and starts the trial when the form comes back with their fingerprint as `shown`."""
    skill = page.skill(skill_id)
    if again:
        proposal = trials.propose_again(page, skill, again)
    else:
        proposal = trials.propose(page, skill, repeats=runs, baseline=bool(baseline))
    if not shown:
        return page.render("trials/consent.html", proposal=proposal)
    trials.start_trial(page, proposal, shown)
    return page.tell("The trial has started. It goes on if you leave this page.")


@router.post("/stop")
def stop(page: CurrentPage) -> HTMLResponse:
    trials.stop_trial(page)
    return page.tell("Stopped. The runs that had finished are kept.")


@router.post("/requests")
def add(page: CurrentPage, skill_id: str, text: Text = "", should_not: Text = "", expect: Text = "") -> HTMLResponse:
    request = Request(text, should_fire=not should_not, expect=expect)
    trial_requests.add_requests(page, page.skill(skill_id), [request])
    return page.tell("The request is kept. Nothing has run yet.")


@router.post("/requests/{request_id}/remove")
def remove(page: CurrentPage, skill_id: str, request_id: str) -> HTMLResponse:
    trial_requests.remove_request(page, page.skill(skill_id), request_id)
    return page.tell("The request is off the list. Its results are kept.")


@router.post("/import")
def import_(page: CurrentPage, skill_id: str, file: UploadFile | None = None) -> HTMLResponse:
    imported = trial_requests.import_requests(page, page.skill(skill_id), file.file if file else None)
    return page.tell(f"Kept {count(len(imported), 'request')}. Nothing has run yet.")


@router.post("/{trial_id}/runs/{number}")
def judge(page: CurrentPage, skill_id: str, trial_id: str, number: int, passed: Text = "") -> HTMLResponse:
    trials.judge_run(page, page.skill(skill_id), trial_id, number, bool(passed))
    return page.tell("Marked as passed." if passed else "Marked as failed.")
