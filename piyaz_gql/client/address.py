"""Where the server is and how to be let in, checked without ever quoting a secret."""

import os
from typing import NamedTuple
from urllib.parse import urlsplit

from piyaz_gql.client.failures import ExitCode, Failure
from piyaz_gql.client.local_servers import owner_token
from piyaz_gql.model.hosts import is_loopback

INSECURE_VARIABLE = "PIYAZ_GQL_INSECURE"


class Login(NamedTuple):
    token: str | None
    is_owners: bool  # then the server must prove itself before it is sent

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}


def base_url(url: str) -> str:
    """Also takes the addresses of GraphiQL and MCP, which are the ones that people copy."""
    try:
        parts = urlsplit(url.strip())
        is_http = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_http = False
    if not is_http or parts.username is not None:
        message = "--url must look like http://host:8000, with no user name or password."
        raise Failure(message, ExitCode.USAGE)
    path = parts.path.rstrip("/").removesuffix("/graphql").removesuffix("/mcp")
    return f"{parts.scheme}://{parts.netloc}{path}"


def login_for(url: str, given: str | None) -> Login:
    """The token given, or else the owner's. Ask for each request: the server may start later."""
    token = (given or "").strip() or None
    if token and not (token.isascii() and token.isprintable()):
        raise Failure("The token holds characters that no token has.", ExitCode.USAGE)
    parts, owners = urlsplit(url), owner_token(url)
    token = token or owners
    is_exposed = parts.scheme == "http" and not is_this_machine(parts.hostname or "")
    if token and is_exposed and os.getenv(INSECURE_VARIABLE, "").lower() not in ("1", "true"):
        raise Failure(
            f"The token would travel to {url} unencrypted. Use https://, or allow it with "
            f"--insecure or {INSECURE_VARIABLE}=1.",
            ExitCode.USAGE,
        )
    return Login(token, token is not None and token == owners)


def proxy_for(url: str) -> str | None:
    """The environment's proxy, but never for loopback: that would be the proxy's own machine."""
    parts = urlsplit(url)
    if is_this_machine(parts.hostname or ""):
        return None
    from urllib.request import getproxies, proxy_bypass

    proxy = None if proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def is_this_machine(host: str) -> bool:
    return is_loopback(host) or host in ("0.0.0.0", "::")
