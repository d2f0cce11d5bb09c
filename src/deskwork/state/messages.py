"""A request to a model and its reply, in a form that no provider's habits have touched."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict


class ToolCall(TypedDict):
    id: str
    name: str
    arguments: Any
    """An object, or the text as it came if that was not valid JSON."""


class Message(TypedDict):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: NotRequired[list[ToolCall]]
    reasoning: NotRequired[str]
    call_id: NotRequired[str]


class ToolOffer(TypedDict):
    name: str
    description: str
    parameters: dict[str, Any]


class Request(TypedDict):
    model: str
    """Its name in the project."""
    messages: list[Message]
    schema: dict[str, Any] | None
    narrow_schema: NotRequired[dict[str, Any]]
    """A stricter schema that keeps a small local model on the rails."""
    tools: list[ToolOffer]
    temperature: float
    max_tokens: int | None
    seed: int


class Reply(TypedDict):
    model: str
    """The name of the model that answered."""
    text: str
    calls: list[ToolCall]
    reasoning: str
    finish: Literal["stop", "cut_off", "refused"]
    input_tokens: int
    output_tokens: int
    cached_tokens: NotRequired[int]
    """Those of the input tokens that the provider had in its prefix cache."""
    estimated: bool
    """The endpoint reported no usage, so the counts are estimates."""
