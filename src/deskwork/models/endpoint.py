"""The client for an OpenAI-compatible endpoint. Importing it is slow, so that waits for the first call."""

import json
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI

from deskwork.errors import InputError
from deskwork.state.plain import plain

CONNECT_TIMEOUT = 8


class ErrorInReply(Exception):
    """An error that came with HTTP 200, as from a gateway that had already sent its headers."""

    def __init__(self, body: Any) -> None:
        super().__init__(body)
        self.body = body
        code = str(body.get("code")) if isinstance(body, dict) else ""
        self.status_code = int(code) if code.isdecimal() and 400 <= int(code) < 600 else 200


class Endpoint(ChatOpenAI):
    """ChatOpenAI drops reasoning text in both directions, and loses a whole reply over one careless tool call."""

    def _get_request_payload(self, input_: Any, *, stop: list[str] | None = None, **kwargs: Any) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        for message, sent in zip(input_, payload["messages"], strict=True):
            sent.update(message.additional_kwargs)
        return payload

    def _create_chat_result(self, response: Any, generation_info: dict[str, Any] | None = None) -> ChatResult:
        body = response.model_dump(warnings=False) if isinstance(response, openai.BaseModel) else {}
        if body.get("error"):
            raise ErrorInReply(body["error"])
        if not body.get("choices"):
            raise ValueError(f"it is not a chat completion: {body or response}")
        choice, usage = body["choices"][0], body.get("usage") or {}
        said = choice["message"]
        message = AIMessage(
            said.get("content") or "",
            additional_kwargs={
                "reasoning_content": str(said.get("reasoning_content") or said.get("reasoning") or ""),
                "refusal": said.get("refusal"),
                "deskwork_calls": [_call(call.get("function") or {}) for call in said.get("tool_calls") or []],
            },
            response_metadata={"finish_reason": choice.get("finish_reason")},
        )
        read = int(usage.get("prompt_tokens") or 0)
        # Some endpoints bill reasoning but count it only in the total.
        written = max(int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - read)
        message.usage_metadata = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
        return ChatResult(generations=[ChatGeneration(message=message)])


def _call(function: dict[str, Any]) -> dict[str, Any]:
    """The arguments stay text if they are not JSON."""
    arguments: Any = function.get("arguments") or {}
    with suppress(TypeError, ValueError, RecursionError, InputError):
        arguments = plain(json.loads(arguments, strict=False))
    return {"name": str(function.get("name") or ""), "args": arguments}


def connect(base_url: str, name: str, key: str | None, *, azure: bool = False) -> Endpoint:
    address = urlsplit(base_url)
    loopback = address.hostname in ("127.0.0.1", "localhost", "::1")

    # Async, so that no sync client is built. Never None, or the SDK would send OPENAI_API_KEY to any endpoint.
    async def api_key() -> str:
        return key or "none"

    return Endpoint(
        model=name,
        base_url=address._replace(query="").geturl(),
        default_query=dict(parse_qsl(address.query)),
        api_key=api_key,
        default_headers={"api-key": key} if azure and key else None,
        max_retries=0,
        timeout=openai.Timeout(None, connect=CONNECT_TIMEOUT),
        http_async_client=openai.DefaultAsyncHttpxClient(trust_env=not loopback),
        use_responses_api=False,
        disable_streaming=True,
    )
