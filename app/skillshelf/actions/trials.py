"""Asking the user's own agent whether a skill fires, and whether it helps."""

import os
import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO, NamedTuple

from skillshelf.actions.session import Session
from skillshelf.analysis.contents.skill import estimated_tokens
from skillshelf.analysis.search import matching
from skillshelf.analysis.view import View
from skillshelf.model.choices import Choice
from skillshelf.model.disk import Kind
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import short_id
from skillshelf.model.placement import ACTIVE, State
from skillshelf.model.plan import digest
from skillshelf.model.trials import Driver, Request, Trial
from skillshelf.model.wording import count
from skillshelf.store.trials import TrialStore
from skillshelf.trials.eval_files import FILE_LIMIT, parse_requests
from skillshelf.trials.jobs import Job
from skillshelf.trials.processes import Client, find_program
from skillshelf.trials.results import Result

USUAL_REPEATS = 3
REPEATS_LIMIT = 20
RUNS_LIMIT = 200
REQUESTS_LIMIT = 100
TEXT_LIMIT = 10_000  # characters
_TURNS = 2  # one to choose a skill, and one to answer


class Proposal(NamedTuple):
    """A trial that waits for consent. Making one starts nothing."""

    skill: Skill
    trial: Trial
    client: Client
    driver: Driver
    terms: Sequence[str]
    to_keep: Sequence[Request]  # they join the skill's list when the trial starts

    @property
    def fingerprint(self) -> str:
        return short_id(repr((self.terms, self.trial.requests, self.client.program)))


class Kept(NamedTuple):
    requests: Sequence[Request]
    results: Sequence[Result]  # of the chosen agent, newest first


def kept_trials(session: Session, skill: Skill) -> Kept:
    kept, version = _store(session, skill).read(), _version(session.view, skill)
    trials = [trial for trial in reversed(kept.trials) if trial.agent == session.view.agent.id]
    return Kept(kept.requests, [Result(trial, trials[n + 1 :], version) for n, trial in enumerate(trials)])


def obstacle(session: Session, skill: Skill) -> str:
    """Why no trial of the skill can run; empty if one can."""
    view, agent = session.view, session.view.agent
    if session.shelf.is_demo:
        return "The demo starts no agent. To run a trial, start skillshelf without --demo."
    if not agent.driver:
        able = " and ".join(other.title for other in view.inventory.agents.values() if other.driver)
        return f"skillshelf cannot run {agent.title}. Trials work with {able}."
    if not find_program(agent.driver.program, session.shelf.trials.environment):
        return (
            f"A trial runs {agent.title}, but “{agent.driver.program}” is not on skillshelf's PATH. "
            "Start skillshelf where the agent is installed, which is not inside Docker."
        )
    placement = skill.placement(agent.id)
    if not placement or placement.state not in ACTIVE:
        reason = f" {placement.reason}" if placement else ""
        return f"{agent.title} does not load this skill, so it cannot fire.{reason}"
    return ""


def propose(
    session: Session,
    skill: Skill,
    requests: Sequence[Request] = (),
    repeats: int = USUAL_REPEATS,
    baseline: bool = False,
) -> Proposal:
    """With no requests, it takes those kept for the skill."""
    agent, workspace = session.view.agent, session.view.inventory.workspace
    placement = skill.placement(agent.id)
    if (reason := obstacle(session, skill)) or not agent.driver or not placement:
        raise RefusalError(reason)
    given = _checked(requests)
    if not (requests := given or _store(session, skill).read().requests):
        raise RefusalError(f"No request is kept for {skill.name}. Give one that should choose it.")
    if not 1 <= repeats <= REPEATS_LIMIT:
        raise RefusalError(f"A request can be run 1 to {REPEATS_LIMIT} times.")
    environment = _environment(session, agent.driver)
    view = _as_started(session.view, environment)
    model, version = view.window.model, _version(view, skill)
    trial = Trial(
        secrets.token_hex(6), time.time(), agent.id, model, workspace.project, version, view.state(skill),
        tuple(requests), repeats, baseline,
    )  # fmt: skip
    if trial.planned > RUNS_LIMIT:
        raise RefusalError(f"That makes {trial.planned:,} runs. The limit for one trial is {RUNS_LIMIT}.")
    driver = agent.driver(view.setup, placement, model, baseline)
    asked = sum(estimated_tokens(len(driver.prompt(request.text).encode())) for request in requests) // len(requests)
    tokens = trial.planned * _TURNS * (driver.prompt_tokens + view.catalog.estimated_tokens + asked)
    tokens += trial.planned // 2 * estimated_tokens(len(_content(view, skill))) if baseline else 0
    terms = [
        f"This starts {agent.title} with {model} for {count(trial.planned, 'run')} in "
        f"{workspace.shorten(workspace.project)}, at an estimated {round(tokens, -3):,} tokens on your account. "
        "A long task takes more.",
        f"The requests, your catalog and any file that the model reads go to {agent.title}'s provider.",
        *driver.terms(),
    ]
    if session.view.window.tokens != view.window.tokens:
        terms.append(f"The runs use the model's own window of {view.window.label}, and not the one chosen here.")
    client = Client(find_program(driver.program, environment) or "", workspace.project, environment)
    return Proposal(skill, trial, client, driver, terms, given)


def propose_again(session: Session, skill: Skill, trial_id: str) -> Proposal:
    """The same requests as often, on the skill and the catalog as they are now."""
    for trial in _store(session, skill).read().trials:
        if trial.id == trial_id:
            return propose(session, skill, trial.requests, trial.repeats, trial.baseline)._replace(to_keep=())
    raise RefusalError("That trial is no longer kept.")


def start_trial(session: Session, proposal: Proposal, shown: str) -> Job:
    """`shown` is the fingerprint of the proposal that the user agreed to."""
    if shown != proposal.fingerprint:
        raise RefusalError("The trial has changed since you saw its terms, so nothing was started. Look again.")
    shelf, store = session.shelf, _store(session, proposal.skill)

    def keep(trial: Trial) -> None:
        store.keep(trial)
        shelf.show_anew()

    def prepared() -> Job:
        proposal.driver.prepare(proposal.client.ask)
        store.update_requests(lambda kept: _merged(kept, proposal.to_keep))
        return Job(proposal.skill.key, proposal.trial, proposal.client, proposal.driver, keep)

    job = shelf.trials.start(prepared, then=shelf.show_anew)
    shelf.show_anew()
    return job


def result_of(session: Session, skill: Skill, job: Job) -> Result:
    """From the job itself, which has the runs even if they could not be stored."""
    kept = [] if job.problem else kept_trials(session, skill).results
    earlier = [result.trial for result in kept if result.trial.id != job.trial.id]
    return Result(job.trial, earlier, _version(session.view, skill))


def stop_trial(session: Session) -> None:
    session.shelf.trials.stop()


def add_requests(session: Session, skill: Skill, requests: Sequence[Request]) -> Sequence[Request]:
    added = _checked(requests)
    _store(session, skill).update_requests(lambda kept: _merged(kept, added))
    session.shelf.show_anew()
    return added


def remove_request(session: Session, skill: Skill, request_id: str) -> None:
    _store(session, skill).update_requests(lambda kept: [request for request in kept if request.id != request_id])
    session.shelf.show_anew()


def own_evals(view: View, skill: Skill) -> str | None:
    """The file that skill-creator leaves in a skill's folder."""
    path = os.path.join(os.path.dirname(skill.file), "evals", "evals.json")
    return path if skill.has_file and view.inventory.disk.kind(path) is Kind.FILE else None


def import_requests(session: Session, skill: Skill, file: BinaryIO | None = None) -> Sequence[Request]:
    """With no file, the skill's own."""
    if file:
        return add_requests(session, skill, parse_requests(file.read(FILE_LIMIT + 1)))
    if not (path := own_evals(session.view, skill)):
        raise RefusalError(f"{skill.name} has no evals/evals.json.")
    try:
        return add_requests(session, skill, parse_requests(session.view.inventory.disk.content(path)))
    except UnreadableError as error:
        raise RefusalError(f"{path}: {error}") from error


def judge_run(session: Session, skill: Skill, trial_id: str, number: int, passed: bool) -> None:
    if not _store(session, skill).judge(trial_id, number, passed):
        raise RefusalError("That answer is no longer kept.")
    session.shelf.show_anew()


def word_hints(view: View, skill: Skill, requests: Sequence[Request]) -> Sequence[str]:
    """What word matching makes of each request, at once and at no cost. None for a catalog that is not known."""

    def hint(text: str) -> str:
        ranking = matching.try_request(view, text[: matching.REQUEST_LIMIT])
        if not ranking.seen or ranking.is_weak:
            return "no skill stands out" if ranking.seen else "no skill matches"
        first = ranking.seen[0]
        bare = ", though only its name is sent" if first.state is State.NAME_ONLY else ""
        return f"{'this skill' if first.placement.file == skill.file else first.placement.name} comes first{bare}"

    if not requests or not view.catalog.known:
        return ()
    texts = tuple(request.text for request in requests)
    return view.cached((word_hints, skill.file, texts), lambda: list(map(hint, texts)))


def _store(session: Session, skill: Skill) -> TrialStore:
    return TrialStore(session.shelf.folder, skill.key)


def _content(view: View, skill: Skill) -> bytes:
    with suppress(UnreadableError):
        return view.inventory.disk.content(skill.file) if skill.has_file else b""
    return b""


def _version(view: View, skill: Skill) -> str:
    return digest(_content(view, skill))[:8]


def _checked(requests: Sequence[Request]) -> list[Request]:
    """Each text once."""
    found: dict[str, Request] = {}
    for request in requests:
        text, expect, *criteria = map(_tidy, (request.text, request.expect, *request.criteria))
        if not text:
            raise RefusalError("A request is empty.")
        if (length := max(len(text), len(expect))) > TEXT_LIMIT:
            raise RefusalError(f"A text has {length:,} characters. The limit is {TEXT_LIMIT:,}.")
        if found.get(text, request).should_fire != request.should_fire:
            raise RefusalError(f"“{text[:100]}” is listed twice: it both should and should not choose the skill.")
        found[text] = Request(text, request.should_fire, expect, tuple(criteria))
    return list(found.values())


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").strip().encode("utf-8", "replace").decode()


def _merged(kept: Sequence[Request], more: Sequence[Request]) -> list[Request]:
    """A request that is given again, with nothing on its answer, keeps what it had."""
    merged = {request.text: request for request in kept}
    for new in more:
        old = merged.get(new.text, new)
        merged[new.text] = new._replace(expect=new.expect or old.expect, criteria=new.criteria or old.criteria)
    if len(merged) > REQUESTS_LIMIT:
        raise RefusalError(f"That makes {len(merged):,} requests for one skill. The limit is {REQUESTS_LIMIT}.")
    return list(merged.values())


def _environment(session: Session, driver: type[Driver]) -> Mapping[str, str]:
    """The user's own, which holds their sign-in, but in the home that skillshelf shows."""
    workspace, own = session.shelf.workspace, session.shelf.trials.environment
    if workspace.environment:
        return own
    kept = {name: value for name, value in own.items() if name not in driver.folder_variables}
    return kept | dict.fromkeys(("HOME", "USERPROFILE"), workspace.home)


def _as_started(view: View, environment: Mapping[str, str]) -> View:
    """The catalog that the runs will get. A preview can assume a window, or ignore the environment; a run cannot."""
    inventory = shown = view.inventory
    if shown.workspace.environment != environment:
        workspace = replace(shown.workspace, environment=environment)
        inventory = shown.cached(
            (Trial, view.agent.id), lambda: Inventory(shown.disk, workspace, shown.agents, shown.now), environment
        )
    return View(inventory, Choice(view.agent.id, view.choice.model))
