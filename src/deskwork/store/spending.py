"""What each budget has spent, with calls in flight counted at the most that they can cost."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, select

from deskwork.store.database import insert_new
from deskwork.store.tables import spending


class Amount(NamedTuple):
    calls: int = 0
    tokens: int = 0
    cost: float = 0

    def minus(self, other: "Amount") -> "Amount":
        return Amount(self.calls - other.calls, self.tokens - other.tokens, self.cost - other.cost)


def spent(db: Connection, account: str) -> Amount:
    columns = spending.c
    row = db.execute(select(columns.calls, columns.tokens, columns.cost).where(columns.account == account)).first()
    return Amount(*row) if row else Amount()


def charge(db: Connection, accounts: Iterable[str], amount: Amount) -> None:
    added = {name: spending.c[name] + value for name, value in amount._asdict().items()}
    for account in accounts:
        if db.execute(spending.update().where(spending.c.account == account).values(added)).rowcount == 0:
            db.execute(insert_new(spending), {"account": account, **amount._asdict()})
