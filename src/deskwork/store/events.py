"""What has changed in a run, in order, for those who follow it from another process."""

from typing import Any

from sqlalchemy import Connection, select

from deskwork.store.prepared import execute
from deskwork.store.tables import events, now

_INSERT = events.insert()


def add(db: Connection, run_id: str, *happened: dict[str, Any]) -> None:
    """The caller has locked the run, so its events get their ids in the order in which they are committed."""
    if happened:
        execute(db, _INSERT, *({"run_id": run_id, "at": now(), "content": content} for content in happened))


def after(db: Connection, run_id: str, last_id: int = 0, limit: int | None = None) -> list[dict[str, Any]]:
    query = select(events).where(events.c.run_id == run_id, events.c.id > last_id).order_by(events.c.id).limit(limit)
    return [{"id": row.id, "run_id": run_id, "at": row.at, **row.content} for row in db.execute(query)]
