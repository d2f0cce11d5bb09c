"""Tool calls through structured output, for models that have none of their own."""

from typing import Any

from deskwork.models.replies import numbered_calls, read_json
from deskwork.prompts import render
from deskwork.state.messages import Message, Reply, Request
from deskwork.state.plain import as_text


def without_native_tools(request: Request) -> Request:
    """The same request, with its tools described in the prompt and a schema that allows a call or an answer."""
    system, *conversation = request["messages"]
    choices = [_object(tool={"const": tool["name"]}, arguments=tool["parameters"]) for tool in request["tools"]]
    choices.append(_object(answer=request["schema"] or {"type": "string"}))
    parts = [request["schema"] or {}, *(tool["parameters"] for tool in request["tools"])]
    shared = {name: schema for part in parts for name, schema in part.get("$defs", {}).items()}
    described = Message(role="system", content=f"{system['content']}\n\n{render('json_tools', tools=request['tools'])}")
    return request | {
        "messages": [described, *map(_as_text_turn, conversation)],
        "schema": {"anyOf": choices} | ({"$defs": shared} if shared else {}),
        "tools": [],
    }


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _as_text_turn(message: Message) -> Message:
    if message["role"] == "tool":
        return Message(role="user", content=render("json_tool_result", result=message["content"]))
    if message["role"] != "assistant":
        return message
    calls = [{"tool": call["name"], "arguments": call["arguments"]} for call in message.get("calls", [])]
    return Message(role="assistant", content="\n".join(map(as_text, calls or [{"answer": message["content"]}])))


def with_native_calls(reply: Reply, request: Request) -> Reply:
    try:
        choice = read_json(reply["text"])
    except ValueError:
        return reply
    if isinstance(choice, dict) and "tool" in choice:
        return reply | {
            "text": "",
            "calls": numbered_calls([(str(choice["tool"]), choice.get("arguments", {}))], request),
        }
    return reply | {"text": as_text(choice["answer"])} if isinstance(choice, dict) and "answer" in choice else reply
