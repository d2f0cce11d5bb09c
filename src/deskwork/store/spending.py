"""What each budget has spent, with calls in flight counted at the most that they can cost."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, select

from deskwork.store.sql import insert_new
from deskwork.store.tables import spending


class Amount(NamedTuple):
    calls: int = 0
    tokens: int = 0
    cost: float = 0

    def minus(self, other: "Amount") -> "Amount":
        return Amount(self.calls - other.calls, self.tokens - other.tokens, self.cost - other.cost)


def spent(db: Connection, account: str) -> Amount:
    """Opens the account if need be, and locks it until the transaction ends."""
    columns = spending.c
    query = select(columns.calls, columns.tokens, columns.cost).where(columns.account == account).with_for_update()
    if (row := db.execute(query).first()) is None:
        insert_new(db, spending, {"account": account, **Amount()._asdict()})
        row = db.execute(query).one()
    return Amount(*row)


def charge(db: Connection, accounts: Iterable[str], amount: Amount) -> None:
    added = {name: spending.c[name] + value for name, value in amount._asdict().items()}
    for account in accounts:
        if db.execute(spending.update().where(spending.c.account == account).values(added)).rowcount == 0:
            insert_new(db, spending, {"account": account, **amount._asdict()})
