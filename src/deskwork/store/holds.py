"""One process holds a run at a time, and each of its writes checks that it still does."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar
from uuid import uuid4

from filelock import FileLock, Timeout
from sqlalchemy import Connection, bindparam, select

from deskwork.errors import StorageError
from deskwork.state.plain import digest
from deskwork.state.signals import Halt
from deskwork.store.database import Store
from deskwork.store.tables import runs

T = TypeVar("T")
_HOLDER = select(runs.c.holder, runs.c.status).where(runs.c.id == bindparam("run"))


@dataclass(frozen=True)
class Hold:
    store: Store
    run_id: str
    token: str

    async def begin(self, change: Callable[[Connection], T], *, durably: bool = False) -> T:
        """A write that starts something, which a cancelled run refuses with Halt."""

        def checked(db: Connection) -> T:
            if self._status(db) == "cancelled":
                raise Halt("the run was cancelled")
            return change(db)

        return await (self.store.write_durably(checked) if durably else self.store.write(checked))

    async def record(self, change: Callable[[Connection], T]) -> T:
        """A write about what has already happened."""

        def checked(db: Connection) -> T:
            self._status(db)
            return change(db)

        return await self.store.write(checked)

    def _status(self, db: Connection) -> str:
        row = db.execute(_HOLDER, {"run": self.run_id}).one()
        if row.holder != self.token:
            raise StorageError(
                f"another process has taken over run {self.run_id}", "see how it went with `deskwork show`"
            )
        return str(row.status)


@asynccontextmanager
async def holding(store: Store, run_id: str) -> AsyncIterator[Hold]:
    """Waits until nobody else holds the run. The system drops a file lock the moment that its process dies."""
    hold = Hold(store, run_id, uuid4().hex)
    taken = ExitStack()

    def take() -> bool:
        if store.folder:
            try:
                taken.enter_context(FileLock(store.folder / "holds" / digest(run_id), blocking=False))
            except Timeout:
                return False
        return True

    try:
        if not await store.on_thread(take):
            logging.getLogger("deskwork").warning("another process is working on run %s; waiting for it", run_id)
            while not await store.on_thread(take):  # noqa: ASYNC110 (the other holder is another process)
                await asyncio.sleep(0.1)
        await store.write(lambda db: db.execute(runs.update().where(runs.c.id == run_id).values(holder=hold.token)))
        yield hold
    finally:
        await store.on_thread(taken.close)
