"""How the team is doing, by flow and by agent. The command line, the API, metrics and alerts all read this."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, computed_field
from sqlalchemy import ColumnElement, Connection, Row, func, literal_column, select

from deskwork.store.tables import reviews, runs, tallies
from deskwork.store.tallies import COUNTED, WHOLE_RUN

Period = Literal["hour", "day"]


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


class Figures(BaseModel):
    """For a flow they count runs that have ended. For an agent they count its tasks in those runs."""

    ended: int = 0
    succeeded: int = 0
    failed: int = 0
    unattended: int = 0
    """Succeeded with no review."""
    tasks: int = 0
    passed: int = 0
    """Tasks whose first draft passed its checks."""
    send_backs: int = 0
    calls: int = 0
    tokens: int = 0
    cost: float = 0
    total_seconds: float = 0
    spot_checks: int = 0
    spot_checks_passed: int = 0
    queued: int = 0
    running: int = 0
    open_reviews: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def success_rate(self) -> float | None:
        """A rejection or a cancellation is a person's choice, and counts neither way."""
        return _share(self.succeeded, self.succeeded + self.failed)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def pass_rate(self) -> float | None:
        return _share(self.passed, self.tasks)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unattended_rate(self) -> float | None:
        return _share(self.unattended, self.ended)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def spot_check_rate(self) -> float | None:
        return _share(self.spot_checks_passed, self.spot_checks)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def seconds(self) -> float | None:
        """The mean time from a run's start to its end, or that an agent's model calls took for a task."""
        return _share(self.total_seconds, self.ended)


class Stats(BaseModel):
    since: str | None
    total: Figures
    flows: dict[str, Figures]
    agents: dict[str, Figures]
    queues: dict[str, int]
    """Runs that wait for a worker now."""


_SUMS = [func.count().label("ended"), *(func.sum(tallies.c[name]).label(name) for name in COUNTED)]


def stats(db: Connection, since: str | None = None) -> Stats:
    flows, agents = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    query = select(tallies.c.flow, tallies.c.agent, *_SUMS).where(*_from(tallies.c.ended_at, since))
    for row in db.execute(query.group_by(tallies.c.flow, tallies.c.agent)):
        if row.agent == WHOLE_RUN:
            flows[row.flow].update(_sums(row))
        else:
            agents[row.agent].update(_sums(row) | {"ended": row.tasks or row.ended})
    queues: Counter[str] = Counter()
    unfinished = select(runs.c.flow, runs.c.status, runs.c.queue, func.count())
    unfinished = unfinished.where(runs.c.status.in_(["queued", "running"]))
    for flow, status, queue, count in db.execute(unfinished.group_by(runs.c.flow, runs.c.status, runs.c.queue)):
        flows[flow][status] += count
        if queue and status == "queued":
            queues[queue] += count
    of_runs = reviews.join(runs, runs.c.id == reviews.c.run_id)
    still_open = select(runs.c.flow, func.count()).select_from(of_runs).where(reviews.c.status == "open")
    for flow, count in db.execute(still_open.group_by(runs.c.flow)):
        flows[flow]["open_reviews"] = count
    verdicts = select(runs.c.flow, reviews.c.decision).select_from(of_runs).where(reviews.c.reason == "spot_check")
    for flow, decision in db.execute(verdicts.where(reviews.c.decided_at > (since or ""))):
        flows[flow].update(spot_checks=1, spot_checks_passed=decision["type"] == "approve")
    return Stats(
        since=since,
        total=_figures(flows.values()),
        flows={name: _figures([counts]) for name, counts in sorted(flows.items())},
        agents={name: _figures([counts]) for name, counts in sorted(agents.items())},
        queues=dict(sorted(queues.items())),
    )


def over_time(db: Connection, since: str | None, period: Period, flow: str | None = None) -> dict[str, Figures]:
    """By the hour or day, in UTC, in which runs ended: 2026-01-31T08 or 2026-01-31."""
    start = func.substr(tallies.c.ended_at, literal_column("1"), literal_column("13" if period == "hour" else "10"))
    query = select(start, *_SUMS).where(tallies.c.agent == WHOLE_RUN, *_from(tallies.c.ended_at, since))
    if flow:
        query = query.where(tallies.c.flow == flow)
    return {row[0]: _figures([_sums(row)]) for row in db.execute(query.group_by(start).order_by(start))}


def runs_within(db: Connection, bounds: Iterable[float]) -> dict[str, list[int]]:
    """For each flow, how many of its runs took no more than each of these seconds."""
    within = [func.count().filter(tallies.c.seconds <= bound) for bound in bounds]
    query = select(tallies.c.flow, *within).where(tallies.c.agent == WHOLE_RUN).group_by(tallies.c.flow)
    return {flow: counts for flow, *counts in db.execute(query)}


def _from(column: ColumnElement[str], since: str | None) -> list[ColumnElement[bool]]:
    return [column >= since] if since else []


def _sums(row: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    return {"total_seconds" if name == "seconds" else name: row._mapping[name] for name in ("ended", *COUNTED)}


def _figures(parts: Iterable[Any]) -> Figures:
    counts: Counter[str] = Counter()
    for part in parts:
        counts.update(part)
    return Figures.model_validate({name: round(amount, 10) for name, amount in counts.items()})
