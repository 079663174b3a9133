"""The worker's protocol in one page: python worker.py URL PROJECT NAME COMMAND [ARGUMENT...]

COMMAND gets a briefing on standard input, and prints what it built. The work is handed in for
review: this never sets DONE and never checks a criterion. For real runs, use `piyaz-gql work`.
"""

import os
import shutil
import subprocess
import sys

from piyaz_gql.client import Client, Failure, Lease, Refused

LEASE_SECONDS = 300
CONTEXT = "context(depth: AGENT) { markdown revision }"


def work_on(client: Client, task: dict, claim_token: str, command: list[str]) -> str:
    context = task["context"]
    while True:
        with Lease(client, task["ref"], claim_token, every=LEASE_SECONDS / 3) as lease:
            briefing = context["markdown"].encode()
            agent = subprocess.run(command, input=briefing, stdout=subprocess.PIPE)
            lease.renew()
        if lease.lost:
            return "was taken over, so it is dropped"
        record = agent.stdout.decode(errors="replace").strip()
        if agent.returncode or not record:
            trouble = f"The agent ended with status {agent.returncode}, and no result."
            break
        work = {"executionRecord": record, "acknowledgeRevision": context["revision"]}
        try:
            client.mutate("taskUpdate", **lease.held, **work, status="IN_REVIEW")
            return "is in review"
        except Refused as refusal:
            if refusal.code != "STALE_CONTEXT":
                trouble = str(refusal)
                break
        # What it builds on changed meanwhile, so the agent runs again on the new briefing.
        query = f"query($id: ID!) {{ task(id: $id) {{ {CONTEXT} }} }}"
        context = client.get("task.context", query, id=task["ref"])

    client.mutate("claimRelease", **lease.held, handoverNote=f"{trouble}\n\n{record[-5_000:]}")
    return f"was released. {trouble}"


def main(url: str, project: str, name: str, *command: str) -> None:
    # Each write carries an idempotency key, and is repeated while the server is away.
    client = Client(url, os.getenv("PIYAZ_GQL_TOKEN"), patience=120)
    select = f"claimToken task {{ ref {CONTEXT} }} hints {{ message }}"
    while True:
        claim = client.mutate(
            "claimAcquire", select, projectId=project, worker=name, leaseSeconds=LEASE_SECONDS
        )
        if not (task := claim["task"]):
            print(*(hint["message"] for hint in claim["hints"]))
            return
        print(task["ref"], work_on(client, task, claim["claimToken"], list(command)))


if __name__ == "__main__":
    if len(sys.argv) < 5 or not shutil.which(sys.argv[4]):
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except Failure as failure:
        sys.exit(str(failure))
