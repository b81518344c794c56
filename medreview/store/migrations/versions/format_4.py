"""Format 4 keeps what a lead does to datasets, rounds and pictures."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    _add_panel_changes()


def _add_panel_changes() -> None:
    op.create_table(
        "panel_change",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("act", sa.String, nullable=False),
        sa.Column("subject", sa.String, nullable=False),
        sa.Column("note", sa.String, nullable=False),
        sa.Column("made_at", sa.String, nullable=False),
    )
