"""What the agents' logs have shown, and how far each is read."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "logposition",
        sa.Column("path", sa.LargeBinary, primary_key=True),
        sa.Column("stamp", sa.String, nullable=False),
        sa.Column("offset", sa.Integer, nullable=False),
        sa.Column("context", sa.String, nullable=False),
    )
    op.create_table(
        "sighting",
        sa.Column("agent", sa.String, primary_key=True),
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("moment", sa.Float, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("file", sa.String, nullable=False),
        sa.Column("project", sa.String, nullable=False),
    )
