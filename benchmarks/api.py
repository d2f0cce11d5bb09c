"""How quickly the API answers with 100,000 runs stored, while 1,000 more are queued and its own worker is busy.

Run: python -m benchmarks.api [STORED]
With DESKWORK_DATABASE_URL set to an empty database, it measures that.
"""

import os
import random
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.filling import MESSAGE, fill
from benchmarks.serving import TOKEN, served

QUEUED = 1000
ROUNDS = 40
TICKET = {"amount": 20, "message": MESSAGE}


def measure(api: httpx.Client, stored: int) -> dict[str, list[float]]:
    chance, times = random.Random(1), defaultdict(list)

    def timed(name: str, method: str, path: str, **options) -> httpx.Response:
        began = time.perf_counter()
        reply = api.request(method, path, **options).raise_for_status()
        times[name].append((time.perf_counter() - began) * 1000)
        return reply

    for number in range(ROUNDS):
        timed("start a run", "POST", "/api/flows/ticket/runs", json={"input": TICKET})
        timed("get a run", "GET", f"/api/runs/run-{chance.randrange(stored - 2):07}")
        cursor = timed("list runs", "GET", "/api/runs").json()["next"]
        timed("the next page", "GET", "/api/runs", params={"cursor": cursor})
        status = chance.choice(["succeeded", "queued", "failed", "needs_human_review"])
        timed("list by status", "GET", "/api/runs", params={"status": status, "flow": "ticket"})
        reviews = timed("list reviews", "GET", "/api/reviews").json()["items"]
        timed("decide", "POST", f"/api/reviews/{reviews[0]['id']}", json={"type": "approve"})
        timed("search, common word", "GET", "/api/runs", params={"search": "水壶"})
        timed("stats of 7 days", "GET", "/api/stats")
        timed("metrics", "GET", "/metrics")
        if number % 20 == 0:
            timed("search, absent word", "GET", "/api/runs", params={"search": "冰箱"})
    return times


def main(stored: int) -> None:
    with TemporaryDirectory() as name:
        team = fill(Path(name), stored)
        # Twice as many, because the worker takes runs while the clock is running.
        first, *_ = [team.submit("ticket", TICKET).run_id for _ in range(2 * QUEUED)]
        with served(Path(name)) as url:
            team.wait(first, timeout=120)
            api = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120)
            times = measure(api, stored)
            queued = api.get("/api/stats").json()["total"]["queued"]
    print(f"{stored:,} stored, {queued:,} still queued, load average {os.getloadavg()[0]:.1f}\n{'ms':22}median    p95")
    for route, samples in times.items():
        slow = statistics.quantiles(samples, n=20, method="inclusive")[-1]
        print(f"{route:20}{statistics.median(samples):8.0f}{slow:7.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
