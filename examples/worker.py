"""A complete worker: python worker.py http://127.0.0.1:8000 PROJECT NAME

Needs `pip install "gql[httpx]"`. Put your agent in `do_the_work`.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from uuid import uuid4

from gql import Client, GraphQLRequest
from gql.transport.exceptions import TransportError, TransportQueryError
from gql.transport.httpx import HTTPXTransport

LEASE_SECONDS = 300
ADVICE = "hints { code message } userErrors { code message }"
CLAIM = f"""mutation($input: ClaimAcquireInput!) {{ result: claimAcquire(input: $input) {{
  claimToken task {{ ref acceptanceCriteria {{ id }} context(depth: AGENT) {{ markdown }} }}
  {ADVICE} }} }}"""
RENEW = f"mutation($input: ClaimRenewInput!) {{ result: claimRenew(input: $input) {{ {ADVICE} }} }}"
UPDATE = (
    f"mutation($input: TaskUpdateInput!) {{ result: taskUpdate(input: $input) {{ {ADVICE} }} }}"
)


def do_the_work(briefing: str) -> str:
    """Returns the execution record: what was built and where, for the tasks that build on it."""
    return f"Read a briefing of {len(briefing)} characters, and built nothing."


def send(client: Client, mutation: str, **given: object) -> dict:
    """Repeats a call that got no answer. With an idempotencyKey, it is still done only once."""
    for pause in (1, 2, 4, 8, 16, 32):
        try:
            request = GraphQLRequest(mutation, variable_values={"input": given})
            return client.execute(request)["result"]
        except TransportError as error:
            if isinstance(error, TransportQueryError) and "UNAVAILABLE" not in str(error):
                raise
            time.sleep(pause)
    sys.exit("The server does not answer.")


def work_on(client: Client, task: dict, claim_token: str) -> None:
    held = {"taskId": task["ref"], "claimToken": claim_token}
    with ThreadPoolExecutor() as pool:
        work = pool.submit(do_the_work, task["context"]["markdown"])
        while not wait([work], timeout=LEASE_SECONDS / 3).done:
            if send(client, RENEW, **held)["userErrors"]:
                print(task["ref"], "was taken over; dropping it")
                return
    result = send(
        client,
        UPDATE,
        **held,
        status="DONE",
        executionRecord=work.result(),
        checkCriteria=[criterion["id"] for criterion in task["acceptanceCriteria"]],
        idempotencyKey=str(uuid4()),
    )
    print(task["ref"], result["userErrors"] or "done", *(h["message"] for h in result["hints"]))


def main(url: str, project: str, name: str) -> None:
    token = os.getenv("PIYAZ_GQL_TOKEN")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    client = Client(transport=HTTPXTransport(f"{url}/graphql", headers=headers, timeout=90))
    wanted = {"projectId": project, "worker": name, "leaseSeconds": LEASE_SECONDS}
    while True:
        claim = send(client, CLAIM, **wanted, waitSeconds=30, idempotencyKey=str(uuid4()))
        if claim["userErrors"]:
            sys.exit(claim["userErrors"][0]["message"])
        if claim["task"]:
            work_on(client, claim["task"], claim["claimToken"])
            continue
        print(*(hint["message"] for hint in claim["hints"]))
        if any(hint["code"] == "ALL_FINISHED" for hint in claim["hints"]):
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
