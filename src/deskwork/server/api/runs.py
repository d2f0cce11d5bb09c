"""The routes of stored runs."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Header, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict

from deskwork.errors import DeskworkError
from deskwork.server.api.gate import Calling, guarded_router, service_of
from deskwork.server.service import Service
from deskwork.state.run import Run
from deskwork.store.listing import Page, RunFilter, RunSummary

router = guarded_router("runs")
POLL = 0.2
KEEP_ALIVE = 10


class Replay(BaseModel):
    model_config = ConfigDict(extra="forbid")

    from_step: str | None = None


@router.get("/api/runs")
async def list_runs(wanted: Annotated[RunFilter, Query()], service: Calling) -> Page[RunSummary]:
    """Newest first."""
    return await service.runs(wanted)


@router.get("/api/runs/{run_id}")
async def get_run(run_id: str, service: Calling) -> Run:
    return await service.run(run_id)


@router.get("/api/runs/{run_id}/trace")
async def get_trace(run_id: str, service: Calling) -> Page[dict[str, Any]]:
    """Every call, check and review, oldest first."""
    return Page[dict[str, Any]](items=await service.trace(run_id), next=None)


@router.post("/api/runs/{run_id}/cancel")
async def cancel_run(run_id: str, service: Calling) -> Run:
    return await service.cancel(run_id)


@router.post("/api/runs/{run_id}/resume", status_code=202)
async def resume_run(run_id: str, service: Calling) -> Run:
    """Hands a run that failed, or whose process died, to the workers."""
    return await service.resume(run_id)


@router.post("/api/runs/{run_id}/replay", responses={202: {"model": Run, "description": "The new run"}})
async def replay_run(run_id: str, service: Calling, reply: Response, body: Replay | None = None) -> Run:
    """Gives the run with its first `difference`, calling nothing. With `from_step`, starts a new run from there."""
    if body is None or body.from_step is None:
        return await service.replay(run_id)
    reply.status_code = 202
    return await service.rerun(run_id, body.from_step)


@router.get(
    "/api/runs/{run_id}/events",
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {}}}, 204: {"description": "It has ended, with no more events"}},
)
async def follow_run(
    run_id: str,
    service: Calling,
    request: Request,
    after: Annotated[int, Header(alias="Last-Event-ID", ge=0, lt=2**63)] = 0,
) -> Response:
    """Server-sent events, from the first or from after `Last-Event-ID`, until the run has ended."""
    happened, last = await service.events(run_id, after, 1)
    if last and not happened:
        return Response(status_code=204)  # which tells an EventSource not to connect again
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(_stream(service, request, run_id, after), 200, headers, "text/event-stream")


async def _stream(service: Service, request: Request, run_id: str, after: int) -> AsyncIterator[str]:
    checked_at = time.monotonic()
    with suppress(DeskworkError):  # the client connects again, and is told why then
        while not request.app.state.is_stopping():
            happened, last = await service.events(run_id, after)
            for event in happened:
                after = event["id"]
                yield f"id: {after}\nevent: {event['type']}\ndata: {json.dumps(event)}\n\n"
            if last:
                return
            if time.monotonic() - checked_at > KEEP_ALIVE:
                service, checked_at = await service_of(request), time.monotonic()  # its token may have been revoked
                yield ":\n\n"
            await asyncio.sleep(POLL)
