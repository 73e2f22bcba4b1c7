"""Keeps each skill's requests and trials in a file of its own."""

from collections.abc import Callable, Sequence
from pathlib import Path

from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import SkillKey
from skillshelf.model.trials import Request, Trial
from skillshelf.store.stored import Stored, StoredFile


class KeptTrials(Stored):
    """Holds one skill's file. Version 1 needs no upgrade, as it only lacks fields that have defaults."""

    version: int = 2
    key: SkillKey | None = None
    requests: list[Request] = []
    trials: list[Trial] = []  # oldest first


class TrialStore:
    """Reads and writes the file of one skill."""

    def __init__(self, folder: Path, key: SkillKey) -> None:
        self._key = key
        self._file = StoredFile(folder / "trials" / f"{key.id}.json", KeptTrials)

    def read(self) -> KeptTrials:
        return self._file.read()

    def update_requests(self, edit: Callable[[Sequence[Request]], list[Request]]) -> None:
        with self._file.editing() as content:
            content.key = self._key
            content.requests = edit(content.requests)

    def keep(self, trial: Trial) -> None:
        """Adds the trial, or the runs that it has gained. Those already kept may have been judged since."""
        with self._file.editing() as content:
            trials = {kept.id: kept for kept in content.trials}
            kept_runs = trials[trial.id].runs if trial.id in trials else ()
            new_runs = trial.runs[len(kept_runs) :]
            trials[trial.id] = trial._replace(runs=kept_runs + new_runs)
            content.key = self._key
            content.trials = list(trials.values())

    def judge(self, trial_id: str, number: int, passed: bool) -> bool:
        """Marks the answer of a trial's run as passed or failed. Returns False if there is no such answer."""
        with self._file.editing() as content:
            for index, trial in enumerate(content.trials):
                if trial.id != trial_id:
                    continue
                runs = list(trial.runs)
                if not 0 <= number < len(runs) or runs[number].error:
                    return False
                runs[number] = runs[number]._replace(passed=passed)
                content.trials[index] = trial._replace(runs=tuple(runs))
                return True
        return False


def empty_folder(data_folder: Path) -> Path:
    """Returns the folder in which runs start when the project is not trusted.

    It is not a temporary one, because agents read the folders above it too, and anyone can write to those.
    """
    return data_folder / "trials" / "empty"


def make_empty_folder(data_folder: Path) -> None:
    folder = empty_folder(data_folder)
    try:
        data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise RefusalError(f"Could not make {folder}: {error.strerror}.") from error
