"""Prometheus metrics. No process keeps a count of its own, and no label names a matter, a person or a document."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from statistics import median

from django.db import Error
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from apps.workspace.watching.probes import Probes

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
PREFIX = "reviewplatform_"


class Site(Collector):
    def collect(self) -> Iterator[Metric]:
        probes = Probes()
        yield _gauge("disk_free_bytes", "Free space in the data folder.", probes.disk.free)
        yield _gauge("disk_size_bytes", "The size of the data folder's file system.", probes.disk.total)
        yield _gauge("disk_writable", "Whether the data folder can be written to.", not probes.disk.trouble)
        yield _gauge("audit_entries_waiting", "Views and searches on their way to a log.", probes.audit_waiting)
        yield _gauge("broker_up", "Whether the broker answers.", probes.queued is not None)
        if probes.queued is not None:
            yield _by("queue", "queue_depth", "Messages that wait in the broker.", probes.queued)
        stored: list[Metric] = []
        with suppress(Error):
            stored = list(_stored(probes)) if probes.has_tables else []
        yield _gauge("database_up", "Whether the database answers, and has been migrated.", bool(stored))
        yield from stored


def exposition() -> bytes:
    registry = CollectorRegistry(auto_describe=False)
    registry.register(Site())
    return generate_latest(registry)


def _stored(probes: Probes) -> Iterator[Metric]:
    yield _by("queue", "workers_alive", "Workers that were heard from in the last 10 seconds.", probes.workers)
    yield _gauge("rounds_owed", "Reviews that wait for a round, or have one running.", len(probes.model_ages))
    age = max(probes.model_ages.values(), default=0)
    yield _gauge("model_age_seconds", "How long the oldest untrained decision has waited.", age)
    times = probes.round_seconds
    figures = {"median": median(times), "p95": times[int(0.95 * len(times))], "max": times[-1]} if times else {}
    yield _by("statistic", "round_seconds", "The time of the last 10 minutes' rounds, up to 500.", figures)
    yield _by("state", "jobs", "Jobs that have not ended well.", probes.jobs)
    yield _gauge("job_wait_seconds", "The age of the oldest job that waits for a worker.", probes.job_wait)
    yield CounterMetricFamily(f"{PREFIX}job_failures", "Times that a job has failed.", probes.job_failures)
    yield CounterMetricFamily(f"{PREFIX}decisions", "Decisions in all ledgers.", probes.decisions)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(PREFIX + name, meaning, float(value))


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(PREFIX + name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
