"""Three workers on PostgreSQL are killed and frozen, and the database crashes. SOAK_RUNS=2000 makes it a long test."""

import os
import random
import signal
import time
from collections import Counter
from contextlib import closing, suppress

import httpx
from office import lines, office
from services import Postgres

RUNS = int(os.environ.get("SOAK_RUNS", "48"))
FROZEN_FOR = 13
STUCK_AFTER = 120
FLOW = """
    steps:
      deposit: {tool: pay_slowly, input: {name: "${{ input.n }} deposit"}}
      note: {agent: writer, input: "${{ steps.deposit }}"}
      approval: {human: leads, input: {name: "${{ input.n }} rest"}, needs: [note], auto_approve: input.n % 3 > 0}
      rest: {tool: pay_slowly, input: "${{ steps.approval }}"}
"""
TOOL = """
    import time

    from deskwork import tool

    from .desk import pay


    @tool
    def pay_slowly(name: str) -> str:
        time.sleep(0.1)
        paid = pay(name)
        time.sleep(0.1)
        return paid
"""


class Havoc:
    def __init__(self, database, start_worker):
        self.database, self.start_worker = database, start_worker
        self.workers = [start_worker().ready() for _ in range(3)]
        self.chance, self.done, self.frozen, self.thaw_at = random.Random(5), Counter(), None, 0

    def strike(self):
        kind = ["kill", "restart", "freeze"][self.done.total() % 3]
        self.done[kind] += 1
        if kind == "restart":
            self.database.crash_and_restart()
            return
        self.thaw(at_once=kind == "freeze")
        worker = self.chance.choice([worker for worker in self.workers if worker is not self.frozen])
        if kind == "freeze":
            worker.signal(signal.SIGSTOP)
            self.frozen, self.thaw_at = worker, time.monotonic() + FROZEN_FOR
        else:
            worker.kill()
            self.workers[self.workers.index(worker)] = self.start_worker()

    def thaw(self, at_once=False):
        if self.frozen and (at_once or time.monotonic() > self.thaw_at):
            self.frozen.signal(signal.SIGCONT)
            self.frozen, self.thaw_at = None, time.monotonic()

    @property
    def all_awake(self):
        """Until then, a write that is missing from the ledger may yet be made by a worker frozen inside it."""
        return not self.frozen and time.monotonic() > self.thaw_at + 3


def decide(server, ledger, havoc, decided):
    for review in server.items("/api/reviews", limit=500):
        decision = {"type": "approve"}
        if review["reason"] == "unknown_outcome":
            if not havoc.all_awake:
                continue
            happened = review["value"]["name"] in lines(ledger)
            decision = {"type": "edit", "value": "paid"} if happened else {"type": "retry"}
        server.api.post(f"/api/reviews/{review['id']}", json=decision).raise_for_status()
        decided[review["reason"], decision["type"]] += 1


def test_no_run_is_lost_or_stuck_and_no_write_is_repeated(tmp_path, processes, endpoint, monkeypatch):
    endpoint.answer = lambda body: time.sleep(0.05) or "Noted."
    office(tmp_path, endpoint, {"flows/soak.yaml": FLOW, "tools/slow.py": TOOL})
    with closing(Postgres("fsync=off")) as database:
        monkeypatch.setenv("DESKWORK_DATABASE_URL", database.new_database())
        server = processes.serve(tmp_path, "--no-worker")
        havoc = Havoc(database, lambda: processes.work(tmp_path, "--concurrency", 5))
        waiting, decided, ledger = list(range(RUNS)), Counter(), tmp_path / "ledger"
        began = moved_at = time.monotonic()
        ended = 0
        while ended < RUNS:
            assert time.monotonic() - moved_at < STUCK_AFTER, server.items("/api/runs", status="running")
            havoc.thaw()
            if len(lines(ledger)) > (havoc.done.total() + 1) * min(RUNS // 2, 120):
                havoc.strike()
            with suppress(httpx.HTTPStatusError):  # a 503, while the database is down
                # The last run is held back until each kind of havoc has been done, however quick the workers are.
                for n in (waiting if havoc.done.total() >= 3 else waiting[:-1])[:20]:
                    key = {"Idempotency-Key": str(n)}
                    server.api.post("/api/flows/soak/runs", json={"input": {"n": n}}, headers=key).raise_for_status()
                    waiting.remove(n)
                decide(server, ledger, havoc, decided)
                total = server.api.get("/api/stats").raise_for_status().json()["total"]
                if total["ended"] > ended:
                    ended, moved_at = total["ended"], time.monotonic()
            time.sleep(0.2)
        print(f"{RUNS} runs in {time.monotonic() - began:.0f} s; {dict(havoc.done)}; decisions: {dict(decided)}")
        assert (total["succeeded"], total["queued"], total["running"]) == (RUNS, 0, 0), server.items(
            "/api/runs", status="failed"
        )
        assert Counter(lines(ledger)) == Counter(f"{n} {part}" for n in range(RUNS) for part in ("deposit", "rest"))
        assert total["calls"] == RUNS
        assert min(havoc.done[kind] for kind in ("kill", "restart", "freeze")) >= 1
        for worker in havoc.workers:
            assert worker.command.process.is_alive(), worker.command.printed(2)
        processes.close()
