"""Runs, their steps, the journal, reviews and spending."""

from alembic import op
from sqlalchemy import BigInteger, Column, Float, Integer, Text

revision = "0001"
down_revision = None


def _text(*names: str, nullable: bool = False) -> list[Column[str]]:
    return [Column(name, Text, nullable=nullable) for name in names]


def upgrade() -> None:
    op.create_table("definitions", Column("digest", Text, primary_key=True), *_text("content"))
    op.create_table(
        "runs",
        Column("id", Text, primary_key=True),
        Column("seed", BigInteger, nullable=False),
        *_text("flow", "definition", "status", "options", "started_at"),
        *_text("holder", "ended_at", "error", "input", "output", nullable=True),
    )
    op.create_index("runs_by_start", "runs", ["started_at"])
    op.create_table(
        "steps",
        Column("run_id", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        Column("place", Integer, nullable=False),
        *_text("record"),
    )
    op.create_table(
        "journal",
        Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        *_text("run_id", "step", "position", "kind", "name", "digest", "status", "started_at"),
        *(Column(name, Integer, nullable=False) for name in ("calls", "input_tokens", "output_tokens")),
        Column("cost", Float, nullable=False),
        *_text("agent", "effect", "ended_at", "request", "result", nullable=True),
    )
    op.create_index("journal_by_step", "journal", ["run_id", "step"])
    op.create_table(
        "reviews",
        Column("id", Text, primary_key=True),
        *_text("run_id", "key", "step", "status", "opened_at", "question"),
        *_text("assignee", "decided_at", "decision", nullable=True),
    )
    op.create_index("reviews_by_run", "reviews", ["run_id"])
    op.create_index("reviews_by_status", "reviews", ["status", "opened_at"])
    op.create_table(
        "spending",
        Column("account", Text, primary_key=True),
        Column("calls", BigInteger, nullable=False),
        Column("tokens", BigInteger, nullable=False),
        Column("cost", Float, nullable=False),
    )
