"""The list of runs."""

from datetime import date, datetime, time, timedelta
from typing import Annotated, Any, get_args

from fastapi import Query, Response
from pydantic import BaseModel, BeforeValidator, Field
from sqlalchemy import select

from deskwork.server.workbench.gate import page_router
from deskwork.server.workbench.visit import Visiting
from deskwork.state.run import RunStatus
from deskwork.store.listing import RunFilter
from deskwork.store.tables import runs

router = page_router()
Day = Annotated[
    Annotated[date, Field(ge=date(1, 1, 3), le=date(9999, 12, 29))] | None, BeforeValidator(lambda text: text or None)
]


class Wanted(BaseModel):
    """As the filter form sends it, with empty text for what is not set."""

    search: str = ""
    flow: str = ""
    status: str = ""
    started_by: str = ""
    first: Day = None
    last: Day = None
    behind: int = Field(0, ge=-1440, le=1440)
    """Minutes by which the reader's clock is behind UTC."""
    cursor: str = ""

    def as_filter(self) -> RunFilter:
        def start_of(day: date | None, later: int) -> datetime | None:
            return datetime.combine(day, time()) + timedelta(days=later, minutes=self.behind) if day else None

        given = self.model_dump(include={*RunFilter.model_fields}, exclude_defaults=True)
        return RunFilter(**given, since=start_of(self.first, 0), before=start_of(self.last, 1))


@router.get("/runs")
async def runs_page(visit: Visiting, wanted: Annotated[Wanted, Query()]) -> Response:
    service = visit.service
    found = await service.runs(wanted.as_filter())
    of_those = select(runs.c.id, runs.c.input).where(runs.c.id.in_([run.run_id for run in found.items]))
    inputs: dict[str, Any] = await service.store.browse(lambda db: {row.id: row.input for row in db.execute(of_those)})
    return await visit.page(
        "runs",
        runs=found,
        inputs=inputs,
        wanted=wanted,
        is_filtered=bool(wanted.model_dump(exclude={"behind"}, exclude_defaults=True)),
        flows=sorted({*service.team.flows, *filter(None, [wanted.flow])}),
        statuses=get_args(RunStatus),
    )
