"""What every framework is given, and the loop that times it. Each runs this in an environment of its own."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Literal
from urllib.request import urlopen

from pydantic import BaseModel

URL = os.environ.get("OPENAI_BASE_URL", "")
AT_A_TIME = 50
ANALYST = "You are the analyst. Work out which order a customer's message is about, and how risky the case is."
WRITER = "You are the writer. Answer the customer in three sentences, and promise nothing that the ticket does not say."
REVIEWER = "You are the reviewer. Say whether the reply is polite and keeps to the facts of the ticket."
# Name, seconds, and the steps that it waits for. The longest path takes 5 s; in lockstep, the whole takes 8.25 s.
UNEVEN = [("a", 4, []), ("b", 1, ["a"]), ("c", 0.5, []), ("d", 4, ["c"]), ("e", 0.25, ["d"]), ("f", 0, ["b", "e"])]

Work = Callable[[int], Awaitable[Any]]


class Ticket(BaseModel):
    order_id: str
    risk: Literal["low", "high"]


class Verdict(BaseModel):
    approved: bool
    note: str


def message(number: int) -> str:
    return (
        f"Hello, my order #{number} arrived on Tuesday, and the glass lid of the kettle was cracked right across. "
        "The box was dented too. I bought it as a present for Saturday, so please tell me what you can do."
    )


def refund(order_id: str) -> str:
    with urlopen(f"{URL}/refunds", order_id.encode()) as paid:
        return paid.read().decode()


async def side_by_side(work: Work, numbers: range) -> list[Any]:
    places = asyncio.Semaphore(AT_A_TIME)

    async def one(number: int) -> Any:
        async with places:
            return await work(number)

    return await asyncio.gather(*map(one, numbers))


async def run(**tasks: Work) -> None:
    """The arguments are a task, how many times to do it before the clock starts, and how many times after."""
    work, warm_up, count = tasks[sys.argv[1]], int(sys.argv[2]), int(sys.argv[3])
    await side_by_side(work, range(count, count + warm_up))
    started, cpu_started = time.perf_counter(), time.process_time()
    outputs = await side_by_side(work, range(count))
    timed = {"seconds": time.perf_counter() - started, "cpu": time.process_time() - cpu_started, "outputs": outputs}
    await asyncio.to_thread(Path("result.json").write_text, json.dumps(timed))


async def wait_for_the_signal() -> None:
    """Returns when the benchmark says so, which lets two processes act at the same moment."""
    await asyncio.to_thread(lambda: urlopen(f"{URL}/signal", b"").close())
