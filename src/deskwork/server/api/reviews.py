"""The routes of reviews."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, ConfigDict

from deskwork.server.api.gate import Calling, guarded_router
from deskwork.state.reviews import DecisionType
from deskwork.state.run import Review, Run
from deskwork.store.listing import Page, ReviewFilter

router = guarded_router("reviews")


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid")

    type: DecisionType
    value: Any = None
    note: str | None = None
    review: str | None = None


@router.get("/api/reviews")
async def list_reviews(wanted: Annotated[ReviewFilter, Query()], service: Calling) -> Page[Review]:
    """The open ones, oldest first."""
    return await service.reviews(wanted)


@router.post("/api/reviews/{review_id}")
async def decide_review(review_id: str, decision: Decision, service: Calling) -> Run:
    """Gives the run, which a worker then takes further. 409 if the review is already decided."""
    return await service.decide(review_id, {key: getattr(decision, key) for key in decision.model_fields_set})
