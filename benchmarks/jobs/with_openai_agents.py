"""The ticket job on the OpenAI Agents SDK. A SQLite session keeps each ticket's conversation."""

import asyncio
from contextlib import closing
from typing import Any

import job
from agents import Agent, Runner, SQLiteSession, set_default_openai_api

set_default_openai_api("chat_completions")
analyst = Agent(name="analyst", instructions=job.ANALYST, model="mock", output_type=job.Ticket)
writer = Agent(name="writer", instructions=job.WRITER, model="mock")
reviewer = Agent(name="reviewer", instructions=job.REVIEWER, model="mock", output_type=job.Verdict)


async def ticket(number: int) -> Any:
    with closing(SQLiteSession(str(number), "runs.sqlite")) as session:
        found = (await Runner.run(analyst, job.message(number), session=session)).final_output
        reply = (await Runner.run(writer, found.model_dump_json(), session=session)).final_output
        verdict = (await Runner.run(reviewer, reply, session=session)).final_output
    return {"ticket": found.model_dump(), "reply": reply, "verdict": verdict.model_dump()}


asyncio.run(job.run(ticket=ticket))
