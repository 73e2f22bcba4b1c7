"""Takes a profile from an inventory, compares two, and plans the way to one.

A profile has a general state for each skill and plugin, which holds in every project. Where the project that it was
saved in differs, it has a second state, under the same key with `here` set.
"""

from skillshelf.plans.profiles.comparing import Difference, compare
from skillshelf.plans.profiles.planning import plan_profile
from skillshelf.plans.profiles.states import NOW, capture

__all__ = ["NOW", "Difference", "capture", "compare", "plan_profile"]
