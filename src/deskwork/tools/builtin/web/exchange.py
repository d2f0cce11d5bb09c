"""One HTTP request and its reply, bounded in time and size, with failures told apart by whether it was sent."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx

from deskwork.errors import ToolError
from deskwork.loop import in_thread
from deskwork.state.plain import brief
from deskwork.tools.services import OutcomeUnknown, unlogged_addresses

MAX_BYTES = 5_000_000
SECONDS = 60

Trace = Callable[[str, dict[str, Any]], Awaitable[None]]
_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.UnsupportedProtocol)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    content: bytes
    too_large: bool = False

    @property
    def text(self) -> str:
        content_type = [(name, value) for name, value in self.headers.raw if name.lower() == b"content-type"]
        return httpx.Response(self.status, headers=content_type, content=self.content).text

    @property
    def summary(self) -> str:
        """For an error message. An error page is mostly markup, and says no more than its status."""
        is_page = "html" in self.headers.get("content-type", "") and self.content.lstrip().startswith(b"<")
        said = httpx.codes.get_reason_phrase(self.status) if is_page else brief(self.text, 300)
        return f"HTTP {self.status} {said}".strip()


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def request(method: str, url: httpx.URL | str, headers: dict[str, str] | None = None, **body: Any) -> httpx.Request:
    for name, value in (headers or {}).items():
        if not (name + value).isprintable() or not (name + value).isascii():
            raise ToolError(f"the header {name!r} holds a line break or a character that is not ASCII")
    try:
        made = httpx.Request(method, url, headers=headers, **body)
    except httpx.InvalidURL:
        raise ToolError("the address is not a valid URL") from None
    made.headers.setdefault("User-Agent", "deskwork")
    made.headers.setdefault("Accept-Encoding", "gzip")
    return made


async def exchange(sent: httpx.Request, peer: str, trace: Trace | None = None) -> Reply:
    """Follows no redirect. Messages name `peer` and never the address, which may be a secret."""
    sent.extensions = {"timeout": httpx.Timeout(None, connect=10).as_dict(), "trace": trace}
    client = await in_thread(lambda: httpx.AsyncClient(verify=_certificates()))
    failure = ToolError if sent.method == "GET" else OutcomeUnknown
    try:
        with unlogged_addresses():
            async with asyncio.timeout(SECONDS), client:
                response = await client.send(sent, stream=True)
                content = bytearray()
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > MAX_BYTES:
                        return Reply(response.status_code, response.headers, b"", too_large=True)
                return Reply(response.status_code, response.headers, bytes(content))
    except _UNSENT as error:
        raise ToolError(f"{peer} could not be reached: {str(error) or 'no answer'}") from None
    except TimeoutError:
        raise failure(f"{peer} did not answer within {SECONDS} s") from None
    except httpx.HTTPError as error:
        raise failure(f"the call to {peer} broke off: {str(error) or type(error).__name__}") from None
