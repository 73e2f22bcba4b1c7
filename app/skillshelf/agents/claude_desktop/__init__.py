"""Lists the skills of Claude Desktop and Cowork, by the layout that their users report. None of it is verified."""

from collections.abc import Mapping

from skillshelf.agents.claude_desktop.loading import AGENT_ID, load, session_folders
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.checks import Checks, Installation, Obstacle
from skillshelf.model.disk import Disk
from skillshelf.model.placement import Placement
from skillshelf.model.switches import Switches


class DesktopChecks(Checks):
    """Tells findings and diagnoses what is particular to the app, which fills its folders itself."""

    out_of_reach = Obstacle(
        explanation=(
            "It is not among the skills that the app keeps on this machine, and its users report that Cowork reads "
            "no other folder. The app's Code tab follows Claude Code. This is unverified."
        ),
        fix="Upload its folder as a ZIP file in the app's settings.",
    )

    def fix(self, setup: Setup, placement: Placement) -> str:
        return "Look it up in the app's settings, which alone can switch it."

    def install(self, disk: Disk, pack: str, skills: Mapping[str, str], home: str) -> Installation:
        return Installation()


def _is_present(disk: Disk, workspace: Workspace) -> bool:
    return bool(session_folders(disk, workspace))


AGENT = Agent(
    id=AGENT_ID,
    title="Claude Desktop",
    version="as its users reported it in 2026",
    is_present=_is_present,
    load=load,
    checks=DesktopChecks(),
    switches=Switches,
)
