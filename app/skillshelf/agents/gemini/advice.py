"""The client's own causes for a skill that is not shown, and the setting or field behind each."""

from skillshelf.model.checks import Advice
from skillshelf.model.loadout import Loadout
from skillshelf.model.placement import Placement, SourceKind, State


class _GeminiAdvice(Advice):
    def fix(self, loadout: Loadout, placement: Placement) -> str:
        # A file that was read and is still not loaded is held back by trust, or by its extension.
        if placement.state is not State.NOT_LOADED or not placement.description:
            return ""
        if placement.source.kind is SourceKind.PROJECT:
            return "Start Gemini CLI in this project, and choose to trust the folder."
        return "Switch its extension on for this project."


PART = _GeminiAdvice()
