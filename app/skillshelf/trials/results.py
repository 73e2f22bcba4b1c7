"""What the runs of a trial show, and what they do not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import NamedTuple

from skillshelf.model.placement import State
from skillshelf.model.trials import Arm, Request, Run, Trial
from skillshelf.model.wording import count

_CHANCE = 0.05
_SHOWN_AS = {
    State.DESCRIBED: "the model had the description",
    State.SHORTENED: "the model had only the start of the description",
    State.NAME_ONLY: "the model had the name, but not the description",
}


@dataclass(frozen=True)
class Score:
    runs: Sequence[Run]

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
        return Counter(run.error for run in self.runs if run.error).most_common()

    @property
    def phrase(self) -> str:
        return f"fired in {self.fired} of {len(self.counted)}" if self.counted else "no run counted"

    @property
    def instead(self) -> str:
        names = Counter(name for run in self.counted if not run.fired for name in run.chosen or ["no skill"])
        return ", ".join(f"{name} ({count(times, 'run')})" for name, times in names.most_common())

    @property
    def cost(self) -> str:
        if not (runs := self.counted):
            return "no run counted"
        tokens, seconds = sum(run.tokens or 0 for run in runs), sum(run.seconds for run in runs)
        return f"{round(tokens / len(runs)):,} tokens and {seconds / len(runs):.1f} s a run"


def tally(trial: Trial, arm: Arm = "with", requests: Sequence[Request] | None = None) -> Score:
    texts = {request.text for request in (trial.requests if requests is None else requests)}
    return Score([run for run in trial.runs if run.arm == arm and run.request in texts])


def shown_as(trial: Trial) -> str:
    return _SHOWN_AS.get(trial.state, "the skill was not in the model's catalog")


class RequestResult(NamedTuple):
    request: Request
    now: Score
    without: Score
    earlier: Trial | None  # the last one in which the request had a run that counted
    before: Score

    @property
    def as_wanted(self) -> bool:
        return self.now.fired == (len(self.now.counted) if self.request.should_fire else 0)


@dataclass(frozen=True)
class Result:
    trial: Trial
    earlier: Sequence[Trial]  # newest first
    version: str  # of the skill as it is now

    @property
    def is_stale(self) -> bool:
        return self.trial.version != self.version

    @property
    def total(self) -> Score:
        return tally(self.trial)

    @property
    def errors(self) -> Sequence[tuple[str, int]]:
        return Score(self.trial.runs).errors

    @property
    def lines(self) -> Sequence[RequestResult]:
        lines = []
        for request in self.trial.requests:
            past = ((trial, tally(trial, "with", [request])) for trial in self.earlier)
            before = next(((trial, runs) for trial, runs in past if runs.counted), (None, Score([])))
            now, without = tally(self.trial, "with", [request]), tally(self.trial, "without", [request])
            lines.append(RequestResult(request, now, without, *before))
        return lines

    @property
    def fires(self) -> str:
        parts = []
        for should, ending in ((True, "where it should"), (False, "where it should not")):
            runs = tally(self.trial, "with", [r for r in self.trial.requests if r.should_fire is should])
            if runs.counted:
                parts.append(f"{runs.phrase} {'run' if len(runs.counted) == 1 else 'runs'} {ending}")
        return f"It {', and '.join(parts)}." if parts else "No run counted, so nothing is known of whether it fires."

    @property
    def helps(self) -> str:
        """Empty for a trial with one arm."""
        if not self.trial.baseline:
            return ""
        # A request that counted in one arm only would compare requests, and not arms.
        both = [line for line in self.lines if line.now.counted and line.without.counted]
        if not both:
            return "Too few runs to tell whether it helps: no request has an answer both with and without it."
        if not any(line.now.fired for line in both):
            return "The skill was never loaded, so these runs cannot tell whether it helps."
        if all(len({run.answer for run in (*line.now.counted, *line.without.counted)}) == 1 for line in both):
            return "No difference: the answers with and without it are the same."
        if not (judged := [line.request for line in both if line.now.judged and line.without.judged]):
            return "Whether it helps is yours to judge: compare the answers."
        return _comparison(tally(self.trial, "with", judged), tally(self.trial, "without", judged))


def _comparison(one: Score, other: Score) -> str:
    figures = f"{one.passed} of {one.judged} passed with it, and {other.passed} of {other.judged} without"
    lead = one.passed * other.judged - other.passed * one.judged
    if not lead:
        return f"No difference in these runs: {figures}."
    if _by_chance(one, other) > _CHANCE:
        return f"Too few runs to tell: {figures}, which could be chance."
    return f"It {'helps' if lead > 0 else 'does harm'}: {figures}."


def _by_chance(one: Score, other: Score) -> float:
    """Fisher's exact test, two-sided."""
    passes = one.passed + other.passed
    ways = [comb(one.judged, n) * comb(other.judged, passes - n) for n in range(passes + 1)]
    return sum(way for way in ways if way <= ways[one.passed]) / sum(ways)
