"""The ticket job on pydantic-ai, which stores nothing."""

import asyncio
from typing import Any

import job
from pydantic_ai import Agent, NativeOutput
from pydantic_ai.models.openai import OpenAIChatModel

model = OpenAIChatModel("mock")
analyst = Agent(model, instructions=job.ANALYST, output_type=NativeOutput(job.Ticket))
writer = Agent(model, instructions=job.WRITER)
reviewer = Agent(model, instructions=job.REVIEWER, output_type=NativeOutput(job.Verdict))


async def ticket(number: int) -> Any:
    found = (await analyst.run(job.message(number))).output
    reply = (await writer.run(found.model_dump_json())).output
    verdict = (await reviewer.run(reply)).output
    return {"ticket": found.model_dump(), "reply": reply, "verdict": verdict.model_dump()}


asyncio.run(job.run(ticket=ticket))
