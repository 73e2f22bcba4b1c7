from sqlmodel import Field, SQLModel


class Reading(SQLModel, table=True):
    """What one reader made of one file. Every row can be rebuilt from the disk."""

    reader: str = Field(primary_key=True)
    path: bytes = Field(primary_key=True)  # bytes, as a file name need not be valid UTF-8
    stamp: str
    value: str  # JSON


class LogPosition(SQLModel, table=True):
    """How far one log has been read."""

    path: bytes = Field(primary_key=True)
    stamp: str  # the file's inode, and how much of it was looked at
    offset: int
    context: str  # JSON


class Sighting(SQLModel, table=True):
    """One fact from an agent's logs. The archive holds a copy of every row."""

    agent: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    kind: str
    moment: float
    name: str
    file: str
    project: str
