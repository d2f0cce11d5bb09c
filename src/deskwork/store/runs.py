"""Runs and their steps."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, bindparam, select
from typing_extensions import TypedDict

from deskwork.errors import InputError, nearest
from deskwork.state.graph import StepRecord
from deskwork.state.plain import digest
from deskwork.state.run import ENDED, RunStatus
from deskwork.store.database import insert_new
from deskwork.store.tables import definitions, now, reviews, runs, steps


class Options(TypedDict, total=False):
    started_in: str
    url: str
    own_flow: bool
    """Its flow was given with the call, and is none of the project's."""
    remote: bool
    """Its input came from another program, so a file that it names is read only inside granted folders."""
    batch: str
    batch_budget: dict[str, Any] | None
    replay_of: str
    """Set by `replay --from`: the run whose record this one starts with."""
    first_run: str
    """The first in a line of such runs. They all share its idempotency keys."""


@dataclass
class RunRecord:
    id: str
    flow: str
    seed: int
    input: Any
    options: Options
    definition: str = ""
    status: RunStatus = "queued"
    output: Any = None
    error: str | None = None
    holder: str | None = None
    started_at: str = field(default_factory=now)
    ended_at: str | None = None


def create(db: Connection, run: RunRecord, definition: dict[str, Any]) -> RunRecord:
    """Stores the run, unless its id is taken. Gives the run that has the id."""
    run.definition = digest(str(definition))  # as text, because the order of steps counts
    if db.execute(insert_new(runs), vars(run)).rowcount == 0:
        return get(db, run.id)
    db.execute(insert_new(definitions), {"digest": run.definition, "content": definition})
    return run


def find(db: Connection, run_id: str) -> RunRecord | None:
    row = db.execute(select(runs).where(runs.c.id == run_id)).first()
    return RunRecord(**row._mapping) if row else None


def get(db: Connection, run_id: str) -> RunRecord:
    if run := find(db, run_id):
        return run
    recent = db.scalars(select(runs.c.id).order_by(runs.c.started_at.desc()).limit(200)).all()
    guess = nearest(run_id, recent)
    raise InputError(f"there is no run {run_id!r}", guess if guess.endswith("?") else "`deskwork runs` lists them")


def definition(db: Connection, key: str) -> dict[str, Any]:
    content: dict[str, Any] = db.scalar(select(definitions.c.content).where(definitions.c.digest == key))
    return content


def set_status(db: Connection, run_id: str, status: RunStatus, output: Any = None, error: str | None = None) -> None:
    ended_at = now() if status in ENDED else None
    db.execute(
        runs.update().where(runs.c.id == run_id).values(status=status, output=output, error=error, ended_at=ended_at)
    )
    if ended_at:
        db.execute(
            reviews.update().where(reviews.c.run_id == run_id, reviews.c.status == "open").values(status="closed")
        )


def cancel(db: Connection, run_id: str) -> None:
    status = get(db, run_id).status
    if status in ("succeeded", "rejected"):
        raise InputError(f"run {run_id} cannot be cancelled, because it has already ended as {status}")
    set_status(db, run_id, "cancelled", error="the run was cancelled")


def reopen(db: Connection, run_id: str) -> None:
    """Lets a failed run go on. Its failed steps start again when it is next advanced."""
    db.execute(
        runs.update().where(runs.c.id == run_id, runs.c.status == "failed").values(status="queued", ended_at=None)
    )


def set_options(db: Connection, run_id: str, options: Options) -> None:
    db.execute(runs.update().where(runs.c.id == run_id).values(options=options))


def read_steps(db: Connection, run_id: str) -> dict[str, StepRecord]:
    rows = db.execute(select(steps.c.id, steps.c.record).where(steps.c.run_id == run_id).order_by(steps.c.place))
    return {row.id: StepRecord.model_validate(row.record) for row in rows}


def add_steps(db: Connection, run_id: str, records: Iterable[tuple[int, dict[str, Any]]]) -> None:
    rows = [{"run_id": run_id, "id": record["task_id"], "place": place, "record": record} for place, record in records]
    if rows:
        db.execute(steps.insert(), rows)


_UPDATE_STEP = steps.update().where(steps.c.run_id == bindparam("run"), steps.c.id == bindparam("step"))


def update_steps(db: Connection, run_id: str, records: Iterable[dict[str, Any]]) -> None:
    if rows := [{"run": run_id, "step": record["task_id"], "record": record} for record in records]:
        db.execute(_UPDATE_STEP, rows)
