"""A scripted stand-in for a model. It is for tests, and knows nothing."""

import inspect
import json
from typing import Any

import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field


def calls(*pairs, **named):
    """A reply that calls tools: calls(lookup={"id": 1}), or calls(("lookup", {...}), ("lookup", {...}))."""
    wanted = [*pairs, *named.items()]
    return AIMessage(
        "", tool_calls=[{"id": f"x{n}", "name": name, "args": args} for n, (name, args) in enumerate(wanted)]
    )


def verdict(*findings):
    """A critic's reply, from (severity, problem) pairs."""
    return {
        "findings": [{"severity": severity, "check": "consistency", "problem": text} for severity, text in findings]
    }


class ScriptedModel(BaseChatModel):
    """Plays `script` in order, then asks `answer(request)`. A reply is text, JSON, an AIMessage or an exception."""

    replies: list[Any] = Field(default_factory=list)
    answer: Any = None
    requests: list[dict[str, Any]] = Field(default_factory=list)

    def script(self, *replies):
        self.replies.extend(replies)
        return self

    @property
    def _llm_type(self):
        return "scripted"

    def _generate(self, *args, **kwargs):
        raise NotImplementedError("deskwork calls models asynchronously")

    async def _agenerate(self, messages, stop=None, run_manager=None, **kwargs):
        turns = convert_to_openai_messages(messages)
        request = {
            "system": turns[0]["content"],
            "user": turns[1]["content"],
            "later": [turn["content"] for turn in turns[2:]],
            "tools": [offer["function"] for offer in kwargs.get("tools", [])],
        }
        self.requests.append(request)
        if not self.replies and self.answer is None:
            pytest.fail(f"one model call too many: {request}")
        reply = self.replies.pop(0) if self.replies else self.answer(request)
        if inspect.isawaitable(reply):
            reply = await reply
        if isinstance(reply, Exception):
            raise reply
        if not isinstance(reply, AIMessage):
            reply = AIMessage(reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False))
        usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
        return ChatResult(generations=[ChatGeneration(message=reply.model_copy(update={"usage_metadata": usage}))])
