"""What each reader made of each file."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "reading",
        sa.Column("reader", sa.String, primary_key=True),
        sa.Column("path", sa.LargeBinary, primary_key=True),
        sa.Column("stamp", sa.String, nullable=False),
        sa.Column("value", sa.String, nullable=False),
    )
