"""The client for an OpenAI-compatible endpoint. Importing it is slow, so that waits for the first call."""

from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

CONNECT_TIMEOUT = 8


class Endpoint(ChatOpenAI):
    """ChatOpenAI drops reasoning text in both directions, and some endpoints refuse a tool loop without it."""

    def _get_request_payload(self, input_: Any, *, stop: list[str] | None = None, **kwargs: Any) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        for message, sent in zip(input_, payload["messages"], strict=True):
            sent.update(message.additional_kwargs)
        return payload

    def _create_chat_result(self, response: Any, generation_info: dict[str, Any] | None = None) -> ChatResult:
        result = super()._create_chat_result(response, generation_info)
        message = response.choices[0].message
        if reasoning := getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None):
            result.generations[0].message.additional_kwargs["reasoning_content"] = str(reasoning)
        return result


def connect(base_url: str, name: str, key: str | None, *, azure: bool = False) -> Endpoint:
    address = urlsplit(base_url)
    loopback = address.hostname in ("127.0.0.1", "localhost", "::1")
    return Endpoint(
        model=name,
        base_url=address._replace(query="").geturl(),
        default_query=dict(parse_qsl(address.query)),
        # Never None, or the SDK would send OPENAI_API_KEY to an endpoint that it was not meant for.
        api_key=SecretStr(key or "none"),
        default_headers={"api-key": key} if azure and key else None,
        max_retries=0,
        timeout=openai.Timeout(None, connect=CONNECT_TIMEOUT),
        http_async_client=openai.DefaultAsyncHttpxClient(trust_env=not loopback),
        use_responses_api=False,
        disable_streaming=True,
    )
