"""The database, behind one thread, so that no event loop ever waits for a disk or a lock."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from filelock import FileLock
from sqlalchemy import Connection, create_engine, inspect
from sqlalchemy.dialects.sqlite import Insert, insert
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import StaticPool
from sqlalchemy.sql.schema import Table

from deskwork.errors import StorageError
from deskwork.loop import shielded
from deskwork.store.tables import REVISION, metadata

P = ParamSpec("P")
T = TypeVar("T")
LOCK_WAIT = 120
_FIXES = {
    **dict.fromkeys(["SQLITE_CORRUPT", "SQLITE_NOTADB"], "restore the folder from a backup"),
    "SQLITE_BUSY": "close the program that keeps the database locked",
}


class Store:
    """The record of all runs in a folder. With no folder it lives in memory, as in a replay."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="deskwork-store")

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.on_thread(lambda: self._transaction("BEGIN", lambda db: query(db, *args, **kwargs)))

    async def write(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """One transaction, which survives the death of the process."""
        return await self.on_thread(
            lambda: self._transaction("BEGIN IMMEDIATE", lambda db: change(db, *args, **kwargs))
        )

    async def write_durably(self, change: Callable[[Connection], T]) -> T:
        """One transaction, which also survives a power cut."""

        def synced() -> T:
            self._pragma("synchronous = FULL")
            try:
                return self._transaction("BEGIN IMMEDIATE", change)
            finally:
                self._pragma("synchronous = NORMAL")

        return await self.on_thread(synced)

    async def on_thread(self, work: Callable[[], T]) -> T:
        # Shielded: a result that has been paid for is stored even if its step is being cancelled.
        return await shielded(asyncio.wrap_future(self._thread.submit(self._explained, work)))

    def _explained(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except (DBAPIError, sqlite3.Error, OSError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            fix = _FIXES.get(
                getattr(cause, "sqlite_errorname", ""), "check that the disk has room and can be written to"
            )
            raise StorageError(
                f"the runs in {self.folder} cannot be read or stored: {cause}", f"{fix}, then resume the run"
            ) from error

    def _transaction(self, begin: str, work: Callable[[Connection], T]) -> T:
        return _transaction(self._connection, begin, work)

    def _pragma(self, setting: str) -> None:
        self._connection.connection.cursor().execute(f"PRAGMA {setting}")

    @cached_property
    def _connection(self) -> Connection:
        engine = create_engine("sqlite://", creator=partial(self.open_sqlite, "runs.sqlite"), poolclass=StaticPool)
        connection = engine.connect()
        if self.folder is None:
            _transaction(connection, "BEGIN", metadata.create_all)
        elif _transaction(connection, "BEGIN", _revision) != REVISION:
            _transaction(connection, "BEGIN IMMEDIATE", _migrate)
        return connection

    def open_sqlite(self, name: str) -> sqlite3.Connection:
        if self.folder is None:
            return sqlite3.connect(":memory:", check_same_thread=False)
        self.folder.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self.folder / name, timeout=LOCK_WAIT, check_same_thread=False)
        # The switch to WAL does not wait for other processes, so they take turns.
        with FileLock(self.folder / "open.lock"):
            connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection


def insert_new(table: Table) -> Insert:
    """An insert that leaves a row with the same key as it is."""
    return insert(table).on_conflict_do_nothing()


def _transaction(connection: Connection, begin: str, work: Callable[[Connection], T]) -> T:
    with connection.begin():
        connection.exec_driver_sql(begin)
        return work(connection)


def _revision(db: Connection) -> str | None:
    if not inspect(db).has_table("deskwork_version"):
        return None
    return db.exec_driver_sql("SELECT version_num FROM deskwork_version").scalar()


def _migrate(db: Connection) -> None:
    from alembic import command, config  # slow to import, and needed once per upgrade

    if (_revision(db) or "") > REVISION:
        raise StorageError("the stored runs were written by a newer deskwork", "upgrade deskwork; nothing was changed")
    settings = config.Config(attributes={"connection": db})
    settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(settings, REVISION)
