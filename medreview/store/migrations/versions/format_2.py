"""Format 2 adds flags, runs and what models and reviewers say of them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def _required(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _keys(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.String, primary_key=True) for name in names]


def _key_in(table: str) -> sa.Column[Any]:
    return sa.Column(f"{table}_id", sa.Integer, sa.ForeignKey(f"{table}.id"), primary_key=True)


def _create_staged(table: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("dataset_id", sa.Integer, sa.ForeignKey("dataset.id"), nullable=False),
        *columns,
        *_required(sa.String, "made_at"),
        *_required(sa.Boolean, "complete"),
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    _create_staged("flag_set", *_required(sa.String, "source"), *_required(sa.JSON, "findings"))
    op.create_table(
        "flag",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("set_id", sa.Integer, sa.ForeignKey("flag_set.id"), nullable=False, index=True),
        sa.Column("sample_uid", sa.String, nullable=False, index=True),
        *_required(sa.String, "check", "severity", "message"),
        *_required(sa.JSON, "evidence"),
    )
    _create_staged("run", *_required(sa.String, "name", "origin"), *_required(sa.JSON, "settings"))
    op.create_table(
        "reply",
        _key_in("run"),
        *_keys("sample_uid"),
        *_required(sa.String, "text", "failure"),
        *_required(sa.JSON, "trajectory", "details"),
    )
    op.create_table(
        "reply_mark",
        _key_in("run"),
        *_keys("sample_uid"),
        sa.Column("reader_id", sa.String, sa.ForeignKey("reader.id"), primary_key=True),
        sa.Column("reading", sa.String),
        sa.Column("correct", sa.Boolean),
        *_required(sa.String, "graded_against"),
        *_required(sa.JSON, "tags", "steps"),
        *_required(sa.String, "note", "made_at"),
    )
    op.create_table(
        "grade",
        _key_in("run"),
        *_keys("sample_uid", "judge"),
        sa.Column("correct", sa.Boolean),
        *_required(sa.String, "reason"),
        *_required(sa.JSON, "steps", "made_by"),
    )
    op.create_table(
        "slice_label",
        _key_in("dataset"),
        *_keys("slice", "step", "author"),
        *_required(sa.JSON, "label", "made_by"),
    )
    op.create_table("kept_result", *_keys("job", "key"), *_required(sa.JSON, "result"))
