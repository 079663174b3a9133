"""A complete worker: python worker.py http://127.0.0.1:8000 PROJECT NAME

Needs `pip install "gql[httpx]"`. Put your agent in `do_the_work`.
"""

import os
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from uuid import uuid4

from gql import Client, GraphQLRequest
from gql.transport.exceptions import TransportError, TransportQueryError
from gql.transport.httpx import HTTPXTransport

LEASE_SECONDS = 300
TASK = "task { ref stale acceptanceCriteria { id } context(depth: AGENT) { markdown revision } }"


def do_the_work(briefing: str) -> str:
    """Returns the execution record: what was built and where, for the tasks that build on it.

    It is called again, with the new briefing, if what the task builds on changed meanwhile.
    """
    return f"Read a briefing of {len(briefing)} characters, and built nothing."


def send(client: Client, mutation: str, select: str = "", **given: object) -> dict:
    """Repeats a call that got no answer. With an idempotencyKey, it is still done only once."""
    input_type = f"{mutation[0].upper()}{mutation[1:]}Input!"
    select += " hints { code message } userErrors { message }"
    text = f"mutation($input: {input_type}) {{ {mutation}(input: $input) {{ {select} }} }}"
    for pause in (1, 2, 4, 8, 16, 32):
        try:
            return client.execute(GraphQLRequest(text, variable_values={"input": given}))[mutation]
        except TransportError as error:
            if isinstance(error, TransportQueryError) and "UNAVAILABLE" not in str(error):
                sys.exit(str(error))
            time.sleep(pause)
    sys.exit("The server does not answer.")


def renew_until_done(client: Client, held: dict, work: Future) -> dict:
    """Returns the last renewal: one that was refused, or one sent after the work ended."""
    while True:
        is_over = wait([work], timeout=LEASE_SECONDS / 3).done
        renewal = send(client, "claimRenew", TASK if is_over else "", **held)
        if is_over or renewal["userErrors"]:
            return renewal


def work_on(client: Client, task: dict, claim_token: str) -> str:
    held = {"taskId": task["ref"], "claimToken": claim_token}
    while True:
        with ThreadPoolExecutor() as pool:
            work = pool.submit(do_the_work, task["context"]["markdown"])
            renewal = renew_until_done(client, held, work)
        if renewal["userErrors"]:
            return "was taken over; dropping it"
        if not (task := renewal["task"])["stale"]:
            break
        send(client, "taskUpdate", **held, acknowledgeRevision=task["context"]["revision"])
    result = send(
        client,
        "taskUpdate",
        **held,
        status="DONE",
        executionRecord=work.result(),
        checkCriteria=[criterion["id"] for criterion in task["acceptanceCriteria"]],
        idempotencyKey=str(uuid4()),
    )
    if not result["userErrors"]:
        return " ".join(["done", *(hint["message"] for hint in result["hints"])])
    refusal = f"was not finished: {result['userErrors'][0]['message']}"
    note = f"The task {refusal}\n\n{work.result()}"[:50_000]
    send(client, "claimRelease", **held, handoverNote=note)
    return refusal


def main(url: str, project: str, name: str) -> None:
    token = os.getenv("PIYAZ_GQL_TOKEN")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    client = Client(transport=HTTPXTransport(f"{url}/graphql", headers=headers, timeout=90))
    wanted = {"projectId": project, "worker": name, "leaseSeconds": LEASE_SECONDS}
    wait_seconds = 0
    while True:
        given = {**wanted, "waitSeconds": wait_seconds, "idempotencyKey": str(uuid4())}
        claim = send(client, "claimAcquire", f"claimToken {TASK}", **given)
        if claim["userErrors"]:
            sys.exit(claim["userErrors"][0]["message"])
        if task := claim["task"]:
            print(task["ref"], work_on(client, task, claim["claimToken"]))
            wait_seconds = 0
            continue
        print(*(hint["message"] for hint in claim["hints"]))
        if any(h["code"] == "ALL_FINISHED" or "Stop:" in h["message"] for h in claim["hints"]):
            return
        wait_seconds = 30  # only once a hint has said that waiting can help


if __name__ == "__main__":
    main(*sys.argv[1:])
