"""Format 3 keeps with a decision which mask is wrong, whether its trace was kept, and what was on screen.

It also keeps readers' measurements, their decisions on evidence, and the lead's fixes.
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
    op.add_column("decision", sa.Column("edits_seen", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("decision", sa.Column("answer_kept", sa.Boolean, nullable=False, server_default=sa.false()))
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
    _add_evidence()
    _add_fixes()


def _add_fixes() -> None:
    op.create_table(
        "fix",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("subject", sa.String, nullable=False),
        sa.Column("samples", sa.Integer, nullable=False),
        sa.Column("lead", sa.String, nullable=False),
        sa.Column("made_at", sa.String, nullable=False),
        sa.Column("undoes", sa.Integer),
    )
    op.create_table(
        "fix_change",
        sa.Column("fix", sa.Integer, sa.ForeignKey("fix.number"), primary_key=True),
        sa.Column("old", sa.Integer, primary_key=True),
        sa.Column("new", sa.Integer),
        sa.Column("correction", sa.JSON, nullable=False),
    )
    for table in ("fix", "fix_change"):
        for action in ("UPDATE", "DELETE"):
            op.execute(
                f"CREATE TRIGGER {table}_no_{action.lower()} BEFORE {action} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'a stored fix never changes'); END"
            )


def _add_evidence() -> None:
    op.create_table(
        "item_decision",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("item_id", sa.String, nullable=False, index=True),
        sa.Column("reader_id", sa.String, sa.ForeignKey("reader.id"), nullable=False),
        sa.Column("round_id", sa.String, sa.ForeignKey("round.id")),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("verdict", sa.String),
        sa.Column("content", sa.String, nullable=False),
        sa.Column("edit", sa.JSON),
        sa.Column("note", sa.String, nullable=False),
        sa.Column("regardless", sa.JSON, nullable=False),
        sa.Column("replaces", sa.String),
        sa.Column("settles", sa.JSON, nullable=False),
        sa.Column("made_at", sa.String, nullable=False),
        sa.Column("seconds", sa.Float, nullable=False),
    )
    for action in ("UPDATE", "DELETE"):
        op.execute(
            f"CREATE TRIGGER item_decision_no_{action.lower()} BEFORE {action} ON item_decision "
            "BEGIN SELECT RAISE(ABORT, 'a stored decision never changes'); END"
        )
    op.create_table(
        "item_draft",
        sa.Column("reader_id", sa.String, sa.ForeignKey("reader.id"), primary_key=True),
        sa.Column("item_id", sa.String, primary_key=True),
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("content", sa.String, nullable=False),
        sa.Column("edit", sa.JSON),
        sa.Column("note", sa.String, nullable=False),
    )
    op.create_table(
        "worked_out",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("stamp", sa.String, nullable=False),
        sa.Column("result", sa.String, nullable=False),
    )
