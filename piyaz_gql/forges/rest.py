"""Requests to one forge. The token goes to no other address, whatever the forge answers."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

import urllib3

from piyaz_gql import __version__
from piyaz_gql.client import ExitCode, Failure, Json
from piyaz_gql.client.address import proxy_for
from piyaz_gql.client.connection import connections

_TIMEOUT = urllib3.Timeout(connect=10, read=30)
_REDIRECTS = 3
_LONGEST_PAUSE_SECONDS = 8
_UNSTATED_LIMIT_SECONDS = 60  # what GitHub asks for when it names no time


class ForgeAway(Failure):
    """It does not answer, or asks to be left alone for a while."""

    def __init__(self, message: str) -> None:
        super().__init__(message, ExitCode.UNAVAILABLE)


class ForgeRefused(Failure):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, ExitCode.DENIED if status in (401, 403) else ExitCode.FAILED)
        self.status = status


class Rest:
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self.url = url
        self.patience: float = 0  # for how many seconds a request waits for a forge that is away
        self._host = urlsplit(url).netloc
        self._headers = {"User-Agent": f"piyaz-gql/{__version__}", **headers}
        self._pool = connections(proxy_for(url))
        self._quiet_until = 0.0

    def get(self, path: str, **query: object) -> Any:
        return self.send("GET", path, None, **query)

    def send(self, method: str, path: str, body: Json | None, **query: object) -> Any:
        return self._parse(self._request(method, path, body, query))

    def pages(self, path: str, **query: object) -> Iterator[tuple[Any, bool]]:
        """Each page, and whether it links to a next one. They are asked for by number."""
        for page in count(1):
            response = self._request("GET", path, None, {**query, "page": page})
            yield self._parse(response), 'rel="next"' in response.headers.get("Link", "")

    def _request(
        self, method: str, path: str, body: Json | None, query: Mapping[str, object]
    ) -> urllib3.BaseHTTPResponse:
        """Every write is safe to repeat: a forge refuses a second pull request for a branch."""
        url = self.url + path + (f"?{urlencode(query)}" if query else "")
        deadline, pause = time.monotonic() + self.patience, 0.5
        while True:
            if (quiet := self._quiet_until - time.monotonic()) > 0:
                if self._quiet_until > deadline:
                    raise ForgeAway(f"{self._host} takes no requests for {quiet:.0f} more seconds.")
                time.sleep(quiet)
            try:
                return self._checked(self._exchange(method, url, body), f"{method} {path}")
            except ForgeAway:
                if self._quiet_until > time.monotonic():
                    continue
                if time.monotonic() + pause > deadline:
                    raise
                time.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _exchange(self, method: str, url: str, body: Json | None) -> urllib3.BaseHTTPResponse:
        for _ in range(_REDIRECTS):
            try:
                response = self._pool.request(
                    method,
                    url,
                    json=body,
                    headers=self._headers,
                    timeout=_TIMEOUT,
                    retries=False,
                    redirect=False,
                )
            except urllib3.exceptions.SSLError as error:
                raise ForgeAway(f"TLS with {self._host} failed: {error}") from None
            except urllib3.exceptions.HTTPError:
                raise ForgeAway(f"{self._host} does not answer.") from None
            # A repository that was renamed redirects.
            moved = urljoin(url, response.get_redirect_location() or "")
            if moved == url or urlsplit(moved)[:2] != urlsplit(url)[:2]:
                break
            url = moved
        return response

    def _checked(self, response: urllib3.BaseHTTPResponse, what: str) -> urllib3.BaseHTTPResponse:
        if (status := response.status) < 300:
            return response
        message = f"{self._host} answered {what} with status {status}{_complaint(response)}"
        if (seconds := _seconds_to_wait(response, message)) is not None:
            self._quiet_until = time.monotonic() + max(seconds, 1)
        if seconds is not None or status >= 500:
            raise ForgeAway(message)
        raise ForgeRefused(message, status)

    def _parse(self, response: urllib3.BaseHTTPResponse) -> Any:
        try:
            return json.loads(response.data)
        except ValueError:
            message = f"{self.url} does not answer as a forge does. Check --forge and --forge-url."
            raise ForgeRefused(message, response.status) from None


def _seconds_to_wait(response: urllib3.BaseHTTPResponse, message: str) -> float | None:
    headers = response.headers
    with suppress(urllib3.exceptions.InvalidHeader, ValueError, KeyError):
        if "Retry-After" in headers:
            return urllib3.Retry().parse_retry_after(headers["Retry-After"])
        if response.status in (403, 429) and headers.get("X-RateLimit-Remaining") == "0":
            return int(headers["X-RateLimit-Reset"]) - time.time()
    is_limit = response.status == 429 or (response.status == 403 and "rate limit" in message)
    return _UNSTATED_LIMIT_SECONDS if is_limit else None


def _complaint(response: urllib3.BaseHTTPResponse) -> str:
    with suppress(ValueError, LookupError, TypeError):
        body = json.loads(response.data)
        said = [body["message"], *(body.get("errors") or ())]
        texts = [str(it.get("message", it) if isinstance(it, dict) else it) for it in said]
        return f": {'; '.join(filter(None, texts))[:500].rstrip('.')}."
    return "."
