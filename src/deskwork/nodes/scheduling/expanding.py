"""Gives a flow, a plan or a `for_each` its children."""

import time
from collections.abc import Callable
from typing import Any

from deskwork.models.budgets import Account
from deskwork.nodes.desk import Shift
from deskwork.nodes.scheduling.tree import Node
from deskwork.spec.budget import Budget
from deskwork.spec.expressions import ExpressionError
from deskwork.spec.flow import Step
from deskwork.state.graph import StepRecord

MAX_STEPS = 200_000
_PASSED_TO_TASKS = ("check", "retries", "retry_interval", "timeout", "summarise")


def root_node(shift: Shift) -> Node:
    run = shift.run
    root = Node("", Step(flow=run.flow), StepRecord(task_id="", to=run.flow, input=run.input))
    if budget := run.options.get("batch_budget"):
        root.accounts = [Account(f"batch {run.options['batch']}", "the batch", Budget(**budget), shared=True)]
    return root


def expands(node: Node) -> bool:
    return node.repeats or bool(node.step.flow) or node.record.plan is not None


def open_accounts(node: Node, shift: Shift) -> None:
    if node.parent is None:
        return
    node.accounts = list(node.parent.accounts)
    if node.step.budget and node.role == "step":
        node.accounts.append(Account(f"{shift.run.id} step {node.id}", f"step {node.id!r}", node.step.budget))


def start_timeout(node: Node) -> None:
    if node.flow and node.step.timeout:
        node.deadline = time.monotonic() + node.step.timeout


def expand(node: Node, shift: Shift, add: Callable[[StepRecord], None]) -> None:
    """Children keep the records that they already have. `add` is told of each new one."""
    children, waits = _children(node, shift)
    if len(shift.records) + len(children) > MAX_STEPS:
        raise ExpressionError(f"the run would have more than {MAX_STEPS:,} steps", "use `deskwork batch`")
    prefix = "" if node.repeats or not node.parent else "."
    goal = next((other.flow.goal for other in [*node.lineage()][::-1] if other.flow and other.flow.goal), None)
    nodes = {}
    for name, keys in children.items():
        task_id = f"{node.id}{prefix}{name}"
        if task_id not in shift.records:
            senders = [f"{node.id}{prefix}{other}" for other in waits.get(name, [])]
            add(StepRecord(task_id=task_id, parent=node.id or None, from_=senders, to=keys["step"].target, goal=goal))
        nodes[name] = Node(name=name, record=shift.records[task_id], parent=node, **keys)
    for name, child in nodes.items():
        child.after = {other: nodes[other] for other in waits.get(name, [])}
        child.unmet = len(child.after)
        for other in child.after.values():
            other.dependents.append(child)
    node.children, node.open_children, node.stopped = list(nodes.values()), len(nodes), False


def _children(node: Node, shift: Shift) -> tuple[dict[str, dict[str, Any]], dict[str, list[str]]]:
    step, record = node.step, node.record
    if node.repeats:
        return {
            f"[{index}]": {"step": step, "role": "item", "item": item} for index, item in enumerate(record.input)
        }, {}
    if record.plan is not None:
        passed = {key: getattr(step, key) for key in _PASSED_TO_TASKS}
        steps = {task["id"]: Step(agent=task["agent"], task=task["task"], **passed) for task in record.plan}
        needs = {task["id"]: list(dict.fromkeys(task.get("needs", []))) for task in record.plan}
        return {name: {"step": planned, "role": "planned"} for name, planned in steps.items()}, needs
    node.flow = flow = shift.definition.flows[str(step.flow)]
    start_timeout(node)
    if flow.budget:
        owner = f"the flow of step {node.id!r}" if node.parent else "the flow"
        node.accounts.append(Account(f"{shift.run.id} flow {node.id}", owner, flow.budget))
    return {name: {"step": written} for name, written in flow.steps.items()}, flow.waits
