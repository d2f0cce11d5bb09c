"""The first schema."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Float, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def _key(*names: str) -> list[Column[Any]]:
    return [Column(name, Text, primary_key=True) for name in names]


def _serial() -> Column[int]:
    return Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def upgrade() -> None:
    _record()
    _memory()
    _service()


def _record() -> None:
    op.create_table("definitions", *_key("digest"), *_required(Text, "content"))
    # Long values come last, because SQLite reads a row from its start.
    op.create_table(
        "runs",
        *_key("id"),
        *_required(BigInteger, "seed"),
        *_required(Integer, "priority"),
        *_optional(Float, "held_until"),
        *_optional(Boolean, "to_wrap_up"),
        *_optional(Text, "started_by", "holder", "queue", "job", "wakes_at", "ended_at"),
        *_required(Text, "flow", "definition", "status", "started_at", "options"),
        *_optional(Text, "error", "input", "output"),
    )
    op.create_index("runs_by_start", "runs", ["started_at", "flow", "started_by"])
    op.create_index("runs_by_status", "runs", ["status", "started_at", "flow"])
    op.create_index("runs_by_job", "runs", ["status", "job", "queue"])
    op.create_index("runs_to_wrap_up", "runs", ["to_wrap_up"])
    op.create_table("pruned", *_key("id"))
    op.create_table("steps", *_key("run_id", "id"), *_required(Integer, "place"), *_required(Text, "record"))
    op.create_table(
        "journal",
        _serial(),
        *_required(Text, "run_id", "step", "position", "kind", "name", "digest", "status", "started_at"),
        *_required(Integer, "calls", "input_tokens", "output_tokens"),
        *_required(Float, "cost"),
        *_optional(Text, "agent", "effect", "ended_at", "request", "result"),
    )
    op.create_index("journal_by_step", "journal", ["run_id", "step"])
    op.create_table("events", _serial(), *_required(Text, "run_id", "at", "content"))
    op.create_index("events_by_run", "events", ["run_id", "id"])
    op.create_table(
        "checkpoints", *_key("run_id", "id", "task"), *_required(Text, "encoding"), *_required(LargeBinary, "content")
    )
    op.create_table(
        "reviews",
        *_key("id"),
        *_required(Text, "run_id", "key", "step", "reason", "status", "opened_at"),
        *_optional(Boolean, "to_announce"),
        *_optional(Text, "assignee", "decided_at", "due_at", "escalates_to", "decision"),
        *_required(Text, "question"),
    )
    op.create_index("reviews_by_run", "reviews", ["run_id"])
    op.create_index("reviews_by_status", "reviews", ["status", "opened_at"])
    op.create_index("reviews_by_reason", "reviews", ["reason", "decided_at"])
    op.create_table("spending", *_key("account"), *_required(BigInteger, "calls", "tokens"), *_required(Float, "cost"))


def _memory() -> None:
    op.create_table(
        "memories",
        _serial(),
        *_required(Text().with_variant(Text(collation="C"), "postgresql"), "namespace"),
        *_required(Text, "key", "created_at", "updated_at"),
        *_optional(Text, "expires_at", "embedder"),
        *_optional(LargeBinary, "vector"),
        *_optional(Text, "text"),
        *_required(Text, "value"),
        sqlite_autoincrement=True,
    )
    op.create_index("memories_by_key", "memories", ["namespace", "key"], unique=True)
    op.create_index("memories_by_expiry", "memories", ["expires_at"])


def _service() -> None:
    op.create_table(
        "tallies",
        *_key("run_id", "agent"),
        *_required(Text, "flow", "ended_at"),
        *_required(Integer, "succeeded", "failed", "unattended", "tasks", "passed", "send_backs", "calls"),
        *_required(BigInteger, "tokens"),
        *_required(Float, "cost", "seconds"),
    )
    op.create_index("tallies_by_end", "tallies", ["ended_at"])
    op.create_table(
        "totals",
        *_key("day", "flow", "agent"),
        Column("within", Integer, primary_key=True),
        *_required(BigInteger, "ended", "succeeded", "failed", "unattended"),
        *_required(BigInteger, "tasks", "passed", "send_backs", "calls", "tokens"),
        *_required(Float, "cost", "seconds"),
    )
    op.create_table(
        "tokens",
        *_key("name"),
        *_required(Text, "digest", "roles", "assignees", "created_at"),
        *_optional(Text, "revoked_at"),
    )
    op.create_index("tokens_by_digest", "tokens", ["digest"])
    op.create_table("audit", _serial(), *_required(Text, "at", "action", "details"), *_optional(Text, "by", "run_id"))
    op.create_index("audit_by_run", "audit", ["run_id", "id"])
    op.create_table(
        "deliveries",
        *_key("id"),
        *_optional(Text, "run_id"),
        *_required(Integer, "attempts"),
        *_required(Text, "due_at", "content"),
    )
    op.create_index("deliveries_by_due", "deliveries", ["due_at"])
    op.create_table("marks", *_key("owner", "key"), *_optional(Text, "value"))
