"""HTTP to a running server. On urllib3, since httpx takes too long to import."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from piyaz_gql.client.address import Login, base_url, login_for, proxy_for
from piyaz_gql.client.challenge import challenge_each_connection
from piyaz_gql.client.failures import (
    ExitCode,
    Failure,
    NoServer,
    Unavailable,
    bad_response,
    broke_off,
)
from piyaz_gql.model import limits

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse, PoolManager

Json = dict[str, Any]

CONNECT_SECONDS = 10
ANSWER_SECONDS = limits.WAIT_SECONDS + 2 * limits.DATABASE_SECONDS
_KEPT_CONNECTIONS = 128


class Connection:
    def __init__(self, url: str, token: str | None) -> None:
        self.url = base_url(url)
        self._given_token = token
        self._pools: dict[Login, PoolManager] = {}
        self._pool_for(login_for(self.url, token))  # so that a bad token or proxy is told at once

    @property
    def token(self) -> str | None:
        """The one in use: that given, or else the owner's for this address."""
        return login_for(self.url, self._given_token).token

    def _pool_for(self, login: Login) -> "PoolManager":
        """One for each, so that the owner's token takes no connection that was not challenged."""
        if login not in self._pools:
            pool = connections(None if login.is_owners else proxy_for(self.url))
            if login.is_owners and login.token:
                challenge_each_connection(pool, self.url, login.token, ANSWER_SECONDS)
            self._pools[login] = pool
        return self._pools[login]

    @contextmanager
    def request(
        self,
        method: str,
        path: str,
        body: bytes | Iterable[bytes] | None = None,
        headers: dict[str, str] | None = None,
        answer_seconds: float | None = ANSWER_SECONDS,
    ) -> Iterator["BaseHTTPResponse"]:
        """A successful response, with its body still to be read."""
        from urllib3 import Timeout, exceptions

        login = login_for(self.url, self._given_token)
        try:
            with self._pool_for(login).request(
                method,
                self.url + path,
                body=body,
                headers=login.headers | (headers or {}),
                timeout=Timeout(connect=CONNECT_SECONDS, read=answer_seconds),
                retries=False,
                redirect=False,
                preload_content=False,
            ) as response:
                if response.status != 200:
                    raise bad_response(self.url, response.status, response.data)
                yield response
        except exceptions.ConnectTimeoutError:  # a refused connection and an unknown host too
            raise NoServer(self.url) from None
        except exceptions.ProxyError:
            raise Unavailable(f"The environment's proxy does not connect to {self.url}.") from None
        except exceptions.SSLError as error:
            raise Failure(f"TLS with {self.url} failed: {error}", ExitCode.UNAVAILABLE) from None
        except exceptions.LocationValueError:
            raise Failure("--url does not name a host.", ExitCode.USAGE) from None
        except exceptions.HTTPError:
            raise broke_off(self.url) from None

    def read_json(self, response: "BaseHTTPResponse", *one_of: str) -> Json:
        """The body, which must have one of these keys to be taken for our server's."""
        with suppress(ValueError):
            body = json.loads(response.data)
            if isinstance(body, dict) and body.keys() & one_of:
                return body
        raise bad_response(self.url, response.status, b"")


def connections(proxy: str | None) -> "PoolManager":
    import urllib3

    if proxy is None:
        return urllib3.PoolManager(maxsize=_KEPT_CONNECTIONS)
    try:
        login = urllib3.util.parse_url(proxy).auth
        headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
        return urllib3.ProxyManager(proxy, proxy_headers=headers, maxsize=_KEPT_CONNECTIONS)
    except ValueError:
        message = "The environment's proxy must be an http or https URL."
        raise Failure(message, ExitCode.USAGE) from None
