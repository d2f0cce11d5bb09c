"""Group commit: the reads and writes that are waiting share one transaction, and one wake-up of each event loop."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from sqlalchemy import Connection

from deskwork.store.backends import Mode

T = TypeVar("T")
_WEAKEST_FIRST = get_args(Mode)


@dataclass
class _Job:
    mode: Mode
    work: Callable[[Connection], Any]
    committed: asyncio.Future[None]
    result: Any = None
    error: BaseException | None = None


class Groups:
    """Nothing waits to fill a group. Nobody hears a result, even of a read, before its group is committed."""

    def __init__(
        self,
        threads: Executor,
        size: int,
        transaction: Callable[[Mode], AbstractContextManager[Connection]],
        explained: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._threads = threads
        self._size = size
        self._transaction = transaction
        self._explained = explained
        self._open: list[_Job] = []
        """The group that no thread has begun, and that has room."""
        self._joining = threading.Lock()

    async def do(self, mode: Mode, work: Callable[[Connection], T]) -> T:
        """Cancelling this does not stop the work, so a result that has been paid for is always stored."""
        job = _Job(mode, work, asyncio.get_running_loop().create_future())
        with self._joining:
            if not 0 < len(self._open) < self._size:
                group: list[_Job] = []
                self._threads.submit(self._commit, group)
                self._open = group
            self._open.append(job)
        await job.committed
        if job.error:
            raise job.error
        result: T = job.result
        return result

    def _commit(self, group: list[_Job]) -> None:
        with self._joining:
            if self._open is group:
                self._open = []
        try:
            with self._transaction(max((job.mode for job in group), key=_WEAKEST_FIRST.index)) as db:
                if len(group) == 1:
                    group[0].result = group[0].work(db)
                else:
                    self._one_by_one(db, group)
        except BaseException as error:
            for job in group:
                job.error = error
        by_loop = defaultdict(list)
        for job in group:
            by_loop[job.committed.get_loop()].append(job)
        for loop, jobs in by_loop.items():
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(_wake, jobs)

    def _one_by_one(self, db: Connection, group: list[_Job]) -> None:
        """A job that raises is undone alone. If the database has undone them all, so does this raise."""
        driver = db.connection.cursor()  # SQLAlchemy's own savepoints cost more than the jobs do
        for job in group:
            driver.execute("SAVEPOINT job")
            try:
                with self._explained():
                    job.result = job.work(db)
            except Exception as error:
                if not driver.connection.in_transaction:
                    raise
                job.error = error
                driver.execute("ROLLBACK TO job")
            driver.execute("RELEASE job")


def _wake(jobs: list[_Job]) -> None:
    for job in jobs:
        if not job.committed.cancelled():
            job.committed.set_result(None)
