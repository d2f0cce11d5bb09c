"""Tool calls through structured output, for models that have none of their own.

The answer is offered as one more tool. Given a plain answer as the other choice, a small model guesses, and calls none.
"""

from typing import Any

from deskwork.models.replies import numbered_calls, read_json
from deskwork.prompts import render
from deskwork.state.messages import Message, Reply, Request
from deskwork.state.plain import as_text


def without_native_tools(request: Request) -> Request:
    """The same request, with its tools described in the prompt and a schema that allows a call or an answer."""
    system, *conversation = request["messages"]
    choices = [_object(tool={"const": tool["name"]}, arguments=tool["parameters"]) for tool in request["tools"]]
    answer = _answer_tool(request)
    choices.append(_object(tool={"const": answer}, arguments=_object(text=request["schema"] or {"type": "string"})))
    parts = [request["schema"] or {}, *(tool["parameters"] for tool in request["tools"])]
    shared = {name: schema for part in parts for name, schema in part.get("$defs", {}).items()}
    described = f"{system['content']}\n\n{render('json_tools', tools=request['tools'], answer=answer)}"
    return request | {
        "messages": [
            Message(role="system", content=described),
            *(_as_text_turn(turn, answer) for turn in conversation),
        ],
        "schema": {"anyOf": choices} | ({"$defs": shared} if shared else {}),
        "tools": [],
    }


def _answer_tool(request: Request) -> str:
    name = "answer"
    while any(tool["name"] == name for tool in request["tools"]):
        name = f"final_{name}"
    return name


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _as_text_turn(message: Message, answer: str) -> Message:
    if message["role"] == "tool":
        return Message(role="user", content=render("json_tool_result", result=message["content"], answer=answer))
    if message["role"] != "assistant":
        return message
    calls = [{"tool": call["name"], "arguments": call["arguments"]} for call in message.get("calls", [])]
    calls = calls or [{"tool": answer, "arguments": {"text": message["content"]}}]
    return Message(role="assistant", content="\n".join(map(as_text, calls)))


def with_native_calls(reply: Reply, request: Request) -> Reply:
    try:
        choice = read_json(reply["text"])
    except ValueError:
        return reply
    if not isinstance(choice, dict):
        return reply
    answer, arguments = _answer_tool(request), choice.get("arguments", {})
    if choice.get("tool", answer) != answer:
        return reply | {"text": "", "calls": numbered_calls([(str(choice["tool"]), arguments)], request)}
    if isinstance(arguments, dict) and "text" in arguments:
        return reply | {"text": as_text(arguments["text"])}
    # An endpoint that does not enforce the schema lets a model shorten the call to {"answer": ...}.
    return reply | {"text": as_text(choice[answer])} if answer in choice else reply
