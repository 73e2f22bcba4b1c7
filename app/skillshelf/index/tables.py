from sqlmodel import Field, SQLModel


class Reading(SQLModel, table=True):
    """What one reader made of one file. Every row can be rebuilt from the disk."""

    reader: str = Field(primary_key=True)
    path: bytes = Field(primary_key=True)  # bytes, as a file name need not be valid UTF-8
    stamp: str
    value: str  # JSON
