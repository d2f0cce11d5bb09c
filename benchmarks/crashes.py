"""What is done twice after SIGKILL, and after two approvals at once. The job is analyse, approve, refund, reply."""

import asyncio
from collections import Counter
from typing import Any

from benchmarks.trials import Trial, Unfair, new_trial

# The other peers leave recovery from a crash to an outside engine.
DURABLE = ("deskwork", "langgraph", "crewai")
TICKETS = 5


async def crashes(rounds: int) -> dict[str, dict[str, Any]]:
    cases = {
        "killed inside the refund": lambda name: _killed_inside(name, "refund"),
        "killed inside the next model call": lambda name: _killed_inside(name, "writer"),
        "approved by two processes at once": _approved_twice,
    }
    return {title: {name: await case(name) for name in DURABLE} for title, case in cases.items()}


async def _killed_inside(name: str, act: str) -> dict[str, Any]:
    async with new_trial() as trial:
        await _pause_for_approval(trial, name)
        mock = trial.mock
        mock.hung = {(act, number) for number in range(TICKETS)}
        mock.signal.set()
        process = trial.start_job(name, "approve", TICKETS)
        await trial.until(lambda: mock.hung <= mock.done.keys())
        await asyncio.sleep(1)  # whatever it stores in the background gets time to land
        process.kill()
        process.wait()
        mock.hung = set()
        ends = Counter((await trial.job(name, "recover", TICKETS))["outputs"])
        if ends.keys() - {"succeeded", "unknown_outcome"}:
            raise Unfair(f"{name} did not recover: {ends}")
        return _repeats(trial, name) | {"asked": ends["unknown_outcome"]}


async def _approved_twice(name: str) -> dict[str, Any]:
    async with new_trial(seconds_a_call=0.1) as trial:
        await _pause_for_approval(trial, name)
        processes = [trial.start_job(name, "approve", TICKETS) for _ in range(2)]
        await trial.until(lambda: trial.mock.waiting == 2 * TICKETS)
        trial.mock.signal.set()
        await asyncio.gather(*map(trial.end_of, processes))
        return _repeats(trial, name) | {"asked": 0}


async def _pause_for_approval(trial: Trial, name: str) -> None:
    await trial.job(name, "ask", TICKETS)
    if trial.mock.done != {("analyst", number): 1 for number in range(TICKETS)}:
        raise Unfair(f"{name} did not stop for approval")


def _repeats(trial: Trial, name: str) -> dict[str, int]:
    done = trial.mock.done
    if not all(done["refund", number] for number in range(TICKETS)):
        raise Unfair(f"{name} lost a refund")
    refunds = sum(times - 1 for (act, _), times in done.items() if act == "refund")
    return {"refunds": refunds, "calls": sum(times - 1 for times in done.values()) - refunds}
