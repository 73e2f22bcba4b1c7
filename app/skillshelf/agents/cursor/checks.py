from skillshelf.skills.checks import Checks


class CursorChecks(Checks):
    skills_folder = ".cursor/skills"
    fields = frozenset({"disable-model-invocation", "paths"})


PART = CursorChecks()
