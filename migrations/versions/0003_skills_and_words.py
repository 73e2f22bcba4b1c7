"""Skills and their words, and the catalogs and alerts that the hooks read."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "skill",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("description", sa.String, nullable=False),
        sa.Column("path", sa.String, nullable=False),
        sa.Column("stamp", sa.String, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "word",
        sa.Column("term", sa.String, primary_key=True),
        sa.Column("skill_id", sa.Integer, sa.ForeignKey("skill.id"), primary_key=True),
        sa.Column("weight", sa.Float, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "catalog",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("agent", sa.String, nullable=False),
        sa.Column("project", sa.String, nullable=False),
        sa.Column("model", sa.String, nullable=False),
        sa.Column("made", sa.Float, nullable=False),
        sa.Column("settings_stamps", sa.String, nullable=False),
        sa.Column("skill_stamps", sa.String, nullable=False),
    )
    op.create_table(
        "entry",
        sa.Column("catalog_id", sa.Integer, sa.ForeignKey("catalog.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("skill_id", sa.Integer, sa.ForeignKey("skill.id"), nullable=False),
        sa.Column("shown_path", sa.String, nullable=False),
        sa.Column("is_cut", sa.Boolean, nullable=False),
        sa.Column("is_pinned", sa.Boolean, nullable=False),
        sa.Column("stamps", sa.String, nullable=False),
    )
    op.create_table(
        "status",
        sa.Column("agent", sa.String, primary_key=True),
        sa.Column("project", sa.String, primary_key=True),
        sa.Column("model", sa.String, primary_key=True),
        sa.Column("made", sa.Float, nullable=False),
        sa.Column("stamps", sa.String, nullable=False),
        sa.Column("alerts", sa.String, nullable=False),
    )
