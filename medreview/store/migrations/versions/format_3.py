"""Format 3 keeps with a decision which mask is wrong, whether its trace was kept, and what was on screen."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("decision", sa.Column("masks", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("decision", sa.Column("trace_kept", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("decision", sa.Column("saw_images", sa.Boolean))
    op.add_column("decision", sa.Column("twin_of", sa.String))
