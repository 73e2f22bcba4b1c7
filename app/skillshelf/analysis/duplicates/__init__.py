"""Finds the skills that are there more than once, and says which copies can go."""

from skillshelf.analysis.duplicates.cluster import Cluster
from skillshelf.analysis.duplicates.grouping import Kinship
from skillshelf.analysis.duplicates.report import Duplicates, Redundant, find_duplicates

__all__ = ["Cluster", "Duplicates", "Kinship", "Redundant", "find_duplicates"]
