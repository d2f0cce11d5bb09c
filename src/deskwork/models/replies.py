"""Reading what a model sent back: reasoning, fenced JSON, cut-off and refused replies, and careless tool calls."""

import json
import re
from collections.abc import Iterator
from typing import Any

from langchain_core.messages import AIMessage

from deskwork.errors import InputError
from deskwork.state.messages import Reply, Request, ToolCall
from deskwork.state.plain import digest, plain

_THINKING = re.compile(
    r"\A\s*(?:<think(?:ing)?>(.*?)(?:</think(?:ing)?>|\Z)|((?:(?!<think).)*?)</think>\s*\n)", re.DOTALL
)
_WRAPPED = re.compile(r"<output>((?:(?!</?output>).)*)</output>", re.DOTALL)
_FENCE = re.compile(r"```[\w-]*\s*")
_LINE_OF_JSON = re.compile(r"(?:^|[:：])[ \t]*(?=[\[{])", re.MULTILINE)
_CUT_OFF = {"length", "max_tokens", "insufficient_system_resource", "aborted"}
_DECODER = json.JSONDecoder(strict=False)


def wire_name(tool: str) -> str:
    """Endpoints allow only 64 ASCII letters, digits, _ and - in a tool's name."""
    name = tool.replace(".", "__")
    return name if re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) else f"tool_{digest(tool)[:12]}"


def read_reply(message: AIMessage, request: Request, model: str) -> Reply:
    text, extras = str(message.text).removeprefix("\ufeff"), message.additional_kwargs
    reasoning = extras.get("reasoning_content") or ""
    if thinking := _THINKING.match(text):
        text, reasoning = text[thinking.end() :], reasoning or (thinking[1] or thinking[2] or "").strip()
    # A small model answers <input> with <output>. The tags stay if the prompt spoke of them.
    wrapped = _WRAPPED.fullmatch(text.strip())
    if wrapped and not any("<output>" in turn["content"] for turn in request["messages"]):
        text = wrapped[1]
    finish = str(message.response_metadata.get("finish_reason") or message.response_metadata.get("stop_reason"))
    refused = extras.get("refusal") or finish in ("content_filter", "refusal")
    usage = message.usage_metadata
    reply = Reply(
        model=model,
        text=str(extras.get("refusal") or text).strip(),
        calls=numbered_calls([(call["name"] or "", call["args"]) for call in _calls(message)], request),
        reasoning=reasoning,
        finish="refused" if refused else "cut_off" if finish.lower() in _CUT_OFF else "stop",
        input_tokens=usage["input_tokens"] if usage else 0,
        output_tokens=usage["output_tokens"] if usage else 0,
        estimated=not (usage and usage["total_tokens"]),
    )
    if usage and (cached := usage.get("input_token_details", {}).get("cache_read")):
        reply["cached_tokens"] = max(min(cached, usage["input_tokens"]), 0)
    cleaned: Reply = plain(reply)
    return cleaned


def _calls(message: AIMessage) -> list[Any]:
    return message.additional_kwargs.get("deskwork_calls") or [*message.tool_calls, *message.invalid_tool_calls]


def numbered_calls(calls: list[tuple[str, Any]], request: Request) -> list[ToolCall]:
    """Ids are always our own, because endpoints send empty and repeated ones. Nine characters suit them all."""
    names = {wire_name(offer["name"]): offer["name"] for offer in request["tools"]}
    turn = len(request["messages"])
    return [
        ToolCall(id=f"c{turn:04}{index:04}", name=names.get(name, name), arguments=arguments)
        for index, (name, arguments) in enumerate(calls)
    ]


def read_json(text: str) -> Any:
    """The one JSON value in a reply, which may be fenced or have prose around it. Raises ValueError if none."""
    text = text.strip()
    try:
        return _plain(_DECODER.decode(text))
    except (ValueError, RecursionError) as error:
        cause = error
    fenced = list(_values(text, _FENCE))
    values = fenced or list(_values(text, _LINE_OF_JSON))
    if not values:
        raise ValueError(f"it is not valid JSON ({cause})")
    if any(value != values[0] for value in values):
        raise ValueError("it holds more than one JSON value")
    return _plain(values[0])


def _plain(value: Any) -> Any:
    try:
        return plain(value)
    except InputError as error:
        raise ValueError(error.cause) from None


def _values(text: str, opening: re.Pattern[str]) -> Iterator[Any]:
    end = 0
    while start := opening.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.end())
        except (ValueError, RecursionError):
            # Looking further would find a part of this broken value, and take it for the whole.
            if re.match(r'\{\s*"|\[\s*[{"]', text[start.end() : start.end() + 40]):
                return
            end = start.end() + 1
            continue
        yield value
        if closing := _FENCE.match(text, end + len(text[end:]) - len(text[end:].lstrip())):
            end = closing.end()
