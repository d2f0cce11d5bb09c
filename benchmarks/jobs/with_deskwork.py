"""The jobs on deskwork. Its flows and agents are in project/."""

import asyncio
from contextlib import suppress
from typing import Any

import job

from deskwork import DeskworkError, Team

team = Team.load()


async def ticket(number: int) -> Any:
    return (await team.arun("ticket", job.message(number))).output


async def uneven(number: int) -> Any:
    """Only the first is the uneven flow. The warm-up is a short one."""
    return (await team.arun("one_step", job.message(number)) if number else await team.arun("uneven")).status


async def chain(number: int) -> Any:
    return (await Team.load(str(number)).arun("chain")).status


async def submit(number: int) -> None:
    await team.asubmit("ticket", job.message(number))


async def ask(number: int) -> None:
    await team.arun("refund", job.message(number), run_id=str(number))


async def approve(number: int) -> None:
    await job.wait_for_the_signal()
    with suppress(DeskworkError):  # it is already decided
        await team.aresume(str(number), {"type": "approve"})


async def recover(number: int) -> str:
    run = await team.aresume(str(number))
    return run.reviews[0].reason if run.reviews else run.status


asyncio.run(
    job.run(ticket=ticket, uneven=uneven, chain=chain, submit=submit, ask=ask, approve=approve, recover=recover)
)
