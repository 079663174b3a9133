"""Starts calls at the same moment, each on its own thread and connection."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier


def at_once(*calls):
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
