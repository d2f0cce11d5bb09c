"""What a failed model call means, and what to do about it."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from deskwork.errors import DeskworkError
from deskwork.models.dialects import Dialect
from deskwork.state.plain import brief
from deskwork.state.secrets import Secrets

_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance|spend_limit|usage_limit_exceeded|Arrearage|FreeTierOnly")
_TOO_LONG = re.compile(r"context_length_exceeded|maximum context length|Range of input length|exceed_context_size")
_FILTERED = re.compile(r"content_filter|data_inspection_failed|Content Exists Risk", re.IGNORECASE)
_SETTING_FOR = {
    "response_format": "set `structured_output: json_object` or `prompt` for it",
    "max_completion_tokens": "set `limit_parameter` for it",
    "temperature": "set `extra_body: {temperature: null}` for it",
    "seed": "set `extra_body: {seed: null}` for it",
}


@dataclass
class Fault:
    kind: Literal["down", "timeout", "too_long", "lasting", "unreadable"]
    """`down` may pass in a moment; `too_long` and `lasting` will not pass by trying again."""
    cause: str
    fix: str | None = None
    retry_after: float | None = None

    @property
    def may_be_billed(self) -> bool:
        return self.kind in ("timeout", "unreadable")


def diagnose(error: Exception, dialect: Dialect, key_variable: str | None, secrets: Secrets) -> Fault:
    if isinstance(error, DeskworkError):
        return Fault("lasting", error.cause, error.fix)
    # Before anything is shortened, or the start of a key would get through.
    body = secrets.scrub(getattr(error, "body", None) or str(error))
    status = getattr(error, "status_code", None)
    if isinstance(status, int):
        return _refused(error, status, body, dialect, key_variable)
    if any(re.search("Connection|Timeout", kind.__name__) for kind in type(error).__mro__):
        return Fault("down", "it cannot be reached", "check base_url and that the server is up, then resume the run")
    return Fault("unreadable", f"its reply could not be read: {type(error).__name__}: {brief(str(body), 300)}")


def _refused(error: Exception, status: int, body: Any, dialect: Dialect, key_variable: str | None) -> Fault:
    whole = str(body)
    said = f"HTTP {status}: {brief(body.get('message', body) if isinstance(body, dict) else whole, 300)}"
    # DashScope says insufficient_quota when it means tokens a minute.
    throttled = status == 429 and dialect.provider == "dashscope"
    if status == 402 or (_NO_CREDIT.search(whole) and not throttled):
        return Fault(
            "lasting", f"the account has no credit ({said})", "add credit or raise its quota, then resume the run"
        )
    if status in (401, 403):
        fix = f"put a valid key in {key_variable}" if key_variable else "name the key's variable in api_key_env"
        return Fault("lasting", f"the API key was refused ({said})", f"{fix}, then resume the run")
    if status == 413 or _TOO_LONG.search(whole):
        return Fault("too_long", f"the prompt is too long for it ({said})")
    if _FILTERED.search(whole):
        return Fault("lasting", f"its content filter refused the request ({said})")
    if status in (200, 408, 409, 429) or status >= 500:
        cause = f"it is {'rate limiting' if status == 429 else 'not available'} ({said})"
        wait = _retry_after(error)
        fix = "resume the run later, or give the model a `fallback`"
        return Fault("down", cause, fix, wait if wait and 0 < wait < math.inf else None)
    if status == 404 or "Model Not Exist" in whole:
        return Fault("lasting", f"the model or the address is unknown ({said})", "check `name` and `base_url`")
    hint = next((fix for field, fix in _SETTING_FOR.items() if field in whole), None)
    return Fault("lasting", f"it refused the request ({said})", hint)


def _retry_after(error: Exception) -> float | None:
    headers = getattr(getattr(error, "response", None), "headers", {})
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, TypeError):
        return (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds()
    return None
