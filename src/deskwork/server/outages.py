"""What a process does while its database is away: a start waits for it, and a request does not."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from deskwork.errors import StorageError
from deskwork.loop import in_thread
from deskwork.server.logs import log
from deskwork.store.backends import RECONNECT_FOR
from deskwork.store.database import Store

T = TypeVar("T")
REFUSALS_BELIEVED = 3
"""A server can be back by the time that it is asked, so one failure does not show that it refuses."""
REQUEST_PATIENCE = 2


async def once_database_is_up(store: Store, work: Callable[[], Awaitable[T]]) -> T:
    """A part of a process's start, which may come before the database's start or in the middle of its restart."""
    deadline, refusals, told = time.monotonic() + RECONNECT_FOR, 0, False
    while True:
        try:
            return await work()
        except StorageError as error:
            away = await in_thread(store.backend.is_away)
            refusals = 0 if away else refusals + 1
            if refusals == REFUSALS_BELIEVED or time.monotonic() > deadline:
                raise
            if away and not told:
                told = True
                log.warning("waiting up to %d s for the database: %s", RECONNECT_FOR, error.cause)
        await asyncio.sleep(0.25)


async def unless_database_is_away(store: Store, work: Coroutine[Any, Any, T]) -> T:
    """The store sits out a restart for a minute, and requests would pile up behind each other meanwhile."""
    task = asyncio.create_task(work)
    try:
        while not task.done():
            await asyncio.wait([task], timeout=REQUEST_PATIENCE)
            if not task.done() and await in_thread(store.backend.is_away):
                raise StorageError(f"the database at {store.backend.place} is down")
        return task.result()
    finally:
        task.cancel()
