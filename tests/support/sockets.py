"""A bare graphql-transport-ws client, for tests that need to see or withhold every message."""

import json
from contextlib import contextmanager

from websockets.sync.client import connect

EVENTS = """subscription($id: ID!, $after: Int) {
  events(projectId: $id, afterRevision: $after) { revision after } }"""


class Socket:
    def __init__(self, connection):
        self.connection = connection

    def send(self, **message):
        self.connection.send(json.dumps(message))

    def receive(self):
        return json.loads(self.connection.recv(timeout=60))

    def start(self, query=EVENTS, **variables):
        self.send(type="subscribe", id="1", payload={"query": query, "variables": variables})

    def revisions(self, count):
        return [self.receive()["payload"]["data"]["events"]["revision"] for _ in range(count)]

    def error_code(self):
        payload = self.receive()["payload"]
        errors = payload if isinstance(payload, list) else payload.get("errors")
        return errors and errors[0]["extensions"]["code"]


@contextmanager
def socket_to(api, **options):
    url = api.url.replace("http", "ws") + "/graphql"
    with connect(url, subprotocols=["graphql-transport-ws"], proxy=None, **options) as connection:
        socket = Socket(connection)
        socket.send(type="connection_init", payload=api.headers)
        assert socket.receive()["type"] == "connection_ack"
        yield socket
