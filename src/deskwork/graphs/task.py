"""The task graph: one step, from its first draft or call to its end."""

from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from deskwork.nodes.task.assignment import Assignment
from deskwork.nodes.task.critic import critic
from deskwork.nodes.task.review import needs_human_review
from deskwork.nodes.task.stops import as_node, done
from deskwork.nodes.task.tools import tools
from deskwork.nodes.task.worker import worker
from deskwork.state.graph import TaskState

Stop = Literal["needs_human_review", "done"]


def task_graph() -> StateGraph[TaskState, Assignment]:
    graph = StateGraph(TaskState, context_schema=Assignment)
    graph.add_node("worker", as_node(worker, "worker"))
    graph.add_node("tools", as_node(tools, "tools"))
    graph.add_node("critic", as_node(critic, "critic"))
    graph.add_node("needs_human_review", as_node(needs_human_review))
    graph.add_node("done", done)
    stops = ["needs_human_review", "done"]
    graph.add_conditional_edges(START, where_it_starts, ["worker", "tools", "critic", "needs_human_review"])
    graph.add_conditional_edges("worker", after_worker, ["tools", "critic", *stops])
    graph.add_conditional_edges("tools", back_to_worker, ["worker", *stops])
    graph.add_conditional_edges("critic", back_to_worker, ["worker", *stops])
    graph.add_conditional_edges("needs_human_review", after_review, ["worker", "tools", "critic", *stops])
    graph.add_edge("done", END)
    return graph


# These are async only so that LangGraph does not hand each one to a thread.


async def where_it_starts(state: TaskState, runtime: Runtime[Assignment]) -> str:
    step = runtime.context.step
    if state["questions"] or step.human:
        return "needs_human_review"
    return state["stopped_in"] or ("tools" if step.tool else "worker")


async def after_worker(state: TaskState) -> str:
    return _stop(state) or ("tools" if state["calls"] else "critic")


async def back_to_worker(state: TaskState) -> str:
    """With tool results, or with P0 and P1 findings under the cap. No finding, or P2 only, is done."""
    return _stop(state) or "worker"


async def after_review(state: TaskState) -> str:
    return _stop(state) or state["stopped_in"] or "worker"


def _stop(state: TaskState) -> Stop | None:
    if state["status"] == "running":
        return None
    return "needs_human_review" if state["status"] == "needs_human_review" else "done"
