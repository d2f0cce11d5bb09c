"""Runs that leave no trace: they are kept in memory, and tools that act are only pretended."""

from collections.abc import Mapping
from typing import Any

from deskwork.tools.context import ToolContext
from deskwork.tools.definition import Tool


class Pretended(Tool):
    """Checks its arguments as the real tool does, and then gives a fixed result."""

    def __init__(self, real: Tool, result: Any) -> None:
        super().__init__(name=real.name, description=real.description, parameters=real.parameters, effect=real.effect)
        self._real = real
        self._result = result

    def checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return self._real.checked(arguments)

    async def call(self, arguments: Mapping[str, Any], context: ToolContext) -> Any:
        return self._result
