"""Prepares a trial's result for trials/result.html."""

from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.model.inventory import Skill
from skillshelf.model.trials import Arm, Request, Run, Trial
from skillshelf.model.wording import ago, count
from skillshelf.trials.results import MIXED, RequestResult, Result, Score, model_of, shown_as, state_label
from skillshelf.web.page import Page


class Answer(NamedTuple):
    """Holds one answer of a baseline, for the user to judge."""

    text: str
    note: str  # its cost, and what sets it apart
    passed: bool
    failed: bool
    judge_url: str


class Column(NamedTuple):
    """Holds the answers to one request in one arm."""

    title: str
    cost: str
    answers: Sequence[Answer]


class Row(NamedTuple):
    """Holds all that is shown of one request."""

    request: Request
    now: Score
    as_wanted: bool
    before: str  # its score in the trial before; empty if it was not run
    before_note: str  # how that trial differed
    columns: Sequence[Column]  # empty unless the trial is a baseline


class ShownResult(NamedTuple):
    """Holds the one trial that is shown whole."""

    id: str
    verdict: str
    setting: str
    shown_as: str
    unfinished: str
    stale_because: str
    errors: Sequence[tuple[str, int]]
    rows: Sequence[Row]
    is_compared: bool  # some request has an earlier score
    latest_url: str  # empty if this is the latest


class OtherTrial(NamedTuple):
    """Holds one line of the list of the other trials."""

    verdict: str
    setting: str
    is_stale: bool
    has_answers: bool
    url: str


def trial_url(page: Page, skill_id: str, ending: str = "") -> str:
    return page.url(f"/skills/{skill_id}/trial{ending}")


def shown_result(page: Page, skill: Skill, result: Result, results: Sequence[Result]) -> ShownResult:
    """Returns one of the results, which are newest first, as it is shown whole."""
    trial = result.trial
    rows = [_row(page, skill, trial, line) for line in result.lines]
    job = page.shelf.trials.running
    is_running = job is not None and job.trial.id == trial.id
    return ShownResult(
        id=trial.id,
        verdict=result.verdict,
        setting=_setting(page, trial),
        shown_as=shown_as(trial),
        unfinished="" if is_running else result.unfinished,
        stale_because=result.stale_because,
        errors=result.errors,
        rows=rows,
        is_compared=any(row.before for row in rows),
        latest_url="" if result is results[0] else _result_url(page, skill, trial_id=None),
    )


def other_trials(page: Page, skill: Skill, shown: Result | None, results: Sequence[Result]) -> list[OtherTrial]:
    """Returns a line for each result but the shown one, with a link that shows it whole."""
    return [
        OtherTrial(
            verdict=result.verdict,
            setting=_setting(page, result.trial),
            is_stale=result.is_stale,
            has_answers=result.trial.baseline,
            url=_result_url(page, skill, result.trial.id),
        )
        for result in results
        if result is not shown
    ]


def _result_url(page: Page, skill: Skill, trial_id: str | None) -> str:
    return page.url(f"/skills/{skill.id}", trial=trial_id) + "#trial-result"


def _setting(page: Page, trial: Trial) -> str:
    """Returns a phrase on where, when and on what a trial ran."""
    when = ago(trial.time, page.view.inventory.now)
    return f"{model_of(trial)} in {_place(page, trial)}, {when}, on version {trial.version} of the skill"


def _place(page: Page, trial: Trial) -> str:
    project = page.shorten(trial.project)
    return project if trial.in_project else f"an empty folder, as {project} was not trusted"


def _row(page: Page, skill: Skill, trial: Trial, line: RequestResult) -> Row:
    columns = []
    if trial.baseline:
        columns = [
            Column("With the skill", line.now.cost, _answers(page, skill, trial, line.request, "with")),
            Column("Without it", line.without.cost, _answers(page, skill, trial, line.request, "without")),
        ]
    return Row(
        request=line.request,
        now=line.now,
        as_wanted=line.as_wanted,
        before=line.before.phrase if line.earlier else "",
        before_note=_differences(page, line.earlier, trial) if line.earlier else "",
        columns=columns,
    )


def _differences(page: Page, earlier: Trial, trial: Trial) -> str:
    """Returns the state that the skill had in the earlier trial, and what else was different then."""
    parts = [state_label(earlier)]
    if earlier.version != trial.version:
        parts.append("earlier text")
    if model_of(earlier) != model_of(trial):
        parts.append(model_of(earlier))
    if _place(page, earlier) != _place(page, trial):
        parts.append(f"in {_place(page, earlier)}")
    return ", ".join(parts)


def _answers(page: Page, skill: Skill, trial: Trial, request: Request, arm: Arm) -> list[Answer]:
    """Returns the answers that count, to one request in one arm."""
    states_differ = state_label(trial) == MIXED
    answers = []
    for number, run in enumerate(trial.runs):
        if run.request != request.text or run.arm != arm or run.error:
            continue
        answer = Answer(
            text=run.answer or "(an empty answer)",
            note=_answer_note(run, states_differ),
            passed=run.passed is True,
            failed=run.passed is False,
            judge_url=trial_url(page, skill.id, f"/{trial.id}/runs/{number}"),
        )
        answers.append(answer)
    return answers


def _answer_note(run: Run, states_differ: bool) -> str:
    parts = [count(run.tokens or 0, "token"), f"{run.seconds:.1f} s"]
    if states_differ and run.state:
        parts.append(run.state)
    if run.arm == "with" and not run.fired:
        parts.append("skill not loaded")
    return ", ".join(parts)
