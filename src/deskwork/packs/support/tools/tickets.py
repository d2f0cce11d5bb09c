"""Where a ticket goes, and the score of a reply."""

from typing import Any

from pydantic import BaseModel

from deskwork import ToolError, tool, verify

from .phrases import found_in


class Route(BaseModel):
    team: str
    priority: str


class Scoring(BaseModel):
    points: dict[str, int]
    pass_mark: int


@tool(effect="read")
def route_ticket(category: str, message: str, routes: dict[str, Route], risk_words: list[str]) -> dict[str, str]:
    """Give a ticket's team and priority. A risk word makes it urgent, whatever its category."""
    route = routes.get("risk" if found_in(message, risk_words) else category) or routes.get("other")
    if route is None:
        raise ToolError(f"there is no route for {category!r}", "add it, or `other`, to `routes` in rules.yaml")
    return {"category": category, **route.model_dump()}


@tool(effect="read")
def score_reply(
    reply: str, known: list[Any], marks: dict[str, bool], scoring: Scoring, forbidden: dict[str, list[str]]
) -> dict[str, Any]:
    """Add up the inspector's marks. A forbidden phrase, or a figure that is not in `known`, fails the reply."""
    breaches = [
        {"rule": rule, "found": found} for rule in forbidden for found in forbidden[rule] if found in reply.lower()
    ]
    breaches += [{"rule": "figure", "found": figure.text} for figure in verify(reply, known).figures if not figure.ok]
    missed = [name for name in scoring.points if not marks.get(name)]
    score = sum(points for name, points in scoring.points.items() if name not in missed)
    passed = score >= scoring.pass_mark and not breaches
    return {"passed": passed, "score": score, "missed": missed, "breaches": breaches}
