"""Each skill's requests and trials, in a file of its own."""

from collections.abc import Callable, Sequence
from pathlib import Path

from skillshelf.model.keys import SkillKey
from skillshelf.model.trials import Request, Trial
from skillshelf.store.stored import Stored, StoredFile


class KeptTrials(Stored):
    version: int = 1
    key: SkillKey | None = None
    requests: list[Request] = []
    trials: list[Trial] = []  # oldest first


class TrialStore:
    def __init__(self, folder: Path, key: SkillKey) -> None:
        self._key = key
        self._file = StoredFile(folder / "trials" / f"{key.id}.json", KeptTrials)

    def read(self) -> KeptTrials:
        return self._file.read()

    def update_requests(self, edit: Callable[[Sequence[Request]], list[Request]]) -> None:
        with self._file.editing() as content:
            content.key, content.requests = self._key, edit(content.requests)

    def keep(self, trial: Trial) -> None:
        """Adds the trial, or the runs that it has gained. Those already kept may have been judged since."""
        with self._file.editing() as content:
            trials = {kept.id: kept for kept in content.trials}
            known = trials[trial.id].runs if trial.id in trials else ()
            trials[trial.id] = trial._replace(runs=known + trial.runs[len(known) :])
            content.key, content.trials = self._key, list(trials.values())

    def judge(self, trial_id: str, number: int, passed: bool) -> bool:
        """False if there is no such answer."""
        with self._file.editing() as content:
            for place, trial in enumerate(content.trials):
                if trial.id == trial_id and 0 <= number < len(runs := list(trial.runs)) and not runs[number].error:
                    runs[number] = runs[number]._replace(passed=passed)
                    content.trials[place] = trial._replace(runs=tuple(runs))
                    return True
        return False
