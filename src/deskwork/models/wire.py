"""A request as LangChain messages, and as the fields of an OpenAI-compatible call."""

from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from deskwork.models.dialects import Dialect
from deskwork.models.replies import wire_name
from deskwork.state.messages import Message, Request


def chat_message(message: Message, dialect: Dialect) -> BaseMessage:
    content = message["content"]
    if message["role"] == "tool":
        return ToolMessage(content, tool_call_id=message["call_id"])
    if message["role"] != "assistant":
        return SystemMessage(content) if message["role"] == "system" else HumanMessage(content)
    # Endpoints refuse a history whose arguments are not an object. The tool's answer says what was wrong with them.
    calls = [
        {
            "id": call["id"],
            "name": wire_name(call["name"]),
            "args": args if isinstance(args := call["arguments"], dict) else {},
        }
        for call in message.get("calls", [])
    ]
    sent = dialect.reasoning_back == "always" or (dialect.reasoning_back == "as_given" and "reasoning" in message)
    reasoning = {"reasoning_content": message.get("reasoning", "")} if sent else {}
    return AIMessage(content, tool_calls=calls, additional_kwargs=reasoning)


def tool_offers(request: Request) -> list[dict[str, Any]]:
    return [{"type": "function", "function": {**tool, "name": wire_name(tool["name"])}} for tool in request["tools"]]


def body_fields(request: Request, dialect: Dialect) -> dict[str, Any]:
    """Everything but the model and the messages. A null is a field to leave out."""
    return {
        "temperature": request["temperature"],
        "seed": request["seed"],
        dialect.limit_parameter: request["max_tokens"],
        "tools": tool_offers(request) or None,
        "response_format": _response_format(request, dialect),
    }


def _response_format(request: Request, dialect: Dialect) -> dict[str, Any] | None:
    schema = request["schema"]
    if schema is None or dialect.structured_output == "prompt" or (request["tools"] and not dialect.format_with_tools):
        return None
    is_object = schema.get("type") == "object"
    if dialect.structured_output == "json_object":
        return {"type": "json_object"} if is_object or "properties" in schema or "anyOf" in schema else None
    if dialect.only_objects and not is_object:
        return None
    # Not strict: strict mode refuses ordinary schemas, and every reply is validated here anyway.
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
