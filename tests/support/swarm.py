"""Unreliable workers: python -m support.swarm URL TOKEN PROJECT SEED. Prints their briefings."""

import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from support.client import Api, codes

WORKERS = 8
CLAIM = "claimToken hints { code } task { ref context(depth: AGENT) { markdown } }"


def work(api, project, name):
    luck, briefings = random.Random(name), []

    def send(mutation, select, **given):
        given["idempotencyKey"] = str(uuid4())
        if luck.random() < 0.15:
            api.attempt(mutation, select, **given)  # the reply is lost
        return api.attempt(mutation, select, **given)

    wanted = {"projectId": project, "worker": name, "maxAttempts": 1000, "waitSeconds": 5}
    while True:
        fate = luck.choices(["works", "dies", "oversleeps"], [92, 4, 4])[0]
        claim = send("claimAcquire", CLAIM, **wanted, leaseSeconds=600 if fate == "works" else 1)
        if "ALL_FINISHED" in codes(claim, "hints"):
            return briefings
        if not claim["task"] or fate == "dies":
            continue
        ref = claim["task"]["ref"]
        briefings.append([ref, claim["task"]["context"]["markdown"]])
        if fate == "oversleeps":
            time.sleep(2.5)
        finish = {"status": "DONE", "appendExecutionRecord": f"Built {ref}."}
        result = send(
            "taskUpdate", "__typename", taskId=ref, claimToken=claim["claimToken"], **finish
        )
        assert codes(result) == [] or (fate, codes(result)) == ("oversleeps", ["CLAIM_LOST"])
        if codes(result):
            briefings[-1].append("fenced")


if __name__ == "__main__":
    url, token, project, seed = sys.argv[1:]
    with Api(url, token) as api, ThreadPoolExecutor(WORKERS) as pool:
        results = pool.map(lambda n: work(api, project, f"{seed}-{n}"), range(WORKERS))
        json.dump([briefing for result in results for briefing in result], sys.stdout)
