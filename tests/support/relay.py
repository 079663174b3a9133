"""Stands on loopback between a server and its Neo4j, to count or alter what passes."""

import socket
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit

COMMIT = b"\x00\x02\xb0\x12\x00\x00"  # the whole Bolt message
COMMITTED = rb"(?s)..\xb1\x70.\x88bookmark"  # the start of its answer


class Relay(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, uri):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.uri = f"bolt://127.0.0.1:{self.server_address[1]}"
        self.target = urlsplit(uri).hostname, urlsplit(uri).port or 7687
        self.conversations = []  # for each connection, what the server sent at each turn
        self.alter = lambda conversation, answer: answer

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Connection(BaseRequestHandler):
    def handle(self):
        self.conversation = []
        self.server.conversations.append(self.conversation)
        with socket.create_connection(self.server.target) as neo4j:
            for end in (neo4j, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answers = Thread(target=self._pass_answers, args=[neo4j], daemon=True)
            answers.start()
            with suppress(OSError):
                while sent := self.request.recv(2**20):
                    self.conversation.append(sent)
                    neo4j.sendall(sent)
                neo4j.shutdown(socket.SHUT_RDWR)

    def _pass_answers(self, neo4j):
        """An answer that is altered to nothing cuts the connection."""
        with suppress(OSError):
            while (got := neo4j.recv(2**20)) and (out := self.server.alter(self.conversation, got)):
                self.request.sendall(out)
            self.request.shutdown(socket.SHUT_RDWR)


def failure(code):
    """A FAILURE message, as Bolt 5.7 and later write it."""

    def text(value):
        return b"\xd0" + bytes([len(value)]) + value.encode()

    fields = {"neo4j_code": code, "message": "No.", "gql_status": "50N42", "description": "No."}
    body = b"\xb1\x7f\xa4" + b"".join(text(name) + text(value) for name, value in fields.items())
    return len(body).to_bytes(2) + body + b"\x00\x00"
