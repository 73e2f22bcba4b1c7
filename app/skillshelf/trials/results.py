"""Says what the runs of a trial show, and what they do not."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import NamedTuple

from skillshelf.model.placement import State
from skillshelf.model.trials import Arm, Request, Run, Trial
from skillshelf.model.wording import count

FEWEST_FOR_A_VERDICT = 4  # runs in each arm; with fewer, even the widest difference could be chance
_CHANCE = 0.05
MIXED = "mixed"
_NOT_LISTED = "the skill was not in the model's catalog"
_SHOWN_AS = {
    State.DESCRIBED: "the model had the description",
    State.SHORTENED: "the model had only the start of the description",
    State.NAME_ONLY: "the model had the name, but not the description",
}


@dataclass(frozen=True)
class Score:
    """A score sums up some runs. Those with an error count for nothing."""

    runs: Sequence[Run]
    circumstance: str = ""  # what sets these runs apart from those that they are compared with

    @property
    def counted(self) -> Sequence[Run]:
        return [run for run in self.runs if not run.error]

    @property
    def fired(self) -> int:
        return sum(run.fired for run in self.counted)

    @property
    def judged(self) -> int:
        return sum(run.passed is not None for run in self.counted)

    @property
    def passed(self) -> int:
        return sum(bool(run.passed) for run in self.counted)

    @property
    def errors(self) -> Sequence[tuple[str, int]]:
        """Returns each error with the number of runs that had it, the commonest first."""
        return Counter(run.error for run in self.runs if run.error).most_common()

    @property
    def phrase(self) -> str:
        if not self.counted:
            return "no run counted"
        return f"fired in {self.fired} of {len(self.counted)} {self.circumstance}".strip()

    @property
    def instead(self) -> str:
        """Returns a list of what was chosen in the runs where the skill was not."""
        names: Counter[str] = Counter()
        for run in self.counted:
            if not run.fired:
                names.update(run.chosen or ["no skill"])
        return ", ".join(f"{name} ({count(times, 'run')})" for name, times in names.most_common())

    @property
    def cost(self) -> str:
        """Returns a phrase with the mean tokens and time of a run."""
        runs = self.counted
        if not runs:
            return "no run counted"
        tokens = sum(run.tokens or 0 for run in runs) / len(runs)
        seconds = sum(run.seconds for run in runs) / len(runs)
        return f"{round(tokens):,} tokens and {seconds:.1f} s a run"


def tally(trial: Trial, arm: Arm = "with", requests: Sequence[Request] | None = None) -> Score:
    """Returns the score of one arm, for the given requests or else for all."""
    if requests is None:
        requests = trial.requests
    texts = {request.text for request in requests}
    return Score([run for run in trial.runs if run.arm == arm and run.request in texts])


def _scores_by_state(trial: Trial) -> dict[State, Score]:
    """Returns the counted runs with the skill, grouped by how their catalog listed it."""
    groups: dict[State, list[Run]] = {}
    for run in tally(trial).counted:
        groups.setdefault(run.state or trial.state, []).append(run)
    if not groups:
        return {trial.state: Score([])}
    return {state: Score(runs) for state, runs in groups.items()}


def state_label(trial: Trial) -> str:
    """Returns the state that the skill had in every counted run, or "mixed"."""
    first, *others = _scores_by_state(trial)
    return MIXED if others else first.value


def shown_as(trial: Trial) -> str:
    """Returns a clause on what the model had of the skill, from the catalog and from the router."""
    if trial.router:
        return f"{_in_catalog(trial)}; {_from_router(tally(trial).counted)}"
    return _in_catalog(trial)


def _from_router(runs: Sequence[Run]) -> str:
    if not runs:
        return "the router was on"
    described = sum(run.router_described for run in runs)
    if described:
        return f"the router's text described the skill in {described} of {count(len(runs), 'run')}"
    if any(run.router_text for run in runs):
        return "the router's text was given, but named only other skills"
    return "the router was on, and added nothing"


def _in_catalog(trial: Trial) -> str:
    """Returns a clause on how the catalog listed the skill. Where the runs differ, each kind gets its own figures."""
    scores = _scores_by_state(trial)
    clauses = []
    for state, score in scores.items():
        clause = _SHOWN_AS.get(state, _NOT_LISTED)
        if len(scores) > 1:
            clause += f" in {count(len(score.counted), 'run')} ({score.phrase})"
        clauses.append(clause)
    return "; ".join(clauses)


def model_of(trial: Trial) -> str:
    """Returns the model that the runs used, which is the client's choice where it was given none."""
    return next((run.model for run in trial.runs if run.model), trial.model)


class RequestResult(NamedTuple):
    """Holds one request's scores in a trial, beside those from the trial before it."""

    request: Request
    now: Score
    without: Score
    earlier: Trial | None  # the last one in which the request had a run that counted
    before: Score

    @property
    def as_wanted(self) -> bool:
        wanted = len(self.now.counted) if self.request.should_fire else 0
        return self.now.fired == wanted

    @property
    def has_one_answer(self) -> bool:
        """Tells whether every run of both arms gave the same answer."""
        answers = {run.answer for run in (*self.now.counted, *self.without.counted)}
        return len(answers) == 1


@dataclass(frozen=True)
class Result:
    """A result is a trial as it is reported."""

    trial: Trial
    earlier: Sequence[Trial]  # newest first
    what_changed: Callable[[Trial], str]  # called late, as it may have to work out another catalog

    @cached_property
    def stale_because(self) -> str:
        """Returns a clause on what has changed since the trial, or nothing if the result still holds."""
        return self.what_changed(self.trial)

    @property
    def is_stale(self) -> bool:
        return bool(self.stale_because)

    @property
    def total(self) -> Score:
        return tally(self.trial)

    @property
    def errors(self) -> Sequence[tuple[str, int]]:
        return Score(self.trial.runs).errors

    @property
    def unfinished(self) -> str:
        """Returns how many runs finished and why, or nothing if all did."""
        trial = self.trial
        if len(trial.runs) == trial.planned:
            return ""
        return f"Only {len(trial.runs)} of {count(trial.planned, 'run')} finished. {trial.stopped_because}".strip()

    @property
    def lines(self) -> Sequence[RequestResult]:
        return [self._line(request) for request in self.trial.requests]

    def _line(self, request: Request) -> RequestResult:
        now = tally(self.trial, "with", [request])
        without = tally(self.trial, "without", [request])
        for earlier in self.earlier:
            before = tally(earlier, "with", [request])
            if not before.counted:
                continue
            if earlier.router != self.trial.router:
                now = _with_router_state(now, self.trial)
                before = _with_router_state(before, earlier)
            return RequestResult(request, now, without, earlier=earlier, before=before)
        return RequestResult(request, now, without, earlier=None, before=Score([]))

    @property
    def verdict(self) -> str:
        return f"{self.fires} {self.helps}".strip()

    @property
    def fires(self) -> str:
        """Returns a sentence on how often the skill fired."""
        clauses = []
        for should_fire, ending in ((True, "where it should"), (False, "where it should not")):
            requests = [request for request in self.trial.requests if request.should_fire is should_fire]
            score = tally(self.trial, "with", requests)
            if score.counted:
                noun = "run" if len(score.counted) == 1 else "runs"
                clauses.append(f"{score.phrase} {noun} {ending}")
        if not clauses:
            return "No run counted, so nothing is known of whether it fires."
        return f"It {', and '.join(clauses)}."

    @property
    def helps(self) -> str:
        """Returns a sentence on whether the skill helps, or nothing for a trial with one arm."""
        if not self.trial.baseline:
            return ""
        # A request that counted in one arm only would compare requests, and not arms.
        in_both = [line for line in self.lines if line.now.counted and line.without.counted]
        if not in_both:
            return "Too few runs to tell whether it helps: no request has an answer both with and without it."
        if not any(line.now.fired for line in in_both):
            return "The skill was never loaded, so these runs cannot tell whether it helps."
        if all(line.has_one_answer for line in in_both):
            return "No difference: the answers with and without it are the same."
        judged = [line.request for line in in_both if line.now.judged and line.without.judged]
        if not judged:
            return "Whether it helps is yours to judge: compare the answers."
        return _comparison(tally(self.trial, "with", judged), tally(self.trial, "without", judged))


def _with_router_state(score: Score, trial: Trial) -> Score:
    """Returns the score of one request, marked with whether its runs had the router's text."""
    if not trial.router:
        return Score(score.runs, "without the router")
    if any(run.router_text for run in score.runs):
        return Score(score.runs, "with the router's text")
    return Score(score.runs, "with the router on but silent")


def _comparison(with_it: Score, without: Score) -> str:
    """Returns a sentence that compares the two arms' rates of passing."""
    figures = f"{with_it.passed} of {with_it.judged} passed with it, and {without.passed} of {without.judged} without"
    lead = with_it.passed * without.judged - without.passed * with_it.judged
    if lead == 0:
        return f"No difference in these runs: {figures}."
    if _by_chance(with_it, without) > _CHANCE:
        return f"Too few runs to tell: {figures}, which could be chance."
    if lead > 0:
        return f"It helps: {figures}."
    return f"It does harm: {figures}."


def _by_chance(one: Score, other: Score) -> float:
    """Returns how likely so wide a difference is by chance, by Fisher's exact test, two-sided."""
    passes = one.passed + other.passed
    # For each number of passes that the first arm could have had, the ways to share the passes out so.
    ways = [comb(one.judged, share) * comb(other.judged, passes - share) for share in range(passes + 1)]
    as_unlikely = [number for number in ways if number <= ways[one.passed]]
    return sum(as_unlikely) / sum(ways)
