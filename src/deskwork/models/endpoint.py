"""The client for an OpenAI-compatible endpoint. Importing it is slow, so that waits for the first call."""

import json
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI

from deskwork.errors import InputError
from deskwork.models.transport import Refused, Transport
from deskwork.state.plain import plain


class Endpoint(ChatOpenAI):
    """ChatOpenAI drops reasoning text in both directions, and loses a whole reply over one careless tool call.

    Its `async_client` is a Transport, because the OpenAI SDK would double the CPU time of a call.
    """

    async def _agenerate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        payload = self._get_request_payload(messages)
        for message, sent in zip(messages, payload["messages"], strict=True):
            sent.update(message.additional_kwargs)
        body = await self.async_client.post(payload | kwargs.get("extra_body", {}))
        return ChatResult(generations=[ChatGeneration(message=_as_read(body))])


def connect(base_url: str, name: str, key: str | None, *, azure: bool = False) -> Endpoint:
    """It blocks while it reads the system's proxy and certificates."""
    transport = Transport(base_url, "chat/completions", key, azure=azure)
    # Given both clients, ChatOpenAI builds none of the SDK's. Only the transport has the key, so no tracer sees it.
    return Endpoint(
        model=name, client=transport, async_client=transport, use_responses_api=False, disable_streaming=True
    )


def _as_read(body: Any) -> AIMessage:
    if isinstance(body, dict) and (error := body.get("error")):
        # It came with HTTP 200, as from a gateway that had already sent its headers.
        code = str(error.get("code")) if isinstance(error, dict) else ""
        raise Refused(int(code) if code.isdecimal() and 400 <= int(code) < 600 else 200, error)
    if not (isinstance(body, dict) and body.get("choices")):
        raise ValueError(f"it is not a chat completion: {body}")
    choice, usage = body["choices"][0], body.get("usage") or {}
    said = choice["message"]
    read = int(usage.get("prompt_tokens") or 0)
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
    # Some endpoints bill reasoning but count it only in the total.
    written = max(int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - read)
    return AIMessage(
        said.get("content") or "",
        additional_kwargs={
            "reasoning_content": str(said.get("reasoning_content") or said.get("reasoning") or ""),
            "refusal": said.get("refusal"),
            "deskwork_calls": [_call(call.get("function") or {}) for call in said.get("tool_calls") or []],
        },
        response_metadata={"finish_reason": choice.get("finish_reason")},
        usage_metadata={"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
        | {"input_token_details": {"cache_read": int(cached or 0)}},
    )


def _call(function: dict[str, Any]) -> dict[str, Any]:
    """The arguments stay text if they are not JSON."""
    arguments: Any = function.get("arguments") or {}
    with suppress(TypeError, ValueError, RecursionError, InputError):
        arguments = plain(json.loads(arguments, strict=False))
    return {"name": str(function.get("name") or ""), "args": arguments}
