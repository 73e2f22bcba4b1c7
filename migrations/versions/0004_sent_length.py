"""How much of each entry's description the catalog has."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    # The stored catalogs lack the figure, and are worked out again when a conversation starts.
    op.execute("DELETE FROM entry")
    op.execute("DELETE FROM catalog")
    op.add_column("entry", sa.Column("sent_length", sa.Integer, nullable=False, server_default="0"))
