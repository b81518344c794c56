"""Format 3 keeps with a decision which mask is wrong, whether its trace was kept, and what was on screen.

It also keeps readers' measurements.
"""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("decision", sa.Column("masks", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("decision", sa.Column("trace_kept", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("decision", sa.Column("saw_images", sa.Boolean))
    op.add_column("decision", sa.Column("twin_of", sa.String))
    op.create_table(
        "measurement",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("reader_id", sa.String, sa.ForeignKey("reader.id"), nullable=False),
        sa.Column("only_on", sa.String, nullable=False),
        sa.Column("path", sa.String, nullable=False),
        sa.Column("series", sa.String, nullable=False),
        sa.Column("fingerprint", sa.String, nullable=False),
        sa.Column("shape", sa.String, nullable=False),
        sa.Column("axis", sa.Integer, nullable=False),
        sa.Column("frame", sa.Integer, nullable=False),
        sa.Column("points", sa.JSON, nullable=False),
        sa.Column("saw_answer", sa.Boolean, nullable=False),
    )
