"""The figures of `stats` in Prometheus's format."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from sqlalchemy import Connection

from deskwork.store.stats import Figures, Stats, runs_within, stats
from deskwork.store.tallies import DURATIONS

_COUNTERS = {
    "ended": "Runs, or an agent's tasks, that have ended",
    "succeeded": "Those that succeeded",
    "failed": "Those that failed",
    "unattended": "Those that succeeded with no review",
    "tasks": "Tasks done by agents",
    "passed": "Tasks whose first draft passed its checks",
    "send_backs": "Drafts sent back",
    "calls": "Model calls that were answered",
    "tokens": "Input and output tokens",
    "cost": "Cost of model calls, in the currency of `price`",
}
_FLOW_GAUGES = {
    "queued": "Runs that are queued",
    "running": "Runs that are running",
    "open_reviews": "Reviews that wait for a person",
    "spot_checks": "Spot checks of stored runs that have been decided",
    "spot_checks_passed": "Those that were approved",
}


@dataclass
class _Collector:
    stats: Stats
    within: dict[str, list[int]]

    def collect(self) -> Iterator[Metric]:
        for label, named in {"flow": self.stats.flows, "agent": self.stats.agents}.items():
            for key, meaning in _COUNTERS.items():
                yield _filled(CounterMetricFamily(f"deskwork_{label}_{key}", meaning, labels=[label]), named, key)
        for key, meaning in _FLOW_GAUGES.items():
            yield _filled(GaugeMetricFamily(f"deskwork_flow_{key}", meaning, labels=["flow"]), self.stats.flows, key)
        in_calls = CounterMetricFamily("deskwork_agent_seconds", "Time in model calls", labels=["agent"])
        yield _filled(in_calls, self.stats.agents, "total_seconds")
        depth = GaugeMetricFamily("deskwork_queue_depth", "Runs that wait for a worker", labels=["queue"])
        for queue, count in ({"default": 0} | self.stats.queues).items():
            depth.add_metric([queue], count)
        yield depth
        durations = HistogramMetricFamily("deskwork_flow_seconds", "From a run's start to its end", labels=["flow"])
        for flow, figures in self.stats.flows.items():
            counts = self.within.get(flow, [0] * len(DURATIONS))
            buckets = [*zip(map(str, DURATIONS), counts, strict=True), ("+Inf", figures.ended)]
            durations.add_metric([flow], buckets, figures.total_seconds)
        yield durations


def _filled(metric: CounterMetricFamily | GaugeMetricFamily, named: dict[str, Figures], key: str) -> Metric:
    for name, figures in named.items():
        metric.add_metric([name], getattr(figures, key))
    return metric


def exposition(db: Connection) -> bytes:
    return generate_latest(_Collector(stats(db), runs_within(db)))
