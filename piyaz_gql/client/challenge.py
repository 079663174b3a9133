"""The client's half of `piyaz_gql.proof`."""

import os
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from piyaz_gql.client.failures import Unavailable
from piyaz_gql.client.local_servers import file_for
from piyaz_gql.proof import CHALLENGE_HEADER, Address, digest_of, proof_of

if TYPE_CHECKING:
    from urllib3 import PoolManager

LONGEST_ANSWER_BYTES = 4096


class Stranger(Unavailable):
    def __init__(self, url: str) -> None:
        super().__init__(
            f"What answers at {url} is not the server that you started there, so it was told "
            f"nothing. If you trust it, give its token with --token, or delete {file_for(url)}."
        )


class Challenge:
    """Send `request` first on a new connection, and pass what arrives to `is_met_by`."""

    def __init__(self, url: str, token: str, client: Address, server: Address) -> None:
        nonce = os.urandom(16).hex()
        head = f"Host: {urlsplit(url).netloc}\r\n{CHALLENGE_HEADER}: {nonce}"
        self.request = f"HEAD /healthz HTTP/1.1\r\n{head}\r\n\r\n".encode()
        self._proof = proof_of(digest_of(token), nonce, client, server).encode()
        self._url, self._answer = url, b""

    def is_met_by(self, received: bytes) -> bool:
        """False while the answer is not whole."""
        if not received:
            raise ConnectionResetError
        self._answer += received
        if b"\r\n\r\n" not in self._answer and len(self._answer) < LONGEST_ANSWER_BYTES:
            return False
        if self._proof not in self._answer:
            raise Stranger(self._url)
        return True


def challenge_each_connection(pool: "PoolManager", url: str, token: str, seconds: float) -> None:
    from urllib3.connection import HTTPConnection

    class ChallengingConnection(HTTPConnection):
        def connect(self) -> None:
            super().connect()
            self.sock.settimeout(seconds)
            challenge = Challenge(url, token, self.sock.getsockname(), self.sock.getpeername())
            try:
                self.sock.sendall(challenge.request)
                while not challenge.is_met_by(self.sock.recv(LONGEST_ANSWER_BYTES)):
                    pass
            except OSError as error:
                # urllib3 overlooks a reset while it sends, and would then use this connection.
                self.close()
                raise TimeoutError from error

    pool.connection_from_url(url).ConnectionCls = ChallengingConnection
