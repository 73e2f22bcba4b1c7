"""Made-up skill texts that are as alike as a test needs."""

import random

from skillshelf.analysis.duplicates.report import find_duplicates

LATIN, CYRILLIC = "abcdefghijklmnop", "абвгдежзиклмнопр"
CHINESE = "".join(map(chr, range(0x4E00, 0x5000)))


def prose(seed, length=300, letters=LATIN):
    """Ten words a line. Chinese has no spaces."""
    draw = random.Random(seed)
    gap, size = ("", 1) if letters == CHINESE else (" ", 6)
    words = ["".join(draw.choices(letters, k=size)) for _ in range(length)]
    return "".join(gap.join(words[start : start + 10]) + "\n" for start in range(0, length, 10))


def clusters(home):
    found = home.json("duplicates")["clusters"]
    return sorted((c["kind"], sorted(skill["name"] for skill in c["skills"])) for c in found)


def only_cluster(home):
    (cluster,) = find_duplicates(home.view()).clusters
    return cluster
