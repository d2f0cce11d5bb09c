"""How a process shows that it is still working on a run: a lease that it renews and, on SQLite, a file lock."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import ColumnElement, Connection

from deskwork.errors import StorageError
from deskwork.store.sql import DatabaseTime, SecondsUp
from deskwork.store.tables import runs

LEASE = 10.0
RENEW_EVERY = 2.0


def lapsed() -> ColumnElement[bool]:
    # Nobody could renew while the database was down, so after a restart each holder gets time to.
    return (runs.c.held_until < DatabaseTime()) & (SecondsUp() > 2 * RENEW_EVERY)


def new_end() -> ColumnElement[float]:
    return DatabaseTime() + LEASE


class Leases:
    """Those of one process. A thread renews them, so a tool that blocks the event loop loses none."""

    def __init__(self, folder: Path | None, write: Callable[[Callable[[Connection], Any]], Any]) -> None:
        self._folder = folder
        self._write = write
        self._held: dict[str, tuple[str, ExitStack]] = {}
        self._changing = threading.Lock()
        self._renewing = False

    def keep(self, run_id: str, token: str) -> None:
        locks = ExitStack()
        if self._folder:
            locks.enter_context(self._file_lock(self._folder, token))
        with self._changing:
            self._held[token] = run_id, locks
            if not self._renewing:
                self._renewing = True
                threading.Thread(target=self._renew_while_held, name="deskwork-leases", daemon=True).start()

    def drop(self, token: str) -> None:
        with self._changing:
            _, locks = self._held.pop(token, (None, ExitStack()))
        locks.close()

    def has_died(self, token: str) -> bool:
        """The system drops a file lock the moment that its process dies, so there is no lease to wait out."""
        if self._folder is None:
            return False
        try:
            with self._file_lock(self._folder, token):
                return True
        except Timeout:
            return False

    def _file_lock(self, folder: Path, token: str) -> FileLock:
        return FileLock(folder / "holds" / token, blocking=False, thread_local=False)

    def _renew_while_held(self) -> None:
        while True:
            time.sleep(RENEW_EVERY)
            with self._changing:
                held = {token: run_id for token, (run_id, _) in self._held.items()}
                if not held:
                    self._renewing = False
                    return
            with suppress(StorageError):  # the work on the run meets the same error, and reports it
                self._write(partial(_renew, held=held))


def _renew(db: Connection, held: dict[str, str]) -> None:
    ours = runs.c.id.in_(held.values()), runs.c.holder.in_(held), runs.c.held_until.is_not(None)
    db.execute(runs.update().where(*ours).values(held_until=new_end()))
