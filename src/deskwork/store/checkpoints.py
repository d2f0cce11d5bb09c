"""The latest checkpoint of each run, kept with the rest of its record.

LangGraph's own savers would need a second set of connections and migrations, could not be pruned or backed up in one
transaction with the run, and on PostgreSQL refuse text with a NUL in it.
"""

from collections.abc import Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint, CheckpointMetadata, CheckpointTuple
from sqlalchemy import Connection, bindparam, select

from deskwork.store.database import Store
from deskwork.store.prepared import execute
from deskwork.store.sql import insert_new
from deskwork.store.tables import checkpoints

_OF_RUN = checkpoints.c.run_id == bindparam("run")
_SAVED = select(checkpoints).where(_OF_RUN).order_by(checkpoints.c.id)
_OLDER = checkpoints.delete().where(_OF_RUN, checkpoints.c.id < bindparam("latest"))
_ITSELF = ""
"""In place of a task: the row holds the checkpoint, and not some writes that follow it."""


class Checkpoints(BaseCheckpointSaver[int]):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        run_id = config["configurable"]["thread_id"]
        rows = await self._store.read(lambda db: db.execute(_SAVED, {"run": run_id}).all())
        latest = next((row for row in reversed(rows) if row.task == _ITSELF), None)
        if latest is None:
            return None
        saved = {row.task: self.serde.loads_typed((row.encoding, row.content)) for row in rows if row.id == latest.id}
        checkpoint, metadata = saved.pop(_ITSELF)
        writes = [(task.split()[0], channel, value) for task, written in saved.items() for channel, value in written]
        return CheckpointTuple(_address(run_id, latest.id), checkpoint, metadata, None, writes)

    async def aput(
        self, config: RunnableConfig, checkpoint: Checkpoint, metadata: CheckpointMetadata, new_versions: Any
    ) -> RunnableConfig:
        address = _address(config["configurable"]["thread_id"], checkpoint["id"])
        row = self._row(address, _ITSELF, [checkpoint, metadata])

        def replace(db: Connection) -> None:
            execute(db, _OLDER, {"run": row["run_id"], "latest": row["id"]})
            insert_new(db, checkpoints, row)

        await self._store.write(replace)
        return address

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        task = " ".join([task_id, *(channel for channel, _ in writes[:1])])
        await self._store.write(insert_new, checkpoints, self._row(config, task, list(writes)))

    def _row(self, address: RunnableConfig, task: str, value: Any) -> dict[str, Any]:
        run_id, checkpoint_id = (address["configurable"][key] for key in ("thread_id", "checkpoint_id"))
        encoding, content = self.serde.dumps_typed(value)
        return {"run_id": run_id, "id": checkpoint_id, "task": task, "encoding": encoding, "content": content}


def _address(run_id: str, checkpoint_id: str) -> RunnableConfig:
    return {"configurable": {"thread_id": run_id, "checkpoint_ns": "", "checkpoint_id": checkpoint_id}}
