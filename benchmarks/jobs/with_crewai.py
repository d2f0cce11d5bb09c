"""The jobs as CrewAI Flows that persist their state. A Flow of direct model calls is the lightest way to use it."""

import asyncio
import json
from contextlib import suppress
from typing import Any

import job
from crewai import LLM
from crewai.flow import Flow, human_feedback, listen, persist, start
from crewai.flow.async_feedback import HumanFeedbackPending
from crewai.flow.flow import FlowState
from crewai.flow.persistence import SQLiteFlowPersistence

llm = LLM(model="openai/mock", base_url=job.URL, temperature=0)
store = SQLiteFlowPersistence("runs.sqlite")


class State(FlowState):
    message: str = ""
    ticket: dict[str, str] | None = None
    approved: bool = False
    refund: str = ""
    reply: str = ""
    verdict: dict[str, Any] | None = None


async def call(role: str, text: str, shape: Any = None) -> Any:
    reply = await llm.acall(
        [{"role": "system", "content": role}, {"role": "user", "content": text}], response_model=shape
    )
    return reply.model_dump() if shape else reply


@persist(store)
class Tickets(Flow[State]):
    @start()
    async def analyse(self) -> None:
        self.state.ticket = await call(job.ANALYST, self.state.message, job.Ticket)

    @listen(analyse)
    async def write(self) -> None:
        self.state.reply = await call(job.WRITER, json.dumps(self.state.ticket))

    @listen(write)
    async def review(self) -> None:
        self.state.verdict = await call(job.REVIEWER, self.state.reply, job.Verdict)


class Inbox:
    def request_feedback(self, context: Any, flow: Flow) -> str:
        if flow.state.approved:
            return "yes"
        raise HumanFeedbackPending(context=context)


@persist(store)
class Refunds(Flow[State]):
    """A restored flow starts from its top, so each method first looks in the state for work already done."""

    @start()
    @human_feedback(message="Refund this order?", provider=Inbox())
    async def analyse(self) -> Any:
        self.state.ticket = self.state.ticket or await call(job.ANALYST, self.state.message, job.Ticket)
        return self.state.ticket

    @listen(analyse)
    async def note_approval(self) -> None:
        self.state.approved = True

    @listen(note_approval)
    def pay(self) -> None:
        self.state.refund = self.state.refund or job.refund(self.state.ticket["order_id"])

    @listen(pay)
    async def write(self) -> None:
        self.state.reply = self.state.reply or await call(job.WRITER, json.dumps(self.state.ticket))


async def ticket(number: int) -> Any:
    flow = Tickets(suppress_flow_events=True)
    await flow.kickoff_async({"message": job.message(number)})
    return flow.state.model_dump(include={"ticket", "reply", "verdict"})


async def ask(number: int) -> None:
    await Refunds(persistence=store).kickoff_async({"id": str(number), "message": job.message(number)})


async def approve(number: int) -> None:
    await job.wait_for_the_signal()
    with suppress(ValueError):  # it is no longer pending
        await Refunds.from_pending(str(number), store).resume_async("yes")


async def recover(number: int) -> str:
    flow = Refunds(persistence=store)
    await flow.kickoff_async({"id": str(number)})
    return "succeeded" if flow.state.reply else "unfinished"


asyncio.run(job.run(ticket=ticket, ask=ask, approve=approve, recover=recover))
