"""How the team is doing, by flow and by agent. The command line, the API, metrics and alerts all read this."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import Any, Literal

from pydantic import BaseModel, computed_field
from sqlalchemy import ColumnElement, Connection, Row, Select, Subquery, func, literal, select

from deskwork.store.tables import reviews, runs, tallies, totals
from deskwork.store.tallies import COUNTED, DURATIONS, WHOLE_RUN

Period = Literal["hour", "day"]
_LENGTHS = {"hour": len("2026-01-31T08"), "day": len("2026-01-31")}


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


_WITH_RUNS = reviews.join(runs, runs.c.id == reviews.c.run_id)


def stats(db: Connection, since: str | None = None) -> Stats:
    flows, agents = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    counted = _counted(since, "day").c
    for row in db.execute(_sums_by(counted, counted.flow, counted.agent)):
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
    still_open = select(runs.c.flow, func.count()).select_from(_WITH_RUNS).where(reviews.c.status == "open")
    for flow, count in db.execute(still_open.group_by(runs.c.flow)):
        flows[flow]["open_reviews"] = count
    for flow, _, verdict in _verdicts(db, since):
        flows[flow].update(verdict)
    return Stats(
        since=since,
        total=_figures(flows.values()),
        flows={name: _figures([counts]) for name, counts in sorted(flows.items())},
        agents={name: _figures([counts]) for name, counts in sorted(agents.items())},
        queues=dict(sorted(queues.items())),
    )


def over_time(db: Connection, since: str, period: Period, flow: str | None = None) -> dict[str, Figures]:
    """By the hour or day, in UTC, in which runs ended and spot checks were decided: 2026-01-31T08 or 2026-01-31."""
    counted, periods = _counted(since, period).c, defaultdict[str, Counter[str]](Counter)
    query = _sums_by(counted, counted.start).where(counted.agent == WHOLE_RUN)
    for row in db.execute(query.where(counted.flow == flow) if flow else query):
        periods[row.start].update(_sums(row))
    for of_flow, at, verdict in _verdicts(db, since):
        if of_flow == flow or not flow:
            periods[at[: _LENGTHS[period]]].update(verdict)
    return {start: _figures([counts]) for start, counts in periods.items()}


def runs_within(db: Connection) -> dict[str, list[int]]:
    """For each flow, how many of its runs took no more than each of DURATIONS."""
    within = [func.sum(totals.c.ended).filter(totals.c.within.between(1, bound)) for bound in DURATIONS]
    query = select(totals.c.flow, *within).where(totals.c.agent == WHOLE_RUN).group_by(totals.c.flow)
    return {flow: [int(count or 0) for count in counts] for flow, *counts in db.execute(query)}


def _counted(since: str | None, period: Period) -> Subquery:
    """Whole days come from their totals, and parts of a day from the runs' own tallies."""
    days = select(totals.c.day.label("start"), *(totals.c[name] for name in ("ended", "flow", "agent", *COUNTED)))
    if since is None:
        return days.subquery()
    start = func.substr(tallies.c.ended_at, 1, _LENGTHS[period]).label("start")
    singly = select(start, literal(1).label("ended"), *(tallies.c[name] for name in ("flow", "agent", *COUNTED)))
    singly = singly.where(tallies.c.ended_at >= since)
    if period == "hour":
        return singly.subquery()
    next_day = (date.fromisoformat(since[:10]) + timedelta(1)).isoformat()
    return singly.where(tallies.c.ended_at < next_day).union_all(days.where(totals.c.day >= next_day)).subquery()


def _sums_by(counted: Any, *keys: ColumnElement[str]) -> Select[*tuple[Any, ...]]:
    sums = [func.sum(counted[name]).label(name) for name in ("ended", *COUNTED)]
    return select(*keys, *sums).group_by(*keys).having(func.sum(counted.ended) > 0)


def _verdicts(db: Connection, since: str | None) -> Iterator[tuple[str, str, dict[str, int]]]:
    """The flow, the time and the counts of each spot check that has been decided."""
    query = select(runs.c.flow, reviews.c.decided_at, reviews.c.decision).select_from(_WITH_RUNS)
    decided = query.where(reviews.c.reason == "spot_check", reviews.c.decided_at > (since or ""))
    for flow, at, decision in db.execute(decided):
        yield flow, at, {"spot_checks": 1, "spot_checks_passed": decision["type"] == "approve"}


def _sums(row: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    return {"total_seconds" if name == "seconds" else name: row._mapping[name] for name in ("ended", *COUNTED)}


def _figures(parts: Iterable[Any]) -> Figures:
    counts: Counter[str] = Counter()
    for part in parts:
        counts.update(part)
    return Figures.model_validate({name: round(amount, 10) for name, amount in counts.items()})
