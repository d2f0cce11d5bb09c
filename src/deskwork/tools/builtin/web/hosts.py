"""Which hosts a web tool may call."""

import asyncio
from collections.abc import Iterable
from ipaddress import ip_address
from typing import Any

import httpx

from deskwork.errors import ToolError
from deskwork.tools.builtin.web.exchange import Trace

ANY_PUBLIC_HOST = "*"


def is_named(url: httpx.URL, hosts: Iterable[str]) -> bool:
    """Whether an entry such as example.com, *.example.com or example.com:8443 covers the address."""
    port = url.port or (443 if url.scheme == "https" else 80)
    names = {url.host, url.raw_host.decode()}
    spellings = {
        spelling
        for name in (f"[{name}]" if ":" in name else name.rstrip(".") for name in names)
        for spelling in (name, f"{name}:{port}")
    }
    for host in (host.lower().split("://")[-1].rstrip("/") for host in hosts):
        if host in spellings or (host.startswith("*.") and any(name.endswith(host[1:]) for name in spellings)):
            return True
    return False


async def permit(url: httpx.URL, hosts: list[str]) -> Trace | None:
    """Raises ToolError unless the address may be called. The result, if any, must watch the connection."""
    if url.scheme not in ("http", "https") or not url.host:
        raise ToolError(f"{str(url)!r:.100} is not a web address", "start it with https:// or http://")
    if is_named(url, hosts):
        return None
    if ANY_PUBLIC_HOST not in hosts:
        allowed = f"use {', '.join(hosts)}, or " if hosts else ""
        raise ToolError(f"{url.netloc.decode()} is not an allowed host", f"{allowed}grant it under `hosts`")
    name = url.raw_host.decode()
    try:
        found = await asyncio.get_running_loop().getaddrinfo(name, None)
    except (OSError, UnicodeError) as error:
        raise ToolError(f"{url.host} could not be reached: {error}") from None
    for *_, address in found:
        _refuse_private(url, str(address[0]))
    return _peer_check(url)


def _peer_check(url: httpx.URL) -> Trace:
    """A name can resolve differently the second time, so the connection's own peer is checked before it is used."""
    direct = False

    async def trace(event: str, details: dict[str, Any]) -> None:
        nonlocal direct
        if event == "connection.connect_tcp.started":
            direct = details["host"] == url.raw_host.decode()  # or else it leads to the user's proxy
        elif event == "connection.connect_tcp.complete" and direct:
            stream = details["return_value"]
            try:
                _refuse_private(url, stream.get_extra_info("server_addr")[0])
            except ToolError:
                await stream.aclose()
                raise

    return trace


def _refuse_private(url: httpx.URL, address: str) -> None:
    parsed = ip_address(address)
    if not (getattr(parsed, "ipv4_mapped", None) or parsed).is_global:
        raise ToolError(f"{url.host} is on a private network, which * does not cover", "name it under `hosts`")
