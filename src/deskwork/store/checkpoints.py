"""LangGraph's SQLite saver, run on the store's thread so that it serves any event loop."""

from functools import cached_property
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver

from deskwork.store.database import Store


class Checkpoints(BaseCheckpointSaver[Any]):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store

    @cached_property
    def _saver(self) -> SqliteSaver:
        return SqliteSaver(self._store.open_sqlite("checkpoints.sqlite"))

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self._store.on_thread(lambda: self._saver.get_tuple(config))

    async def aput(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        return await self._store.on_thread(lambda: self._saver.put(*args, **kwargs))

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        await self._store.on_thread(lambda: self._saver.put_writes(*args, **kwargs))
