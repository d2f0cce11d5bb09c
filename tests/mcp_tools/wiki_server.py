"""A real MCP server for the tests: over stdio, or over HTTP when it is given a port."""

import asyncio
import os
import sys
import time
from pathlib import Path

import uvicorn
from mcp import types
from mcp.server import MCPServer
from starlette.responses import Response


class Wiki(MCPServer):
    async def _handle_list_tools(self, context, params):
        """Three tools a page, and the first cursor is the empty string."""
        tools = await self.list_tools()
        start = 0 if params is None or params.cursor is None else int(params.cursor or 3)
        cursor = None if start + 3 >= len(tools) else "" if start == 0 else str(start + 3)
        return types.ListToolsResult(tools=tools[start : start + 3], next_cursor=cursor)


wiki = Wiki("wiki", log_level="CRITICAL")
notes = []


@wiki.tool(annotations=types.ToolAnnotations(read_only_hint=True))
def page(title: str) -> str:
    """Read a page."""
    if title != "退款":
        raise LookupError(title)
    return "七天内可退"


@wiki.tool(annotations=types.ToolAnnotations(idempotent_hint=True))
def variable(name: str) -> str | None:
    return os.environ.get(name)


@wiki.tool()
def note(text: str) -> dict:
    notes.append(text)
    return {"notes": notes, "pid": os.getpid()}


@wiki.tool()
def delete(title: str) -> None:
    raise LookupError(title)


@wiki.tool()
def crash() -> None:
    with Path("crashes").open("a") as file:
        file.write("once\n")
    print("out of memory", file=sys.stderr, flush=True)
    os._exit(1)


@wiki.tool()
async def slow() -> None:
    await asyncio.sleep(600)


@wiki.tool()
async def freeze() -> None:
    print("waiting for a lock", file=sys.stderr, flush=True)
    time.sleep(600)  # noqa: ASYNC251


@wiki.resource("wiki://policy", description="The refund policy")
def policy() -> str:
    return "Refunds within seven days."


@wiki.resource("wiki://people/{name}")
def person(name: str) -> str:
    return f"{name} works here."


def serve_http(port, handshake_only):
    app = wiki.streamable_http_app()

    async def guarded(scope, receive, send):
        headers = dict(scope.get("headers", []))
        if scope["type"] == "http" and headers.get(b"authorization") != b"Bearer wiki-secret":
            return await Response(status_code=401)(scope, receive, send)
        if handshake_only and headers.get(b"mcp-method") == b"server/discover":
            return await Response(status_code=400)(scope, receive, send)
        return await app(scope, receive, send)

    uvicorn.run(guarded, host="127.0.0.1", port=port, log_level="critical")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        serve_http(int(sys.argv[1]), "sessions" in sys.argv)
    else:
        wiki.run()
