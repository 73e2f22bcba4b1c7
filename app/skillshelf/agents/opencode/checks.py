from skillshelf.skills.checks import Checks


class OpenCodeChecks(Checks):
    skills_folder = ".config/opencode/skills"


PART = OpenCodeChecks()
