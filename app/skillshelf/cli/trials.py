"""Holds the command that runs the user's agent."""

import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import date
from typing import Any, BinaryIO

import click

from skillshelf.actions import trial_requests, trials
from skillshelf.actions.looking import find_skill
from skillshelf.actions.trials import BASELINE_REPEATS, REPEATS_LIMIT, USUAL_REPEATS
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, warn
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.trials import Request
from skillshelf.model.wording import count, day_label
from skillshelf.trials.jobs import Job
from skillshelf.trials.results import RequestResult, Result, model_of, shown_as, state_label

_ENDINGS = [ending for ending in signal.Signals if ending.name in ("SIGTERM", "SIGHUP")]
_MARKS = {True: "passed", False: "failed", None: "not judged"}


@click.command("trial")
@click.argument("name", metavar="SKILL")
@click.option("--request", "texts", multiple=True, metavar="TEXT", help="Repeat it for more. Default: those kept.")
@click.option("--not", "should_not", is_flag=True, help="These requests should not choose the skill.")
@click.option(
    "--runs",
    type=click.IntRange(1, REPEATS_LIMIT),
    help=f"Runs of each request. Default: {USUAL_REPEATS}, or {BASELINE_REPEATS} with --baseline.",
)
@click.option("--baseline", is_flag=True, help="Run each request with and without the skill, and show the answers.")
@click.option("--expect", default="", metavar="TEXT", help="With --baseline, an answer that holds this has passed.")
@click.option("--import", "file", type=click.File("rb"), help="Keep the requests in a skill-creator file.")
@click.option("--show", is_flag=True, help="Print the last result, or with --baseline the last baseline. Run nothing.")
@click.option("--id", "trial_id", metavar="ID", help="With --show, print this earlier trial.")
@click.option("--yes", is_flag=True, help="Agree to the runs without being asked.")
@with_session
def trial_command(
    session: Call,
    name: str,
    texts: Sequence[str],
    should_not: bool,
    runs: int | None,
    baseline: bool,
    expect: str,
    file: BinaryIO | None,
    show: bool,
    trial_id: str | None,
    yes: bool,
) -> None:
    """Run your agent to see whether a skill fires, and helps.

    The requests go to the agent's provider, so it asks first. Exits with 1 unless every run counted.
    """
    if expect and not baseline:
        raise click.UsageError("--expect judges answers, which only --baseline collects.")
    if should_not and not texts:
        raise click.UsageError("--not marks the requests given with --request.")
    if trial_id and not show:
        raise click.UsageError("--id picks the trial that --show prints.")
    skill = find_skill(session, name)

    requests = [Request(text, should_fire=not should_not) for text in texts]
    if file:
        imported = trial_requests.import_requests(session, skill, file)
        only_imports = not yes and not texts
        if only_imports:
            _say_imported(session, imported)
            return
        requests += imported
    if show:
        _show_kept(session, skill, trial_id, baseline)
        return

    requests = _requests_to_run(session, skill, requests, expect)
    proposal = trials.propose(session, skill, requests, runs, baseline)
    warn("\n".join(proposal.terms))
    if not yes:
        _ask_for_consent()
    _run(session, proposal)


def _requests_to_run(session: Call, skill: Skill, given: Sequence[Request], expect: str) -> list[Request]:
    """Returns the given requests, or else the kept ones. `expect` replaces what each one expects of an answer."""
    requests = given or trials.kept_trials(session, skill).requests
    if not expect:
        return list(requests)
    return [request._replace(expect=expect) for request in requests]


def _ask_for_consent() -> None:
    if not sys.stdin.isatty():
        raise RefusalError("Nothing was started, as there is no terminal to ask in. Add --yes to agree.")
    if not click.confirm("Start?", err=True):
        raise RefusalError("Nothing was started.")


def _run(session: Call, proposal: trials.Proposal) -> None:
    """Runs the trial and prints its result. Exits with 1 unless every run counted and was kept."""
    job = trials.start_trial(session, proposal, proposal.fingerprint)
    _follow(job)
    result = trials.result_of(session, proposal.skill, job)
    _report(session, proposal.skill, result)
    if job.problem:
        warn(job.problem)
    if job.problem or result.errors or result.unfinished:
        click.get_current_context().exit(1)


def _follow(job: Job) -> None:
    """Shows the job's progress until it ends. A signal stops it, and leaves the finished runs to be printed."""
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        for ending in _ENDINGS:
            usual_handler = signal.signal(ending, signal.default_int_handler)
            stack.callback(signal.signal, ending, usual_handler)
        stack.callback(job.stop)
        with click.progressbar(length=job.trial.planned, label="Running", show_pos=True, file=sys.stderr) as bar:
            while not job.wait(0.2):
                bar.update(len(job.trial.runs) - bar.pos)
            bar.update(len(job.trial.runs) - bar.pos)


def _say_imported(session: Call, requests: Sequence[Request]) -> None:
    if session.as_json:
        say_json({"requests": [request._asdict() for request in requests]})
        return
    say(f"Kept {count(len(requests), 'request')}. Without --import, this command runs them.")
    for request in requests:
        wanted = "should" if request.should_fire else "should not"
        say(f"  {wanted:10}  {request.text}")


def _show_kept(session: Call, skill: Skill, trial_id: str | None, baseline: bool) -> None:
    """Prints the newest kept trial that fits the options, and lists those before it."""
    results = trials.kept_trials(session, skill).results
    wanted = "trial"
    if baseline:
        results = [result for result in results if result.trial.baseline]
        wanted = "baseline"
    if trial_id:
        results = [result for result in results if result.trial.id == trial_id]
        wanted += f" {trial_id}"
    if not results:
        raise RefusalError(f"No {wanted} of {skill.name} in {session.view.agent.title} is kept.")

    result = results[0]
    _report(session, skill, result)
    if result.earlier and not session.as_json:
        say("\nEarlier trials, which --show --id ID prints:")
        for trial in result.earlier:
            kind = "baseline, with answers" if trial.baseline else "whether it fires"
            say(f"  {trial.id}  {day_label(date.fromtimestamp(trial.time))}  {kind}")


def _report(session: Call, skill: Skill, result: Result) -> None:
    if session.as_json:
        say_json({"name": skill.name} | _result_json(result))
        return
    trial = result.trial
    where = "" if trial.in_project else " in an empty folder, as the project was not trusted"
    say(result.verdict)
    say(f"Run with {model_of(trial)}{where}. By the catalog's preview, {shown_as(trial)}.")
    if result.is_stale:
        say(f"Stale: {result.stale_because} since.")
    if result.unfinished:
        say(result.unfinished)
    for cause, times in result.errors:
        say(f"{count(times, 'run')} failed and did not count: {cause}")
    hints = trial_requests.word_hints(session, skill, trial.requests)
    for line, hint in zip(result.lines, hints, strict=True):
        _say_request(line, hint)
        if trial.baseline:
            _say_answers(line)


def _say_request(line: RequestResult, hint: str) -> None:
    mark = "" if line.request.should_fire else " (should not fire)"
    say(f"\n“{line.request.text}”{mark}")
    before = f"; before, {line.before.phrase}" if line.earlier else ""
    say(f"  {line.now.phrase}{before}")
    if line.now.instead:
        say(f"  chosen instead: {line.now.instead}")
    say(f"  by word matching alone, {hint}")


def _say_answers(line: RequestResult) -> None:
    for criterion in line.request.criteria:
        say(f"  judge by: {criterion}")
    for arm, score in (("with", line.now), ("without", line.without)):
        say(f"  {arm} the skill: {score.cost}")
        for run in score.counted:
            indented = run.answer.replace("\n", "\n      ")
            say(f"    [{_MARKS[run.passed]}] {indented}")


def _result_json(result: Result) -> dict[str, Any]:
    trial = result.trial
    return {
        "id": trial.id,
        "agent": trial.agent,
        "model": model_of(trial),
        "state": state_label(trial),
        "in_project": trial.in_project,
        "router": trial.router,
        "version": trial.version,
        "stale": result.is_stale,
        "fired": result.total.fired,
        "counted": len(result.total.counted),
        "planned": trial.planned,
        "verdict": result.verdict,
        "requests": [_request_json(line) for line in result.lines],
        "runs": [run._asdict() for run in trial.runs],
        "earlier": [{"id": old.id, "time": old.time, "baseline": old.baseline} for old in result.earlier],
    }


def _request_json(line: RequestResult) -> dict[str, Any]:
    before = None
    if line.earlier:
        before = {"fired": line.before.fired, "counted": len(line.before.counted)}
    return line.request._asdict() | {"fired": line.now.fired, "counted": len(line.now.counted), "before": before}
