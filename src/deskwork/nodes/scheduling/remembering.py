"""What accepted work leaves in memory. It is stored in the transaction that ends the step or the run."""

from collections.abc import Iterator

from deskwork.memory import cache, cases
from deskwork.memory.cases import Standing
from deskwork.memory.entities import Entity
from deskwork.nodes.desk import Shift
from deskwork.nodes.scheduling.tree import Node
from deskwork.state.findings import blocks
from deskwork.state.graph import StepRecord, TaskState
from deskwork.state.plain import digest
from deskwork.store.memories import Keeping


def memory_key(node: Node, shift: Shift) -> str:
    return digest(
        [shift.run.options.get("first_run", shift.run.id), (node.written if node.role == "turn" else node).id]
    )


def of_step(node: Node, shift: Shift, *, edited: bool) -> list[Keeping]:
    """The step has succeeded."""
    if not node.step.agent:
        return []
    agent, record = shift.definition.agents[node.step.agent], node.record
    if agent.cases and not agent.memory and node.written is node:
        record.case = {"task": node.step.task}
    if not (entity := Entity.of(agent, node.subject)):
        return []
    checks_facts = bool(node.step.check and node.step.check.facts and not record.findings)
    conclusion = {"output": record.output, "checked": edited or checks_facts, "run": shift.run.id}
    return [entity.keeping(memory_key(node, shift), conclusion)]


def of_output(node: Node, shift: Shift, state: TaskState) -> list[Keeping]:
    """For the cache, when a task has succeeded."""
    record = node.record
    if not record.cache_key or (state.get("reused") and not state.get("edited")):
        return []
    if not _reusable(node, shift, state):
        return uncached(record)
    parts = {"output": state["output"], "findings": state["findings"], "results": state["results"]}
    value = parts | {"meta": state.get("meta", {}), "run": shift.run.id}
    return [cache.keeping(record.to, record.cache_key, value, node.cache)]


def uncached(record: StepRecord) -> list[Keeping]:
    return [cache.keeping(record.to, record.cache_key, None)] if record.cache_key else []


def _reusable(node: Node, shift: Shift, state: TaskState) -> bool:
    """Whether the output came of what its key covers, and of nothing else."""
    step, agents = node.step, shift.definition.agents
    decided = node.record.reviewed != "preview" and node.id in shift.decisions.last_of_step
    by_a_person = decided or state.get("edited") or state["notes"] or blocks(state["findings"])
    if node.record.acted or by_a_person or "read_notes" in (step.tool, *(done["tool"] for done in state["results"])):
        return False
    if step.tool:
        return True
    # Nothing about an entity is kept where `memory forget` would not find it, and a fallback is not the model named.
    if step.agent and Entity.of(agents[step.agent], node.subject):
        return False
    aliases = agents[step.agent].models if step.agent else [step.model or "default"]
    return state["meta"]["model"] in [shift.desk.models[alias].name for alias in aliases]


def of_run(shift: Shift) -> Iterator[Keeping]:
    """The run has succeeded. Only now is it known that no later step had its work rejected or corrected."""
    done = [record for record in shift.records.values() if record.case and record.status == "succeeded"]
    decided = [record for record in shift.records.values() if _decision(record)] if done else []
    for record in done:
        output, standing = record.output, _STANDING.get(_decision(record), "accepted")
        later = [other for other in decided if _was_shown(record, other, shift.records)]
        if any(other.status == "rejected" for other in later):
            continue
        for other in later:
            if other.input == record.output and other.reviewed == "approval":
                output = other.output
                standing = "corrected" if standing == "corrected" or output != record.output else "approved"
        yield from cases.keeping(record.to, (record.case or {})["task"], record.input, output, standing, shift.run.id)


def withdrawn(records: dict[str, StepRecord]) -> Iterator[Keeping]:
    """A person has found a finished run's result wrong, so no later run may copy it."""
    for record in records.values():
        yield from uncached(record)
        if record.case:
            yield cases.withdrawing(record.to, record.case["task"], record.input)


_STANDING: dict[str | None, Standing] = {"approve": "approved", "edit": "corrected"}


def _decision(record: StepRecord) -> str | None:
    return record.meta.get("decision", {}).get("type") if record.reviewed else None


def _was_shown(work: StepRecord, other: StepRecord, records: dict[str, StepRecord]) -> bool:
    """Whether the other step came straight after the work: item after item, if both are in a `for_each`."""
    (name, _, index), (other_name, _, other_index) = _as_item(work), _as_item(other)
    return name in records[other_name].from_ and (index == other_index or not (index and other_index))


def _as_item(record: StepRecord) -> tuple[str, str, str]:
    return record.task_id.rpartition("[") if record.task_id.endswith("]") else (record.task_id, "", "")
