"""The command that runs the user's agent."""

import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any, BinaryIO

import click

from skillshelf.actions import trials
from skillshelf.actions.looking import find_skill
from skillshelf.actions.trials import REPEATS_LIMIT, USUAL_REPEATS
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, warn
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.trials import Request
from skillshelf.model.wording import count
from skillshelf.trials.jobs import Job
from skillshelf.trials.results import Result, shown_as

_ENDINGS = [ending for ending in signal.Signals if ending.name in ("SIGTERM", "SIGHUP")]
_MARKS = {True: "passed", False: "failed", None: "not judged"}


@click.command("trial")
@click.argument("name", metavar="SKILL")
@click.option("--request", "texts", multiple=True, metavar="TEXT", help="Repeat it for more. Default: those kept.")
@click.option("--not", "should_not", is_flag=True, help="These requests should not choose the skill.")
@click.option(
    "--runs", type=click.IntRange(1, REPEATS_LIMIT), default=USUAL_REPEATS, help="Runs of each request. Default: 3."
)
@click.option("--baseline", is_flag=True, help="Run each request with and without the skill, and show the answers.")
@click.option("--expect", default="", metavar="TEXT", help="With --baseline, an answer that holds this has passed.")
@click.option("--import", "file", type=click.File("rb"), help="Keep the requests in a skill-creator file.")
@click.option("--show", is_flag=True, help="Print the last result, and run nothing.")
@click.option("--yes", is_flag=True, help="Agree to the runs without being asked.")
@with_session
def trial_command(
    session: Call,
    name: str,
    texts: Sequence[str],
    should_not: bool,
    runs: int,
    baseline: bool,
    expect: str,
    file: BinaryIO | None,
    show: bool,
    yes: bool,
) -> None:
    """Run your agent to see whether a skill fires, and helps.

    The requests go to the agent's provider, so it asks first. Exits with 1 unless every run counted.
    """
    if expect and not baseline:
        raise click.UsageError("--expect judges answers, which only --baseline collects.")
    if should_not and not texts:
        raise click.UsageError("--not marks the requests given with --request.")
    skill = find_skill(session, name)
    requests = [Request(text, not should_not) for text in texts]
    if file:
        requests += (imported := trials.import_requests(session, skill, file))
        if not yes and not texts:
            return _say_imported(session, imported)
    if show:
        if not (results := trials.kept_trials(session, skill).results):
            raise RefusalError(f"No trial of {skill.name} in {session.view.agent.title} is kept.")
        return _report(session, skill, results[0])
    requests = [r._replace(expect=expect or r.expect) for r in requests or trials.kept_trials(session, skill).requests]
    proposal = trials.propose(session, skill, requests, runs, baseline)
    warn("\n".join(proposal.terms))
    if not yes and not sys.stdin.isatty():
        raise RefusalError("Nothing was started, as there is no terminal to ask in. Add --yes to agree.")
    if not yes and not click.confirm("Start?", err=True):
        raise RefusalError("Nothing was started.")
    _follow(job := trials.start_trial(session, proposal, proposal.fingerprint))
    _report(session, skill, result := trials.result_of(session, skill, job))
    if job.problem:
        warn(job.problem)
    if job.problem or result.errors or len(job.trial.runs) < job.trial.planned:
        click.get_current_context().exit(1)
    return None


def _follow(job: Job) -> None:
    """The children are in sessions of their own, so no signal from the terminal reaches them."""
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        for ending in _ENDINGS:
            stack.callback(signal.signal, ending, signal.signal(ending, signal.default_int_handler))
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
        say(f"  {'should' if request.should_fire else 'should not':10}  {request.text}")


def _report(session: Call, skill: Skill, result: Result) -> None:
    trial = result.trial
    if session.as_json:
        say_json({"name": skill.name} | _json(result))
        return
    say(f"{result.fires} {result.helps}".strip())
    say(f"Run with {trial.model}. By the catalog's preview, {shown_as(trial)}.")
    if result.is_stale:
        say("Stale: the skill's text has changed since.")
    if len(trial.runs) < trial.planned:
        say(f"Only {len(trial.runs)} of {count(trial.planned, 'run')} finished.")
    for cause, times in result.errors:
        say(f"{count(times, 'run')} failed and did not count: {cause}")
    for line, hint in zip(result.lines, trials.word_hints(session.view, skill, trial.requests), strict=True):
        say(f"\n“{line.request.text}”{'' if line.request.should_fire else ' (should not fire)'}")
        say(f"  {line.now.phrase}" + (f"; before, {line.before.phrase}" if line.earlier else ""))
        if line.now.instead:
            say(f"  chosen instead: {line.now.instead}")
        say(f"  by word matching alone, {hint}")
        if trial.baseline:
            for criterion in line.request.criteria:
                say(f"  judge by: {criterion}")
            for arm, runs in (("with", line.now), ("without", line.without)):
                say(f"  {arm} the skill: {runs.cost}")
                for run in runs.counted:
                    say(f"    [{_MARKS[run.passed]}] " + run.answer.replace("\n", "\n      "))


def _json(result: Result) -> dict[str, Any]:
    trial = result.trial
    requests = [
        line.request._asdict()
        | {"fired": line.now.fired, "counted": len(line.now.counted)}
        | {"before": line.earlier and {"fired": line.before.fired, "counted": len(line.before.counted)}}
        for line in result.lines
    ]
    return {
        "agent": trial.agent,
        "model": trial.model,
        "state": trial.state,
        "version": trial.version,
        "stale": result.is_stale,
        "fired": result.total.fired,
        "counted": len(result.total.counted),
        "planned": trial.planned,
        "verdict": f"{result.fires} {result.helps}".strip(),
        "requests": requests,
        "runs": [run._asdict() for run in trial.runs],
    }
