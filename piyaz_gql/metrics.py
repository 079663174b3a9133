"""What `/metrics` reports. No label holds users' text, so the number of series is bounded."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 60)

REQUESTS = Counter("piyaz_gql_requests", "HTTP requests answered.", ["route", "status"])
LATENCY = Histogram("piyaz_gql_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS)
REFUSALS = Counter("piyaz_gql_refusals", "Refusals and errors given to callers.", ["code"])
LOCK_WAIT = Histogram(
    "piyaz_gql_lock_wait_seconds", "Time that writes wait for their project.", buckets=_SECONDS
)
STATEMENTS = Counter("piyaz_gql_statements", "Cypher statements sent.", ["statement"])


def exposition() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    of_all_workers = CollectorRegistry()
    MultiProcessCollector(of_all_workers)  # type: ignore[no-untyped-call]
    return generate_latest(of_all_workers)
