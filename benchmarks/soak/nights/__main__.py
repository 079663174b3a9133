"""Plays seeded nights of the runner on a server of its own, and checks what each leaves."""

import argparse
import secrets
import shutil
import sys
from collections import Counter
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.report import machine
from benchmarks.soak.nights.night import Night
from benchmarks.stage import say
from tests.support.client import Api
from tests.support.runs import Bench
from tests.support.servers import Server


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/soak --runner", description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--tasks", type=int, default=12, help="in each night's plan")
    options = parser.parse_args()

    folder = Path(mkdtemp(prefix="piyaz-gql-soak-"))
    say(f"the repositories and the logs are in {folder}, which is kept if a night fails")
    counts, failed = Counter(), {}
    server = Server(folder, PIYAZ_GQL_ADMIN_TOKEN=secrets.token_urlsafe(24))
    with server, Api(server.url, server.token) as api:
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            night = Night(Bench(folder / f"seed-{seed}", api), seed, options.tasks)
            if faults := night.play():
                failed[seed] = faults
            counts.update(night.counts + Counter(seeds=1))
            say(f"seed {seed}: {'; '.join(faults) or 'all held'}")

    print(f"Run on {machine()}.\n\n| What | Count |\n|---|--:|")
    for name, count in (counts | Counter({"failed seeds": len(failed)})).items():
        print(f"| {name.capitalize()} | {count:,} |")
    if failed:
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
