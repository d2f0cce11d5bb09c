"""The schema. A change here needs a migration in migrations/versions, and a new REVISION."""

import json
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, Column, Dialect, Float, Index, Integer, MetaData, Table, Text, TypeDecorator

REVISION = "0001"


class Json(TypeDecorator[Any]):
    """JSON kept as text, which holds key order and NUL characters on every database."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


metadata = MetaData()

definitions = Table(
    "definitions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("content", Json, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("flow", Text, nullable=False),
    Column("definition", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("seed", BigInteger, nullable=False),
    Column("input", Json),
    Column("output", Json),
    Column("error", Json),
    Column("options", Json, nullable=False),
    Column("holder", Text),
    Column("started_at", Text, nullable=False),
    Column("ended_at", Text),
    Index("runs_by_start", "started_at"),
)

steps = Table(
    "steps",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("place", Integer, nullable=False),
    Column("record", Json, nullable=False),
)

journal = Table(
    "journal",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("run_id", Text, nullable=False),
    Column("step", Text, nullable=False),
    Column("position", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("agent", Text),
    Column("effect", Text),
    Column("digest", Text, nullable=False),
    Column("request", Json),
    Column("status", Text, nullable=False),
    Column("result", Json),
    Column("calls", Integer, nullable=False),
    Column("input_tokens", Integer, nullable=False),
    Column("output_tokens", Integer, nullable=False),
    Column("cost", Float, nullable=False),
    Column("started_at", Text, nullable=False),
    Column("ended_at", Text),
    Index("journal_by_step", "run_id", "step"),
)

reviews = Table(
    "reviews",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run_id", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("step", Text, nullable=False),
    Column("assignee", Text),
    Column("question", Json, nullable=False),
    Column("status", Text, nullable=False),
    Column("decision", Json),
    Column("opened_at", Text, nullable=False),
    Column("decided_at", Text),
    Index("reviews_by_run", "run_id"),
    Index("reviews_by_status", "status", "opened_at"),
)

spending = Table(
    "spending",
    metadata,
    Column("account", Text, primary_key=True),
    Column("calls", BigInteger, nullable=False),
    Column("tokens", BigInteger, nullable=False),
    Column("cost", Float, nullable=False),
)
