"""How a server shows a client that it is the owner's, before the owner's token is sent.

Any user of the machine can take the port while the server is down. So the client opens each
connection with a challenge, which only a server that knows the token's digest can answer.
"""

import hmac
from hashlib import sha256
from typing import Any

CHALLENGE_HEADER = "X-Piyaz-Challenge"
PROOF_HEADER = "X-Piyaz-Proof"
KEY_VARIABLE = "PIYAZ_GQL_PROOF_KEY"  # how `serve` hands the digest to its workers

Address = tuple[Any, ...]


def digest_of(secret: str) -> str:
    """A plain hash is enough: the secrets are long and random."""
    return sha256(secret.encode()).hexdigest()


def proof_of(digest: str, challenge: str, client: Address, server: Address) -> str:
    """It names both ends of the connection, so one that is relayed from another is worthless."""
    ends = [f"{host.removeprefix('::ffff:')} {port}" for host, port, *_ in (client, server)]
    return hmac.new(digest.encode(), " ".join([challenge, *ends]).encode(), sha256).hexdigest()
