"""Reviews. Exactly one decision counts for each."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, select

from deskwork.state.plain import digest
from deskwork.state.reviews import Decision, Question
from deskwork.state.run import Review
from deskwork.store.database import insert_new
from deskwork.store.tables import now, reviews, runs


@dataclass
class ReviewRecord:
    id: str
    run_id: str
    key: str
    step: str
    assignee: str | None
    question: Question
    status: str
    """open, decided, or closed because nothing waits for it any more."""
    decision: Decision | None
    opened_at: str
    decided_at: str | None

    def shown(self) -> Review:
        return Review.model_validate({**vars(self), **self.question, "assignee": self.assignee})


def review_id(run_id: str, key: str) -> str:
    return digest([run_id, key])[:12]


def ask(db: Connection, run_id: str, step: str, question: Question, assignee: str | None) -> None:
    """Opens the review, unless it is already there."""
    key = question["key"]
    record = ReviewRecord(review_id(run_id, key), run_id, key, step, assignee, question, "open", None, now(), None)
    if db.execute(insert_new(reviews), vars(record)).rowcount == 0:
        db.execute(
            reviews.update().where(reviews.c.id == record.id, reviews.c.status == "closed").values(status="open")
        )


def copy(db: Connection, review: ReviewRecord, run_id: str) -> None:
    db.execute(reviews.insert(), vars(review) | {"id": review_id(run_id, review.key), "run_id": run_id})


def close(db: Connection, run_id: str, keys: Collection[str]) -> None:
    for key in keys:
        still_open = (reviews.c.id == review_id(run_id, key)) & (reviews.c.status == "open")
        db.execute(reviews.update().where(still_open).values(status="closed"))


def decide(db: Connection, review: ReviewRecord, decision: Decision) -> bool:
    """False if the review was no longer open."""
    change = reviews.update().where(reviews.c.id == review.id, reviews.c.status == "open")
    if db.execute(change.values(status="decided", decision=decision, decided_at=now())).rowcount == 0:
        return False
    paused = (runs.c.id == review.run_id) & (runs.c.status == "needs_human_review")
    db.execute(runs.update().where(paused).values(status="queued"))
    return True


def of_run(db: Connection, run_id: str, status: str | None = None) -> list[ReviewRecord]:
    return _where(db, reviews.c.run_id == run_id, *([reviews.c.status == status] if status else []))


def all_open(db: Connection) -> list[ReviewRecord]:
    return _where(db, reviews.c.status == "open")


def _where(db: Connection, *conditions: ColumnElement[bool]) -> list[ReviewRecord]:
    rows = db.execute(select(reviews).where(*conditions).order_by(reviews.c.opened_at, reviews.c.id))
    return [ReviewRecord(**row._mapping) for row in rows]


class Decisions:
    """The decisions made in a run, by question and by step."""

    def __init__(self) -> None:
        self.by_key: dict[str, Decision] = {}
        self.last_of_step: dict[str, Decision] = {}

    def learn(self, decided: Collection[ReviewRecord]) -> None:
        for review in sorted(decided, key=lambda review: review.decided_at or ""):
            if review.decision:
                self.by_key[review.key] = self.last_of_step[review.step] = review.decision
