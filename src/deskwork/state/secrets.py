"""Keeps keys and secrets out of whatever is recorded or shown."""

import os
from collections.abc import Iterable
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlsplit

from deskwork.state.plain import strings_in

T = TypeVar("T")
# Local servers take placeholder keys such as "none", which must not be blanked out of ordinary text.
SHORTEST_KEY = 8
SHORTEST_SECRET = 4


class Secrets:
    def __init__(self, keys: Iterable[str] = (), secrets: Iterable[str] = ()) -> None:
        """Both are names of environment variables."""
        found = [(name, SHORTEST_KEY) for name in keys] + [(name, SHORTEST_SECRET) for name in secrets]
        values = {
            form: name
            for name, shortest in found
            for form in _forms(os.environ.get(name, "").strip())
            if len(form) >= shortest
        }
        self._values = sorted(values.items(), key=lambda pair: -len(pair[0]))

    def scrub(self, value: T) -> T:
        scrubbed: T = self._scrub(value) if self._values else value
        return scrubbed

    def _scrub(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._scrub(key): self._scrub(part) for key, part in value.items()}
        if isinstance(value, list):
            return [self._scrub(part) for part in value]
        if isinstance(value, str):
            for secret, name in self._values:
                value = value.replace(secret, f"[secret {name}]")
        return value


def _forms(value: str) -> list[str]:
    try:
        password = urlsplit(value).password or ""
    except ValueError:
        password = ""
    in_address = [password, unquote(password)] if len(password) >= SHORTEST_KEY else []
    return [value, quote(value, safe=""), repr(value)[1:-1], *in_address]


def variables_named(settings: Any) -> list[str]:
    """The variables that settings name, under keys that end in `_env`."""
    if not isinstance(settings, dict):
        return []
    return [
        name
        for key, part in settings.items()
        for name in (strings_in(part) if key.endswith("_env") else variables_named(part))
    ]
