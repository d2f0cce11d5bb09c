"""A wait that is measured from the call's first start, so that a restart does not begin it again."""

import asyncio
from datetime import UTC, datetime, timedelta
from operator import itemgetter
from typing import Annotated

from pydantic import Field

from deskwork.tools.context import ToolContext
from deskwork.tools.definition import tool

MAX_SECONDS = 366 * 24 * 3600


@tool(effect="read", timeout=None)
async def wait(seconds: Annotated[float, Field(ge=0, le=MAX_SECONDS)], context: ToolContext) -> dict[str, str]:
    """Wait for a number of seconds."""
    until = context.started_at + timedelta(seconds=seconds)
    # The loop's clock stops while a machine sleeps, so look at the wall clock now and then.
    while (left := (until - datetime.now(UTC)).total_seconds()) > 0:  # noqa: ASYNC110
        await asyncio.sleep(min(left, 60))
    return {"waited_until": until.isoformat()}


wait.idle = itemgetter("seconds")
