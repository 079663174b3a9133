"""Where the server is and how to be let in, checked without ever quoting a secret."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from piyaz_gql.client.failures import ExitCode, Failure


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


def authorization(token: str | None) -> dict[str, str]:
    if not (token := (token or "").strip()):
        return {}
    if not (token.isascii() and token.isprintable()):
        raise Failure("The token holds characters that no token has.", ExitCode.USAGE)
    return {"Authorization": f"Bearer {token}"}


def proxy_for(url: str) -> str | None:
    """The environment's proxy, but never for loopback: that would be the proxy's own machine."""
    parts = urlsplit(url)
    if _is_this_machine(parts.hostname or ""):
        return None
    from urllib.request import getproxies, proxy_bypass

    proxy = None if proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
