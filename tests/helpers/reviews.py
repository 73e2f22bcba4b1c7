"""What the tests of the review share."""

import sqlite3
import zlib
from contextlib import closing

DATA = ".local/share/skillshelf"
TEXTS = f"{DATA}/review-texts.sqlite3"
CLONE = ".claude/plugins/marketplaces/shop/kit"


def waiting(home, *arguments):
    result = home.json("review", *arguments)
    return sorted((item["name"], item["change"]) for item in result["skills"] + result["plugins"])


def packed_texts(home):
    """Each text that the baseline keeps, with the bytes by which it is stored."""
    with closing(sqlite3.connect(home / TEXTS)) as database:
        return {zlib.decompress(packed).decode(): packed for (packed,) in database.execute("SELECT packed FROM texts")}


def holding(home, word):
    """The kept texts and the files of the data folder that have this word."""
    files = [path.name for path in (home / DATA).rglob("*") if path.is_file() and word.encode() in path.read_bytes()]
    return files + [text for text in packed_texts(home) if word in text]
