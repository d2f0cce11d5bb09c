"""Work that a long-lived process does over and over, whatever goes wrong."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from deskwork.errors import DeskworkError, StorageError
from deskwork.loop import in_thread
from deskwork.store.backends import RECONNECT_FOR
from deskwork.store.database import Store

T = TypeVar("T")
log = logging.getLogger("deskwork")
REMIND_AFTER = 60
REFUSALS_BELIEVED = 3
"""A server can be back by the time that it is asked, so one failure does not show that it refuses."""


async def every(
    seconds: float, name: str, work: Callable[[], Awaitable[bool | None]], nudged: asyncio.Event | None = None
) -> None:
    """If `work` gives True, there is more to do at once. A fault is logged, but not each time that it recurs."""
    nudged, last_fault, logged_at = nudged or asyncio.Event(), "", 0.0
    while True:
        nudged.clear()
        try:
            if await work():
                continue
        except Exception as error:
            if str(error) != last_fault or time.monotonic() - logged_at > REMIND_AFTER:
                last_fault, logged_at = str(error), time.monotonic()
                log.error("%s: %s", name, error, exc_info=not isinstance(error, DeskworkError))
            await asyncio.sleep(1)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await nudged.wait()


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
