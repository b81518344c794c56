"""Format 4 keeps what a lead does to datasets, rounds and pictures."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    _add_versions()
    _add_pictures()
    _add_stage_grades()
    _add_decoy_reads_and_messages()
    _add_panel_changes()
    _add_wording_grades()


def _add_wording_grades() -> None:
    texts = ("sample_uid", "question", "reference", "reply")
    op.create_table(
        "wording_grade",
        sa.Column("id", sa.String, primary_key=True),
        *(sa.Column(name, sa.String, nullable=False) for name in texts),
        sa.Column("reader_id", sa.String, sa.ForeignKey("reader.id"), nullable=False),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("correct", "is_alternative")),
        sa.Column("made_at", sa.String, nullable=False),
    )


def _add_panel_changes() -> None:
    op.create_table(
        "panel_change",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("act", sa.String, nullable=False),
        sa.Column("subject", sa.String, nullable=False),
        sa.Column("note", sa.String, nullable=False),
        sa.Column("made_at", sa.String, nullable=False),
    )


def _add_decoy_reads_and_messages() -> None:
    op.create_table(
        "decoy_read",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("decision", sa.JSON, nullable=False),
    )
    op.create_table(
        "message",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("round_id", sa.String, sa.ForeignKey("round.id"), nullable=False),
        sa.Column("reader_id", sa.String, sa.ForeignKey("reader.id"), nullable=False),
        sa.Column("entry_uid", sa.String, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("replies_to", sa.String),
        sa.Column("made_at", sa.String, nullable=False),
    )


def _add_pictures() -> None:
    op.create_table(
        "similar_pair",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("later", sa.JSON, nullable=False),
        sa.Column("earlier", sa.JSON, nullable=False),
        sa.Column("likeness", sa.Float, nullable=False),
        sa.Column("is_copy", sa.Boolean, nullable=False),
    )
    op.create_table(
        "picture_text",
        sa.Column("dataset_id", sa.Integer, primary_key=True),
        sa.Column("path", sa.String, primary_key=True),
        sa.Column("picture", sa.JSON, nullable=False),
        sa.Column("stamp", sa.String, nullable=False),
        sa.Column("marks", sa.JSON, nullable=False),
    )
    op.create_table(
        "picture_ruling",
        sa.Column("subject", sa.String, primary_key=True),
        sa.Column("ruling", sa.String, nullable=False),
    )
    op.create_table(
        "blackout",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("picture", sa.JSON, nullable=False),
        sa.Column("area", sa.JSON, nullable=False),
    )


def _add_stage_grades() -> None:
    for table in ("reply_mark", "grade"):
        op.add_column(table, sa.Column("stages", sa.JSON, nullable=False, server_default="{}"))


def _add_versions() -> None:
    op.create_table(
        "version",
        sa.Column("number", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.String, nullable=False) for name in ("dataset", "file", "made_at")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("unchanged", "changed", "new", "removed")),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("releases", "earlier", "paths")),
        sa.Column("file_order", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "version_change",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("version", sa.Integer, sa.ForeignKey("version.number"), nullable=False),
        sa.Column("old", sa.Integer),
        sa.Column("new", sa.Integer, index=True),
        sa.Column("same_images", sa.Boolean, nullable=False),
    )
    op.create_table(
        "earlier_form",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("version", sa.Integer, sa.ForeignKey("version.number"), primary_key=True),
        sa.Column("scan", sa.Integer, nullable=False),
        *(sa.Column(name, sa.String, nullable=False) for name in ("id", "content", "source")),
    )
    op.add_column("scan", sa.Column("outdated", sa.Boolean, nullable=False, server_default=sa.false()))
    # A version may give a sample another id, label or path, once the form that it had is kept.
    is_kept = """EXISTS (SELECT 1 FROM earlier_form WHERE number = OLD.number AND content = OLD.content
        AND version = (SELECT max(number) FROM version) AND source = OLD.source AND scan = OLD.scan)"""
    op.execute("DROP TRIGGER sample_no_update")
    op.execute(
        f"CREATE TRIGGER sample_no_update BEFORE UPDATE ON sample WHEN NOT {is_kept} OR NEW.uid != OLD.uid "
        "BEGIN SELECT RAISE(ABORT, 'a stored sample never changes'); END"
    )
