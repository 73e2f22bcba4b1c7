"""Asks the user's own agent whether a skill fires, and whether it helps."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from skillshelf.actions.session import Session
from skillshelf.actions.trial_notes import router_texts
from skillshelf.actions.trial_requests import add_requests, checked, store_of
from skillshelf.analysis.routing import router_is_active
from skillshelf.analysis.view import View
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import short_id
from skillshelf.model.placement import ACTIVE, Placement
from skillshelf.model.plan import digest
from skillshelf.model.tokens import estimated_tokens
from skillshelf.model.trials import TURN_LIMIT, Driver, Request, Trial
from skillshelf.model.wording import count
from skillshelf.store.trials import empty_folder, make_empty_folder
from skillshelf.trials import processes
from skillshelf.trials.jobs import Job
from skillshelf.trials.lines import line_digest, line_of, placement_of, view_of_runs
from skillshelf.trials.programs import command_for, find_program
from skillshelf.trials.results import FEWEST_FOR_A_VERDICT, Result
from skillshelf.trials.runs import Runner

USUAL_REPEATS = 3
BASELINE_REPEATS = 5  # enough for a verdict, even if one run goes the other way or does not count
REPEATS_LIMIT = 20
RUNS_LIMIT = 200
_USUAL_TURNS = 2  # one to choose a skill, and one to answer


class Proposal(NamedTuple):
    """A proposal is a trial that waits for consent. Making one starts nothing."""

    skill: Skill
    trial: Trial
    client: processes.Client
    driver: Driver
    terms: Sequence[str]
    to_keep: Sequence[Request]  # they join the skill's list when the trial starts

    @property
    def fingerprint(self) -> str:
        return short_id(repr((self.terms, self.trial.requests, self.client.command)))


class Kept(NamedTuple):
    """Holds what is stored for one skill."""

    requests: Sequence[Request]
    results: Sequence[Result]  # of the chosen agent, newest first


class _Start(NamedTuple):
    """Says what a trial of one skill would start, and where."""

    driver_type: type[Driver]
    command: Sequence[str]
    in_project: bool  # False if the project is not trusted
    view: View  # from the folder in which the runs start
    placement: Placement


def kept_trials(session: Session, skill: Skill) -> Kept:
    kept = store_of(session, skill).read()
    trials = [trial for trial in reversed(kept.trials) if trial.agent == session.view.agent.id]
    what_changed = partial(_what_changed, session, skill)
    results = [Result(trial, trials[index + 1 :], what_changed) for index, trial in enumerate(trials)]
    return Kept(kept.requests, results)


def obstacle(session: Session, skill: Skill) -> str:
    """Returns why no trial of the skill can run, or nothing if one can."""
    try:
        _find_start(session, skill)
    except RefusalError as refusal:
        return str(refusal)
    return ""


def propose(
    session: Session,
    skill: Skill,
    requests: Sequence[Request] = (),
    repeats: int | None = None,
    baseline: bool = False,
) -> Proposal:
    """Returns a trial with its terms. With no requests, it takes those kept for the skill.

    With `baseline`, each request is also run without the skill, to tell whether the skill helps.
    """
    start = _find_start(session, skill)
    given = checked(requests)
    requests = given or store_of(session, skill).read().requests
    if not requests:
        raise RefusalError(f"No request is kept for {skill.name}. Give one that should choose it.")
    if repeats is None:
        repeats = _default_repeats(len(requests), baseline)
    if not 1 <= repeats <= REPEATS_LIMIT:
        raise RefusalError(f"A request can be run 1 to {REPEATS_LIMIT} times.")

    trial = _new_trial(session, skill, start, requests, repeats, baseline)
    if trial.planned > RUNS_LIMIT:
        raise RefusalError(f"That makes {trial.planned:,} runs. The limit for one trial is {RUNS_LIMIT}.")
    driver = start.driver_type(
        setup=start.view.setup,
        skill=start.placement,
        skill_text=_content(session.view, skill).decode("utf-8", "replace"),
        state=trial.state,
        model=trial.model,
        model_is_chosen=bool(session.view.choice.model),
        baseline=baseline,
        router_texts=router_texts(Session(session.shelf, start.view), trial, start.placement),
    )
    folder = trial.project if trial.in_project else str(empty_folder(session.shelf.folder))
    client = processes.Client(start.command, folder, _environment(session))
    terms = _terms(session.view, start.view, trial, driver)
    return Proposal(skill=skill, trial=trial, client=client, driver=driver, terms=terms, to_keep=given)


def propose_again(session: Session, skill: Skill, trial_id: str) -> Proposal:
    """Returns a trial of the same requests as often, on the skill and the catalog as they are at present."""
    for trial in store_of(session, skill).read().trials:
        if trial.id == trial_id:
            proposal = propose(session, skill, trial.requests, trial.repeats, trial.baseline)
            return proposal._replace(to_keep=())
    raise RefusalError("That trial is no longer kept.")


def start_trial(session: Session, proposal: Proposal, shown: str) -> Job:
    """Starts the trial in the background. `shown` is the fingerprint of the proposal that the user agreed to."""
    if shown != proposal.fingerprint:
        raise RefusalError("The trial has changed since you saw its terms, so nothing was started. Look again.")
    shelf = session.shelf
    store = store_of(session, proposal.skill)

    def keep(trial: Trial) -> None:
        store.keep(trial)
        shelf.show_anew()

    def prepared() -> Job:
        if not proposal.trial.in_project:
            make_empty_folder(shelf.folder)
        proposal.driver.prepare(proposal.client.ask)
        add_requests(session, proposal.skill, proposal.to_keep)
        runner = Runner(proposal.client, proposal.driver, partial(_current_view, session, proposal.trial))
        return Job(proposal.skill.key, proposal.trial, runner, keep)

    job = shelf.trials.start(prepared, then=shelf.show_anew)
    shelf.show_anew()
    return job


def result_of(session: Session, skill: Skill, job: Job) -> Result:
    """Returns the result from the job itself, which has the runs even if they could not be stored."""
    session.renew()  # the runs may have counted as uses, and so changed the catalog
    kept = [] if job.problem else kept_trials(session, skill).results
    earlier = [result.trial for result in kept if result.trial.id != job.trial.id]
    return Result(job.trial, earlier, partial(_what_changed, session, skill))


def stop_trial(session: Session) -> None:
    session.shelf.trials.stop()


def judge_run(session: Session, skill: Skill, trial_id: str, number: int, passed: bool) -> None:
    if not store_of(session, skill).judge(trial_id, number, passed):
        raise RefusalError("That answer is no longer kept.")
    session.shelf.show_anew()


def _find_start(session: Session, skill: Skill) -> _Start:
    """Returns what a trial of the skill would start, and where. Refuses if none can run."""
    agent = session.view.agent
    driver_type, command = _find_client(session)
    placement = skill.placement(agent.id)
    if not placement or placement.state not in ACTIVE:
        reason = placement.reason if placement else ""
        raise RefusalError(f"{agent.title} does not load this skill, so it cannot fire. {reason}".strip())

    # A client in a project obeys its settings, instructions and skills, and runs git under its configuration. No flag
    # stops all of that, so the runs stay out of a project that the user has not trusted. The home is the user's own.
    project_view = _as_started(session)
    workspace = project_view.inventory.workspace
    in_project = workspace.project == workspace.home or driver_type.trusts_project(project_view.setup)
    view = view_of_runs(project_view, in_project)
    if not in_project:
        placement = placement_of(view, skill.file)
    if not placement or placement.state not in ACTIVE:
        raise RefusalError(
            f"This skill loads only in {workspace.shorten(workspace.project)}, which you have not trusted in "
            f"{agent.title}. To run a trial, start {agent.title} there and trust the project."
        )
    return _Start(driver_type=driver_type, command=command, in_project=in_project, view=view, placement=placement)


def _find_client(session: Session) -> tuple[type[Driver], Sequence[str]]:
    """Returns the chosen agent's driver and the command that starts its client. Refuses if it lacks either."""
    agent = session.view.agent
    if session.shelf.is_demo:
        raise RefusalError("The demo starts no agent. To run a trial, start skillshelf without --demo.")
    if not agent.driver:
        able = " and ".join(other.title for other in session.view.inventory.agents.values() if other.driver)
        raise RefusalError(f"skillshelf cannot run {agent.title}. Trials work with {able}.")
    environment = session.shelf.trials.environment
    install_folders = agent.driver.install_folders(session.shelf.workspace) if environment else ()
    program = find_program(agent.driver.program, environment, install_folders)
    if not program:
        raise RefusalError(
            f"A trial runs {agent.title}, but “{agent.driver.program}” is not on skillshelf's PATH. "
            "Start skillshelf where the agent is installed. Trials do not work inside Docker."
        )
    return agent.driver, command_for(program, environment)


def _default_repeats(requests: int, baseline: bool) -> int:
    """Returns how often to run each request. A baseline too long for its usual number has runs enough with fewer."""
    if baseline and requests * BASELINE_REPEATS * 2 <= RUNS_LIMIT:
        return BASELINE_REPEATS
    return USUAL_REPEATS


def _new_trial(
    session: Session, skill: Skill, start: _Start, requests: Sequence[Request], repeats: int, baseline: bool
) -> Trial:
    """Returns a trial with no runs yet, which records what its result will rest on."""
    project = session.view.inventory.workspace.project
    model = start.view.window.model
    project_view = _as_started(session, model=model)
    return Trial(
        id=secrets.token_hex(6),
        time=time.time(),
        agent=session.view.agent.id,
        model=model,
        project=project,
        version=_version(session.view, skill),
        state=line_of(start.view, skill.file).state,
        requests=tuple(requests),
        repeats=repeats,
        baseline=baseline,
        line_digest=line_digest(project_view, start.in_project, skill.file),
        in_project=start.in_project,
        router=router_is_active(start.view),
    )


def _terms(shown: View, view: View, trial: Trial, driver: Driver) -> list[str]:
    """Returns the sentences that the user agrees to. `shown` is the user's view, and `view` that of the runs."""
    agent = view.agent.title
    project = view.inventory.workspace.shorten(trial.project)
    model = "your provider's default model" if driver.leaves_model_to_client else trial.model
    folder = project if trial.in_project else "an empty folder"
    tokens = round(_estimated_tokens(view, trial, driver), -3)
    terms = [
        f"This starts {agent} with {model} for {count(trial.planned, 'run')} in {folder}, at an estimated "
        f"{tokens:,} tokens on your account, for {_USUAL_TURNS} turns a run. "
        f"A run is ended after {TURN_LIMIT} turns or {processes.RUN_SECONDS / 60:g} minutes."
    ]
    if not trial.in_project:
        terms.append(
            f"You have not trusted {project} in {agent}, so its settings, instructions and skills play no part."
        )
    terms.append(f"The requests, your catalog and any file that the model reads go to {agent}'s provider.")
    if trial.router:
        terms.append(_router_term(trial, driver))
    terms += driver.terms()
    if shown.window.tokens != view.window.tokens and not driver.leaves_model_to_client:
        terms.append(f"The runs use the model's own window of {view.window.label}, and not the one chosen here.")
    if trial.baseline and len(trial.requests) * trial.repeats < FEWEST_FOR_A_VERDICT:
        terms.append(f"These runs are too few to tell whether it helps, which takes {FEWEST_FOR_A_VERDICT} each way.")
    return terms


def _router_term(trial: Trial, driver: Driver) -> str:
    if not driver.router_texts:
        return "The router is on, but would add nothing to these requests."
    term = (
        "The router is on. No hook runs in a trial, so the runs are handed the text that it would add, "
        f"which makes {_router_tokens(trial, driver):,} of the estimated tokens."
    )
    if trial.baseline:
        return f"{term} The runs without the skill are not offered it."
    return term


def _router_tokens(trial: Trial, driver: Driver) -> int:
    """Returns what the router's text costs in all the runs. It is sent again with each turn."""
    one_round = sum(estimated_tokens(len(given.text.encode())) for given in driver.router_texts.values())
    return one_round * trial.repeats * _USUAL_TURNS


def _estimated_tokens(view: View, trial: Trial, driver: Driver) -> int:
    """Returns what the trial costs if each run takes the usual number of turns."""
    prompts = [driver.prompt(request.text) for request in trial.requests]
    mean_prompt = sum(estimated_tokens(len(prompt.encode())) for prompt in prompts) // len(prompts)
    one_turn = driver.prompt_tokens + view.catalog.estimated_tokens + mean_prompt
    tokens = trial.planned * _USUAL_TURNS * one_turn + _router_tokens(trial, driver)
    if trial.baseline:
        runs_with_skill = trial.planned // 2
        tokens += runs_with_skill * estimated_tokens(len(driver.skill_text.encode()))
    return tokens


def _what_changed(session: Session, skill: Skill, trial: Trial) -> str:
    """Returns a clause on why the trial's result is stale, or nothing if it is not."""
    if trial.version != _version(session.view, skill):
        return "the skill's text has changed"
    view = _as_started(session, trial.project, trial.model)
    if router_is_active(view_of_runs(view, trial.in_project)) != trial.router:
        return "the router has been turned off or stopped" if trial.router else "the router has been turned on"
    if trial.line_digest is None:
        has_same_line = line_of(view, skill.file).state is trial.state
    else:
        has_same_line = line_digest(view, trial.in_project, skill.file) == trial.line_digest
    return "" if has_same_line else "the skill's line in the catalog has changed"


def _current_view(session: Session, trial: Trial) -> View:
    """Returns the view that a run would get if it started at this moment, with its catalog already worked out."""
    shelf = session.shelf
    shelf.reconcile()
    renewed = Session(shelf, shelf.renewed(session.view))
    view = view_of_runs(_as_started(renewed, model=trial.model), trial.in_project)
    view.catalog_at(view.window)  # before the run can change the usage counts
    return view


def _content(view: View, skill: Skill) -> bytes:
    """Returns the bytes of the skill's file, or none if it has no file that can be read."""
    if not skill.has_file:
        return b""
    try:
        return view.inventory.disk.content(skill.file)
    except UnreadableError:
        return b""


def _version(view: View, skill: Skill) -> str:
    return digest(_content(view, skill))[:8]


def _environment(session: Session) -> Mapping[str, str]:
    """Returns the user's own environment, which holds their sign-in, but in the home that skillshelf shows."""
    workspace = session.shelf.workspace
    own = session.shelf.trials.environment
    driver_type = session.view.agent.driver
    if workspace.environment or not own or not driver_type:
        return own
    kept = {name: value for name, value in own.items() if name not in driver_type.folder_variables}
    return kept | {"HOME": workspace.home, "USERPROFILE": workspace.home}


def _as_started(session: Session, project: str | None = None, model: str | None = None) -> View:
    """Returns the view that a client gets in a project. A preview can assume a window, or ignore the environment.

    The project and the model default to those of the session.
    """
    view = session.view
    shown = view.inventory
    environment = _environment(session)
    inventory = shown
    if shown.workspace.environment != environment:
        workspace = replace(shown.workspace, environment=environment)
        inventory = shown.cached(
            (Trial, view.agent.id),
            lambda: Inventory(shown.disk, workspace, shown.agents, shown.now),
            basis=environment,
        )
    choice = Choice(view.agent.id, model or view.choice.model)
    return View(inventory.at(project or shown.workspace.project), choice)
