"""The trial on a skill's page."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated

from fastapi import APIRouter, FastAPI, Form, UploadFile
from fastapi.responses import HTMLResponse

from skillshelf.actions import trials
from skillshelf.model.errors import RefusalError
from skillshelf.model.trials import Request
from skillshelf.model.wording import count
from skillshelf.web.page import CurrentPage, Page, Section, Text


@asynccontextmanager
async def _no_run_outlives(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.shelf.trials.stop()


router = APIRouter(prefix="/skills/{skill_id}/trial", lifespan=_no_run_outlives)
Number = Annotated[int, Form()]


def trial_section(page: Page) -> Section:
    view, skill, job = page.view, page.shown_skill, page.shelf.trials.latest
    try:
        kept, obstacle = trials.kept_trials(page, skill), trials.obstacle(page, skill)
    except RefusalError as refusal:
        kept, obstacle = trials.Kept((), ()), str(refusal)
    result, again = next(iter(kept.results), None), None
    job = job if job and job.key == skill.key else None
    if result and not obstacle:
        with suppress(RefusalError):  # the form for a new trial gives the reason
            again = trials.propose_again(page, skill, result.trial.id)
    return {
        "skill": skill,
        "requests": kept.requests,
        "hints": trials.word_hints(view, skill, kept.requests),
        "results": kept.results,
        "obstacle": obstacle,
        "again": again,
        "problem": job.problem if job else "",
        "running": job if job and job.is_running else None,
        "own_evals": trials.own_evals(view, skill),
        "trials": trials,
    }


def running_notice(page: Page) -> Section:
    """On every other page, as the runs go on costing tokens."""
    job = page.shelf.trials.running
    return {"job": job} if job and page.request.path_params.get("skill_id") != job.key.id else None


@router.post("")
def run(
    page: CurrentPage, skill_id: str, runs: Number = 0, baseline: Text = "", again: Text = "", shown: Text = ""
) -> HTMLResponse:
    """Answered with the terms, until it comes back with their fingerprint as `shown`."""
    skill = page.skill(skill_id)
    if again:
        proposal = trials.propose_again(page, skill, again)
    else:
        proposal = trials.propose(page, skill, (), runs, bool(baseline))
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
    trials.add_requests(page, page.skill(skill_id), [Request(text, not should_not, expect)])
    return page.tell("The request is kept. Nothing has run yet.")


@router.post("/requests/{request_id}/remove")
def remove(page: CurrentPage, skill_id: str, request_id: str) -> HTMLResponse:
    trials.remove_request(page, page.skill(skill_id), request_id)
    return page.tell("The request is off the list. Its results are kept.")


@router.post("/import")
def import_(page: CurrentPage, skill_id: str, file: UploadFile | None = None) -> HTMLResponse:
    imported = trials.import_requests(page, page.skill(skill_id), file.file if file else None)
    return page.tell(f"Kept {count(len(imported), 'request')}. Nothing has run yet.")


@router.post("/{trial_id}/runs/{number}")
def judge(page: CurrentPage, skill_id: str, trial_id: str, number: int, passed: Text = "") -> HTMLResponse:
    trials.judge_run(page, page.skill(skill_id), trial_id, number, bool(passed))
    return page.tell(f"Marked as {'passed' if passed else 'failed'}.")
