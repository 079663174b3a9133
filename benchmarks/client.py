"""A keep-alive HTTP client so light that its own cost does not pad the floor."""

import asyncio
from collections.abc import Mapping
from time import perf_counter
from typing import Any, NamedTuple
from uuid import uuid4

import orjson

HOST = "127.0.0.1"
_JSON = {"Content-Type": "application/json"}
_MCP_VERSION = "2026-07-28"
_MCP_META = {
    "io.modelcontextprotocol/protocolVersion": _MCP_VERSION,
    "io.modelcontextprotocol/clientInfo": {"name": "benchmark", "version": "1"},
    "io.modelcontextprotocol/clientCapabilities": {},
}


class WrongAnswer(Exception):
    pass


class FailedCall(WrongAnswer):
    pass


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise WrongAnswer(f"{what}: expected {expected!r:.600}, got {actual!r:.600}")


class Reply(NamedTuple):
    """Timed from the first byte sent to the last received. Decoding comes later."""

    status: int
    body: bytes
    seconds: float

    def json(self) -> Any:
        if self.status not in (200, 201):
            raise FailedCall(f"HTTP {self.status}: {self.body[:600]!r}")
        return orjson.loads(self.body)

    def field(self) -> Any:
        """The value of a GraphQL operation's only field."""
        answer = self.json()
        if "errors" in answer:
            raise FailedCall(str(answer["errors"]))
        (value,) = answer["data"].values()
        return value

    def payload(self) -> Any:
        """That of a mutation which must not be refused."""
        payload = self.field()
        if payload["userErrors"]:
            raise FailedCall(str(payload["userErrors"]))
        return payload


class Client:
    """One connection, opened again when it has been lost. It never repeats a request."""

    def __init__(self, port: int, token: str) -> None:
        self.token = token
        self._port = port
        self._headers = {"Host": f"{HOST}:{port}", "Authorization": f"Bearer {token}"}
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None

    async def graphql(self, query: str, **variables: object) -> Reply:
        body = orjson.dumps({"query": query, "variables": variables})
        return await self.request("POST", "/graphql", body, _JSON)

    async def call_tool(self, name: str, **arguments: object) -> Reply:
        """With the headers and the envelope of the official MCP client."""
        parameters = {"name": name, "arguments": arguments, "_meta": _MCP_META}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": parameters}
        headers = _JSON | {
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": _MCP_VERSION,
            "Mcp-Method": "tools/call",
            "Mcp-Name": name,
        }
        return await self.request("POST", "/mcp", orjson.dumps(message), headers)

    async def request(
        self, method: str, path: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> Reply:
        fields = {**self._headers, **(headers or {}), "Content-Length": len(body)}
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        message = f"{method} {path} HTTP/1.1\r\n{head}\r\n".encode() + body
        if not self._streams or self._streams[0].at_eof() or self._streams[1].is_closing():
            self.close()
            self._streams = await asyncio.open_connection(HOST, self._port)
        reader, writer = self._streams
        try:
            started = perf_counter()
            writer.write(message)
            status, pieces = await _read_response(reader)
            seconds = perf_counter() - started
        except BaseException:
            self.close()
            raise
        return Reply(status, b"".join(pieces), seconds)


async def _read_response(reader: asyncio.StreamReader) -> tuple[int, list[bytes]]:
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    status = int(head.split(b" ", 2)[1])
    if length := head.partition(b"\r\ncontent-length:")[2].partition(b"\r\n")[0]:
        return status, [await reader.readexactly(int(length))]
    chunks = []
    while size := int(await reader.readuntil(b"\r\n"), 16):
        chunks.append(await reader.readexactly(size))
        await reader.readline()
    await reader.readline()
    return status, chunks


def keyed(**fields: object) -> dict[str, object]:
    return {**fields, "idempotencyKey": str(uuid4())}


def mutation(name: str, selection: str = "") -> str:
    kind = f"{name[0].upper()}{name[1:]}Input"
    fields = f"userErrors {{ code message cycle }} {selection}"
    return f"mutation($input: {kind}!) {{ {name}(input: $input) {{ {fields} }} }}"
