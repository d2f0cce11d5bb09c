"""What each budget has spent, with calls in flight counted at the most that they can cost."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from deskwork.store.prepared import execute
from deskwork.store.sql import insert_new
from deskwork.store.tables import spending


class Amount(NamedTuple):
    calls: int = 0
    tokens: int = 0
    cost: float = 0

    def minus(self, other: "Amount") -> "Amount":
        return Amount(self.calls - other.calls, self.tokens - other.tokens, self.cost - other.cost)


_THE_ACCOUNT = spending.c.account == bindparam("key")
_SPENT = select(*(spending.c[name] for name in Amount._fields)).where(_THE_ACCOUNT).with_for_update()
_CHARGE = (
    spending.update()
    .where(_THE_ACCOUNT)
    .values({name: spending.c[name] + bindparam(f"more_{name}") for name in Amount._fields})
    .returning(spending.c.account)
)


def spent(db: Connection, account: str) -> Amount:
    """Opens the account if need be, and locks it until the transaction ends."""
    if not (rows := execute(db, _SPENT, {"key": account})):
        insert_new(db, spending, {"account": account, **Amount()._asdict()})
        rows = execute(db, _SPENT, {"key": account})
    return Amount(*rows[0])


def charge(db: Connection, accounts: Iterable[str], amount: Amount) -> None:
    added = {f"more_{name}": value for name, value in amount._asdict().items()}
    for account in accounts:
        if not execute(db, _CHARGE, {"key": account, **added}):
            insert_new(db, spending, {"account": account, **amount._asdict()})
