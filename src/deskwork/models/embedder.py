"""Texts as vectors, from the local model or from an OpenAI-compatible endpoint."""

import logging
import os
import time
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from unicodedata import normalize
from urllib.parse import SplitResult, urlsplit

import httpx

from deskwork.errors import DeskworkError
from deskwork.models.embedded import serve
from deskwork.spec.settings import EMBEDDING_MODEL, Embeddings
from deskwork.state.plain import brief
from deskwork.state.secrets import Secrets

AT_ONCE = 10
"""Texts in one request. DashScope takes no more."""
LONGEST_LOCAL = 500
"""Characters. Each is at most one token, and the local model reads 512."""
LONGEST_HOSTED = 2000
TIMEOUT = httpx.Timeout(120, connect=8)
REST = 60
"""Seconds for which it is left alone after a failure."""


class Embedder:
    def __init__(self, settings: Embeddings, root: Path) -> None:
        self._settings = settings
        self._root = root
        self.name = str(settings.local or settings.name)
        loopback = urlsplit(settings.base_url or "//localhost").hostname in ("127.0.0.1", "localhost", "::1")
        self._client = httpx.Client(timeout=TIMEOUT, trust_env=not loopback)
        self._resting_until = 0.0

    @classmethod
    def of(cls, setting: Embeddings | bool, root: Path) -> "Embedder | None":
        if isinstance(setting, Embeddings):
            return cls(setting, root)
        return cls(Embeddings(local=EMBEDDING_MODEL), root) if setting and find_spec("xllamacpp") else None

    def vectors(self, texts: Sequence[str]) -> list[list[float]] | None:
        """Blocks. None if it cannot be reached, since a search still has its keywords."""
        if time.monotonic() < self._resting_until:
            return None
        try:
            return self.ask(texts)
        except DeskworkError as error:
            # The default model may be out of reach for good, as behind a firewall, and each try would hold up a step.
            self._resting_until = time.monotonic() + REST * (60 if self._settings.local else 1)
            logging.getLogger("deskwork").warning("searching by keyword only, because %s", error)
            return None

    def ask(self, texts: Sequence[str]) -> list[list[float]]:
        try:
            return self._post(texts)
        except (DeskworkError, httpx.HTTPError, LookupError, TypeError, ValueError) as error:
            cause = brief(Secrets(filter(None, [self._settings.api_key_env])).scrub(str(error)), 400)
            raise DeskworkError(f"the embedding model {self.name} failed: {cause}") from None

    def _post(self, texts: Sequence[str]) -> list[list[float]]:
        address, key = self._reach()
        longest = LONGEST_LOCAL if self._settings.local else LONGEST_HOSTED
        reply = self._client.post(
            address._replace(path=f"{address.path.rstrip('/')}/embeddings").geturl(),
            json={"model": self.name, "input": [normalize("NFKC", text)[:longest].strip() or "-" for text in texts]},
            headers={"Authorization": f"Bearer {key}"} if key else {},
        )
        if reply.is_error:
            raise DeskworkError(f"HTTP {reply.status_code}: {reply.text}")
        vectors = [row["embedding"] for row in sorted(reply.json()["data"], key=lambda row: row.get("index", 0))]
        if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1:
            raise DeskworkError("its reply does not hold one vector for each text")
        return [list(map(float, vector)) for vector in vectors]

    def _reach(self) -> tuple[SplitResult, str | None]:
        settings = self._settings
        if settings.local:
            server = serve(settings.local, self._root, embeds=True)
            return urlsplit(server.base_url), server.api_key
        if settings.api_key_env and not os.environ.get(settings.api_key_env):
            raise DeskworkError(f"{settings.api_key_env} is not set")
        return urlsplit(str(settings.base_url)), os.environ.get(settings.api_key_env or "", "").strip()
