"""Posts JSON to a model's endpoint. aiohttp does that in a fraction of the CPU time that httpx takes."""

import asyncio
import atexit
import json
from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress
from ssl import SSLContext
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from httpx2 import create_ssl_context

from deskwork.errors import DeskworkError

CONNECT_TIMEOUT = 8
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_pools: dict[asyncio.AbstractEventLoop, AsyncGenerator[aiohttp.ClientSession]] = {}


class Refused(Exception):
    """An error that the endpoint sent. Its fields are named as in providers' SDKs, so `diagnose` reads both."""

    def __init__(self, status_code: int, body: Any, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(body)
        self.status_code = status_code
        self.body = body
        self.response = SimpleNamespace(headers=headers or {})


class Transport:
    def __init__(self, base_url: str, path: str, key: str | None, *, azure: bool = False) -> None:
        address = urlsplit(base_url)
        self._url = address._replace(path=f"{address.path.rstrip('/')}/{path}").geturl()
        self._headers = {"Content-Type": "application/json", "Accept": "application/json"}
        if "@" not in address.netloc:  # or the name and password in the address take this header
            self._headers["Authorization"] = f"Bearer {key or 'none'}"
        if azure and key:
            self._headers["api-key"] = key
        self._proxy = _proxy_for(base_url)
        self._tls: SSLContext | bool = create_ssl_context() if address.scheme == "https" else True

    async def post(self, request: dict[str, Any]) -> Any:
        """The reply as JSON or, if it is none, as text."""
        content = json.dumps(request, ensure_ascii=False).encode(errors="replace")
        loop = asyncio.get_running_loop()
        session = await anext(_pools.get(loop) or _pools.setdefault(loop, _pool(loop)))
        try:
            async with session.post(
                self._url, data=content, headers=self._headers, proxy=self._proxy, ssl=self._tls
            ) as response:
                body: Any = await response.text("utf-8-sig", "replace")
        except aiohttp.ClientConnectorCertificateError as error:
            cause = f"its certificate is not trusted ({error.certificate_error})"
            raise DeskworkError(cause, "check base_url, or name its authority's file in SSL_CERT_FILE") from None
        except aiohttp.ClientError as error:
            raise ConnectionError from error
        with suppress(ValueError):
            body = json.loads(body)
        if response.status >= 300:
            raise Refused(
                response.status, body.get("error", body) if isinstance(body, dict) else body, response.headers
            )
        return body


def _proxy_for(url: str) -> str | None:
    """Looked up once. aiohttp's own `trust_env` takes two threads for each request, and ignores ALL_PROXY."""
    address, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or address.hostname in _LOOPBACK or proxy_bypass(address.netloc.rpartition("@")[2]):
        return None
    if proxy.lower().startswith("socks"):
        raise DeskworkError("the proxy is a SOCKS proxy, which is not supported", "put an HTTP proxy in HTTPS_PROXY")
    return proxy if "://" in proxy else f"http://{proxy}"


async def _pool(loop: asyncio.AbstractEventLoop) -> AsyncGenerator[aiohttp.ClientSession]:
    """The connections of one event loop. It is a generator because a loop closes those as it shuts down."""
    # `limits.concurrency` bounds the connections, and a model's `timeout` a call.
    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(sock_connect=CONNECT_TIMEOUT)
    try:
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as session:
            while True:
                yield session
    finally:
        del _pools[loop]


@atexit.register
def _close_pools() -> None:
    """Those of loops that never shut down, such as the background loop."""
    for loop, pool in list(_pools.items()):
        if loop.is_running():
            with suppress(TimeoutError):  # a tool may have blocked the loop
                asyncio.run_coroutine_threadsafe(pool.aclose(), loop).result(1)
        elif not loop.is_closed():
            loop.run_until_complete(pool.aclose())
