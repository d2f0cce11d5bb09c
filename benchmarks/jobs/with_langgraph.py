"""The jobs on plain LangGraph, with ChatOpenAI and the SQLite saver."""

import asyncio
import json
from functools import cache, partial
from typing import Any, TypedDict

import job
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

model = ChatOpenAI(model="mock", temperature=0)
analyst, reviewer = model.with_structured_output(job.Ticket), model.with_structured_output(job.Verdict)


class State(TypedDict, total=False):
    message: str
    ticket: dict[str, str]
    reply: str
    verdict: dict[str, Any]


async def analyse(state: State) -> State:
    return {"ticket": (await analyst.ainvoke([("system", job.ANALYST), ("user", state["message"])])).model_dump()}


async def write(state: State) -> State:
    return {"reply": (await model.ainvoke([("system", job.WRITER), ("user", json.dumps(state["ticket"]))])).text}


async def review(state: State) -> State:
    return {"verdict": (await reviewer.ainvoke([("system", job.REVIEWER), ("user", state["reply"])])).model_dump()}


async def approval(state: State) -> None:
    interrupt(state["ticket"])


def refund(state: State) -> None:
    job.refund(state["ticket"]["order_id"])


async def wait(seconds: float, state: State) -> None:
    await model.ainvoke(f"Take {seconds} s.")


def uneven_graph() -> StateGraph:
    graph = StateGraph(State)
    for name, seconds, needs in job.UNEVEN:
        graph.add_node(name, partial(wait, seconds)).add_edge(needs or START, name)
    return graph


def thread(number: int) -> dict[str, Any]:
    return {"configurable": {"thread_id": str(number)}}


async def main() -> None:
    async with AsyncSqliteSaver.from_conn_string("runs.sqlite") as saver:

        @cache
        def chain(*nodes: Any) -> Any:
            return StateGraph(State).add_sequence(nodes).add_edge(START, nodes[0].__name__).compile(saver)

        refunding = partial(chain, analyse, approval, refund, write)

        async def ticket(number: int) -> Any:
            state = await chain(analyse, write, review).ainvoke({"message": job.message(number)}, thread(number))
            return {key: state[key] for key in ("ticket", "reply", "verdict")}

        async def one_step(number: int) -> None:
            await chain(analyse).ainvoke({"message": job.message(number)}, thread(number))

        async def uneven(number: int) -> None:
            await (one_step(number) if number else uneven_graph().compile(saver).ainvoke({}, thread(number)))

        # "sync" is its safest setting: a step's checkpoint is stored before the next step starts.
        async def ask(number: int) -> None:
            await refunding().ainvoke({"message": job.message(number)}, thread(number), durability="sync")

        async def approve(number: int) -> None:
            await job.wait_for_the_signal()
            if (await refunding().aget_state(thread(number))).interrupts:
                await refunding().ainvoke(Command(resume=True), thread(number), durability="sync")

        async def recover(number: int) -> str:
            await refunding().ainvoke(None, thread(number), durability="sync")
            return "succeeded"

        await job.run(ticket=ticket, one_step=one_step, uneven=uneven, ask=ask, approve=approve, recover=recover)


asyncio.run(main())
